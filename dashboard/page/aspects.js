// Every aspect by volume and net sentiment.

import { card, foldButton, h } from "./dom.js";
import { COUNT_COLUMNS, countCells, csvButton } from "./downloads.js";
import { plural, whole } from "./format.js";
import { NAMED_IN_HEADLINE, selectAspect } from "./headline.js";
import { bar, figure, netFigure } from "./marks.js";
import { choose, isNamed, openDialog } from "./state.js";
import { weightOf } from "./statistics.js";

const ASPECTS_AT_FIRST = 14;
const ORDERS = new Map([
  ["mentions", (aspect) => -aspect.mentions],
  ["negative", (aspect) => -aspect.negative],
  ["positive", (aspect) => -aspect.positive],
  // By the high end, so that the surely bad come before the barely mentioned.
  ["net", (aspect) => aspect.net.high],
]);

export function aspectsPanel(view) {
  if (!view.aspect) return null;
  const { order } = view.state;
  const key = ORDERS.get(order) ?? (() => 0);
  const named = view.aspects.filter(({ id }) => isNamed(id)).sort((a, b) => key(a) - key(b));
  const praised = named
    .toSorted((a, b) => weightOf(b, "positive") - weightOf(a, "positive"))
    .slice(0, NAMED_IN_HEADLINE);
  const stands = (aspect) => aspect === view.aspect || (aspect.positive && praised.includes(aspect));
  const folded = named.slice(ASPECTS_AT_FIRST).filter((aspect) => !stands(aspect));
  const shown = named.filter((aspect) => view.state.all || !folded.includes(aspect));
  const unnamed = view.aspects.filter(({ id }) => !isNamed(id));
  const rows = [...shown, ...unnamed];
  const longest = Math.max(1, ...shown.flatMap(({ positive, negative }) => [positive, negative]));

  const heading = (name, label) =>
    h(
      `th.of-${name}`,
      { "aria-sort": name === order && (name === "net" ? "ascending" : "descending") },
      h("button.plain", { onclick: () => choose({ order: name !== order && name }) }, label),
    );
  const side = (aspect, polarity) =>
    figure(
      view,
      { aspect: aspect.id, polarity },
      `.side.${polarity}`,
      plural(aspect[polarity], `${polarity} mention`),
      h("span.lane", isNamed(aspect.id) && bar(aspect[polarity] / longest), h("span.number", whole(aspect[polarity]))),
    );
  const row = (aspect) =>
    h(
      isNamed(aspect.id) ? "tr" : "tr.unnamed",
      { "aria-current": aspect === view.aspect && "true", onclick: () => selectAspect(aspect.id) },
      h("th", { scope: "row" }, h("button.plain.name", aspect.name)),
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
  const table = () => [
    ["aspect_id", "aspect", "reviews", ...COUNT_COLUMNS],
    ...[...named, ...unnamed].map((aspect) => [aspect.id, aspect.name, view.total.reviews, ...countCells(aspect)]),
  ];
  const declare = () => openDialog("declare", { kind: "aspect" });
  return card(
    [
      "Aspects",
      view.source.live && h("button.small.screen", { onclick: declare }, "Declare an aspect"),
      csvButton(view, "aspects", table),
    ],
    [
      !ORDERS.has(order) && "In order of the number of complaints times their share of the aspect's mentions. ",
      h("span.screen", "Choose a name for its details, or a number for its quotes."),
    ],
    h("table.aspects", h("thead", h("tr", h("th", "Aspect"), headings)), h("tbody", rows.map(row))),
    folded.length > 0 && foldButton(view.state.all, plural(folded.length, "more aspect"), toggle),
  );
}
