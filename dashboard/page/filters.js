// The words, language, item, period and slices that the whole page is about.

import { closeButton, h, options } from "./dom.js";
import { monthNumber, monthOf, periodName, whole } from "./format.js";
import { languageName, languagesOf } from "./languages.js";
import { loosely } from "./search.js";
import { NO_VALUE, columnName, conditionWords, conditionsOf, groupingBy } from "./slices.js";
import { NO_FILTER, choose, openDialog } from "./state.js";
import { totalOf } from "./statistics.js";

const LONGEST_SEARCH = 200;
const VALUES_LISTED = 200;

/** A box whose text is one of the reader's choices. */
export function choiceInput(choice, attributes) {
  function onchange({ target }) {
    delete target.dataset.typing;
    if (target.isConnected) choose({ [choice]: target.value });
  }
  function oninput(event) {
    event.target.dataset.typing = true;
    // Emptying the box with its own button fires no change.
    if (attributes.value && !event.target.value) onchange(event);
  }
  return h("input", { type: "search", onchange, oninput, ...attributes });
}

function periodSelect({ allMonths, period, overview }) {
  const months = allMonths.flatMap((row) => row.month ?? []).reverse();
  if (!months.length) return null;
  const choice = (from, to, label) => [`${from ?? ""}/${to ?? ""}`, label ?? periodName({ from, to })];
  const last = overview.span?.last;
  const latest = (size) => choice(monthOf(monthNumber(last) - size + 1), last, `Latest ${size} months`);
  const groups = {
    Period: [choice(null, null, "All time"), ...(last ? [latest(3), latest(12)] : [])],
    Years: [...new Set(months.map((month) => month.slice(0, 4)))].map((year) => choice(`${year}-01`, `${year}-12`)),
    Months: months.map((month) => choice(month, month)),
  };
  const chosen = choice(period.from, period.to);
  const offered = Object.values(groups).flat();
  if (!offered.some(([value]) => value === chosen[0])) groups.Period.push(chosen);
  const onchange = ({ target }) => {
    const [from, to] = target.value.split("/");
    choose({ from, to });
  };
  const grouped = Object.entries(groups).map(([label, choices]) =>
    h("optgroup", { label }, options(choices, chosen[0])),
  );
  return h("select", { "aria-label": "Period", onchange }, grouped);
}

function languageSelect({ scope, overview }) {
  const languages = [...new Set([...languagesOf(overview), scope.lang].filter(Boolean))];
  const choices = [["", "All languages"], ...languages.map((lang) => [lang, languageName(lang)])];
  const onchange = ({ target }) => choose({ lang: target.value });
  return languages.length > 1 && h("select", { "aria-label": "Language", onchange }, options(choices, scope.lang));
}

export function filtersPanel(view) {
  const { scope } = view;
  const search = { "aria-label": "Search", placeholder: "Search the reviews", maxlength: LONGEST_SEARCH };
  const item = { "aria-label": "Item", placeholder: "All items", list: "item-names" };
  return h(
    "div.filters",
    choiceInput("q", { ...search, value: scope.q }),
    (view.items.length > 0 || Boolean(scope.item)) && choiceInput("item", { ...item, value: scope.item }),
    periodSelect(view),
    languageSelect(view),
  );
}

/** A button for each column, which says what is chosen of it. */
export function slicesPanel({ scope, filtered, overview }) {
  const conditions = conditionsOf(scope.where, overview);
  if (!overview.columns.length && !filtered) return null;
  function slice(column) {
    const onclick = () => openDialog("values", { column });
    if (!conditions.has(column)) return h("li", h("button", { onclick }, columnName(column)));
    const clear = () => choose(groupingBy(column, scope, overview).only());
    return h(
      "li.chosen",
      h("button", { onclick }, conditionWords([column, conditions.get(column)])),
      h("button", { "aria-label": `Clear ${columnName(column)}`, onclick: clear }, "✕"),
    );
  }
  const columns = [...new Set([...overview.columns.map(({ name }) => name), ...conditions.keys()])];
  return h(
    "ul.slices",
    columns.length > 0 && h("li.note", "Filter by"),
    columns.map(slice),
    filtered && h("li.note", h("button.link", { onclick: () => choose(NO_FILTER) }, "Clear all filters")),
  );
}

/** The dialog in which the reader ticks values of a column. Each is counted under the other filters. */
export async function valuesDialog(view, { column }) {
  const grouping = groupingBy(column, view.scope, view.overview);
  const [rows, without] = await Promise.all([
    view.ask("items", { ...view.scope, ...grouping.only(), by: column }),
    view.ask("months", { ...view.scope, ...grouping.only("") }),
  ]);
  const reviews = new Map([
    ...grouping.chosen.map((value) => [value, 0]),
    ...rows.map((row) => [row.item, row.reviews]),
  ]);
  if (without.length) reviews.set("", totalOf(without).reviews);
  const ticked = new Set(grouping.chosen);
  const list = h("div.values");
  function box(value) {
    const onchange = ({ target }) => (target.checked ? ticked.add(value) : ticked.delete(value));
    return h(
      "label",
      h("input", { type: "checkbox", checked: ticked.has(value), onchange }),
      h("span", value || NO_VALUE),
      h("span.number.note", whole(reviews.get(value))),
    );
  }
  function find(typed) {
    const found = [...reviews.keys()].filter((value) => loosely(value).includes(loosely(typed)));
    const more = found.length - VALUES_LISTED;
    list.replaceChildren(
      ...found.slice(0, VALUES_LISTED).map(box),
      h("p.note", more > 0 && `Type to find the other ${whole(more)}.`, !found.length && "No value matches."),
    );
  }
  function onsubmit(event) {
    event.preventDefault();
    choose(grouping.only(...ticked));
  }
  find("");
  const oninput = ({ target }) => find(target.value);
  return [
    h("header", h("h2", { id: "editor-title" }, `Filter by ${grouping.one}`), closeButton()),
    h(
      "form.ticking",
      { onsubmit },
      h("input", {
        type: "search",
        "aria-label": "Find a value",
        placeholder: "Find a value",
        autofocus: true,
        oninput,
      }),
      list,
      h("button.primary", "Apply"),
    ),
  ];
}
