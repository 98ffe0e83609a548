// How the stars that are missing from the average rating divide among the aspects.

import { card, h } from "./dom.js";
import { csvButton } from "./downloads.js";
import { plural } from "./format.js";
import { bar, figure } from "./marks.js";
import { apportion, sumOf } from "./statistics.js";

const COSTS_SHOWN = 8;

export function starsPanel(view) {
  const { rated, stars, stars_hidden, stars_unexplained } = view.total;
  const costs = view.aspects.filter((aspect) => aspect.stars_lost > 0).sort((a, b) => b.stars_lost - a.stars_lost);
  if (!costs.length) return null;
  const rest = [
    { name: "hidden aspects", stars_lost: stars_hidden },
    { name: "no aspect blamed", stars_lost: stars_unexplained },
  ].filter((part) => part.stars_lost > 0);
  const folded = costs.length > COSTS_SHOWN + 1 ? costs.slice(COSTS_SHOWN) : [];
  const parts = [
    ...costs.slice(0, costs.length - folded.length),
    ...(folded.length
      ? [{ name: plural(folded.length, "other"), stars_lost: sumOf(folded, (each) => each.stars_lost) }]
      : []),
    ...rest,
  ];
  const average = (stars / rated).toFixed(2);
  const missing = Math.round(500 - 100 * average);
  const hundredths = apportion(
    parts.map((part) => (100 * part.stars_lost) / rated),
    missing,
  );
  const longest = Math.max(...parts.map((part) => part.stars_lost));
  const amount = (cost) => h("span.number", `−${(cost / 100).toFixed(2)}★`);

  function row({ id, name, stars_lost }, place) {
    const cells = [h("span.name", name), h("span.lane", bar(stars_lost / longest)), amount(hundredths[place])];
    const label = `${name} costs ${(stars_lost / rated).toFixed(3)} stars`;
    return id
      ? figure(view, { aspect: id, polarity: "negative" }, ".cost.negative", label, cells)
      : h("div.cost.neutral", cells);
  }
  const table = () => [
    ["aspect", "stars_lost", "rated_reviews", "cost"],
    ...[...costs, ...rest].map(({ name, stars_lost }) => [name, stars_lost, rated, stars_lost / rated]),
  ];
  return card(
    ["What costs stars", csvButton(view, "star costs", table)],
    "Each review's missing stars are split among the aspects that it complains about.",
    h(
      "div.costs",
      parts.map(row),
      h("div.cost.sum", h("span", `From 5 to the average of ${average}`), amount(missing)),
    ),
  );
}
