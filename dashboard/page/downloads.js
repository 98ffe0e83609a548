// Any table of the page as a CSV file.

import { h } from "./dom.js";
import { mentionsOf, netOf } from "./statistics.js";

// As in the tables that Python writes: a spreadsheet may also start a cell after a comma, a semicolon or a break.
const FORMULA = /(?:^|(?<=[,;\t\r\n]))(?="{0,8}[=+\-@＝＋－＠])|^(?=[\s\x00-\x1f])/g;
const LONGEST_FILE_NAME = 80;

// A panel that looks the same is not repainted, so its button must not hold on to the rows that it was made with.
const latestDownloads = new Map();

export const COUNT_COLUMNS = ["mentions", "negative", "neutral", "positive", "net", "net_low", "net_high"];

export function countCells(counts) {
  const [mentions, { value, low, high }] = [mentionsOf(counts), netOf(counts)];
  const net = [value, low, high].map((share) => (mentions ? Math.round(1000 * share) / 10 : null));
  return [mentions, counts.negative, counts.neutral, counts.positive, ...net];
}

function csvCell(value) {
  if (typeof value === "number") return Number.isFinite(value) ? Number(value.toFixed(4)) : "";
  return value == null ? "" : `"${String(value).replace(FORMULA, "'").replaceAll('"', '""')}"`;
}

/** `rows` are lists of cells, the header first. Excel reads UTF-8 only after a byte-order mark. */
export const csvFile = (rows) =>
  new Blob(["\ufeff", ...rows.map((row) => `${row.map(csvCell).join(",")}\r\n`)], { type: "text/csv" });

/** The name tells the filter, so that two downloads can be told apart. */
export function save(file, nameParts) {
  const words = nameParts.join(" ").match(/[\p{L}\p{N}]+/gu);
  const href = URL.createObjectURL(file);
  h("a", { href, download: `${Array.from(words.join("-")).slice(0, LONGEST_FILE_NAME).join("")}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `table` gives the rows. Each gets a last column that says what was counted, since the file outlives the page. */
export function csvButton(view, name, table, filter = view.scope) {
  latestDownloads.set(name, () => {
    const [header, ...rows] = table();
    const words = view.filterWords(filter);
    const counted = words.join(" · ");
    save(csvFile([[...header, "filter"], ...rows.map((row) => [...row, counted])]), [name, ...words]);
  });
  const onclick = () => latestDownloads.get(name)();
  return h("button.small.csv", { "aria-label": `Download ${name} as CSV`, title: "Download as CSV", onclick }, "CSV");
}
