// Every aspect by volume and net sentiment, and by what it costs in stars.

import { card, h } from "./dom.js";
import { plural, whole } from "./format.js";
import { selectAspect } from "./headline.js";
import { bar, netFigure } from "./marks.js";
import { figure } from "./quotes.js";
import { OVERALL, choose } from "./state.js";
import { starCosts } from "./statistics.js";

const ASPECTS_AT_FIRST = 14;
const COSTS_SHOWN = 8;
const ORDERS = new Map([
  ["mentions", (aspect) => -aspect.mentions],
  ["negative", (aspect) => -aspect.negative],
  ["positive", (aspect) => -aspect.positive],
  // By the high end, so that the surely bad come before the barely mentioned.
  ["net", (aspect) => aspect.net.high],
]);

export function aspectsPanel(view) {
  if (!view.aspect) return null;
  const order = ORDERS.has(view.state.order) ? view.state.order : "negative";
  const key = ORDERS.get(order);
  const named = view.aspects.filter(({ id }) => id !== OVERALL).sort((a, b) => key(a) - key(b));
  const shown = named.filter((aspect, place) => view.state.all || place < ASPECTS_AT_FIRST || aspect === view.aspect);
  const rows = [...shown, ...view.aspects.filter(({ id }) => id === OVERALL)];
  const longest = Math.max(1, ...shown.flatMap(({ positive, negative }) => [positive, negative]));

  const heading = (name, label) =>
    h(
      `th.of-${name}`,
      { "aria-sort": name === order && (name === "net" ? "ascending" : "descending") },
      h("button.plain", { onclick: () => choose({ order: name }) }, label),
    );
  const side = (aspect, polarity) =>
    figure(
      view,
      { aspect: aspect.id, polarity },
      `.side.${polarity}`,
      plural(aspect[polarity], `${polarity} mention`),
      h(
        "span.lane",
        aspect.id !== OVERALL && bar(aspect[polarity] / longest),
        h("span.number", whole(aspect[polarity])),
      ),
    );
  const row = (aspect) =>
    h(
      aspect.id === OVERALL ? "tr.overall" : "tr",
      { "aria-current": aspect === view.aspect && "true", onclick: () => selectAspect(aspect.id) },
      h("th", { scope: "row" }, h("button.plain.name", { title: aspect.name }, aspect.name)),
      h(
        "td.of-mentions",
        figure(view, { aspect: aspect.id }, "", plural(aspect.mentions, "mention"), whole(aspect.mentions)),
      ),
      h("td.of-negative", side(aspect, "negative")),
      h("td.of-positive", side(aspect, "positive")),
      h("td.of-net", netFigure(view, { aspect: aspect.id }, aspect)),
    );
  const headings = [
    heading("mentions", "Mentions"),
    heading("negative", "Negative"),
    heading("positive", "Positive"),
    heading("net", "Net"),
  ];
  const toggle = () => choose({ all: view.state.all ? null : "1" });
  return card(
    "Aspects",
    "Choose a name for its details, or any number for the quotes behind it.",
    h("table.aspects", h("thead", h("tr", h("th", "Aspect"), headings)), h("tbody", rows.map(row))),
    named.length > ASPECTS_AT_FIRST &&
      h("button.link.more", { onclick: toggle }, view.state.all ? "Show fewer" : `Show all ${named.length}`),
  );
}

export function starsPanel(view) {
  if (!view.total.rated) return null;
  const { average, costs, unexplained } = starCosts(view.total);
  if (!costs.length) return null;
  const row = ({ aspect, cost }) =>
    figure(
      view,
      { aspect, polarity: "negative" },
      ".cost.negative",
      `${view.names.get(aspect)} costs ${cost.toFixed(3)} stars`,
      h("span.name", view.names.get(aspect)),
      h("span.lane", bar(cost / costs[0].cost)),
      h("span.number", `−${cost.toFixed(2)}★`),
    );
  return card(
    "What costs stars",
    `The average rating is ${(5 - average).toFixed(2)} short of five. Each review's missing stars are split among its complaints.`,
    h("div.costs", costs.slice(0, COSTS_SHOWN).map(row)),
    h("p.note", `${unexplained.toFixed(2)} is lost in reviews with no complaint about any aspect shown.`),
  );
}
