// Items ranked on one aspect, and two items side by side on all of them.

import { card, h } from "./dom.js";
import { itemInput } from "./filters.js";
import { percent, plural, whole } from "./format.js";
import { netFigure, whisker } from "./marks.js";
import { figure } from "./quotes.js";
import { OVERALL, choose } from "./state.js";
import { FEWEST_RANKED, NO_COUNTS, leadOf, mentionsOf, netOf, rankItems } from "./statistics.js";

const ITEMS_AT_FIRST = 5;
const ITEMS_AT_MOST = 50;
const ASPECTS_COMPARED = 12;
const NONE_STANDS_OUT = `No item with ${FEWEST_RANKED} mentions or more stands out.`;

function ranking(view, polarity, title, { usual, ranked }) {
  const aspect = view.aspect.id;
  const row = ({ item, share, ...counts }) =>
    h(
      "li",
      { "aria-current": item === view.state.item && "true" },
      h("button.plain.name", { title: item, onclick: () => choose({ item, aspect }) }, item),
      figure(
        view,
        { aspect, item, polarity },
        `.share.${polarity}`,
        `${whole(counts[polarity])} of ${plural(mentionsOf(counts), "mention")} are ${polarity} (${percent(share.low)} to ${percent(share.high)})`,
        whisker(share, usual),
        h("span.number", percent(share.value)),
        h("span.of", `of ${whole(mentionsOf(counts))}`),
      ),
    );
  return h(
    `section.ranking.of-${polarity}`,
    h("h3", title, h("span.note", `share ${polarity}; all items ${percent(usual || 0)}`)),
    ranked.length
      ? h("ol", ranked.slice(0, view.state.ranks ? ITEMS_AT_MOST : ITEMS_AT_FIRST).map(row))
      : h("p.note", NONE_STANDS_OUT),
  );
}

export function rankingSections(view) {
  if (view.items.length < 2) return null;
  const [worst, best] = [rankItems(view.items, "negative"), rankItems(view.items, "positive")];
  if (!worst.ranked.length && !best.ranked.length) return h("section", h("h3", "Items"), h("p.note", NONE_STANDS_OUT));
  const toggle = () => choose({ ranks: view.state.ranks ? null : "1" });
  return [
    ranking(view, "negative", "Worst items", worst),
    ranking(view, "positive", "Best items", best),
    h(
      "p.note",
      "Ranked by how sure the evidence is, so a few reviews cannot top a list. ",
      Math.max(worst.ranked.length, best.ranked.length) > ITEMS_AT_FIRST &&
        h("button.link", { onclick: toggle }, view.state.ranks ? "Show fewer" : "Show more"),
    ),
  ];
}

export function comparePanel(view) {
  if (!view.pair) return null;
  const countsOf = (aspect) => view.pair.map(({ total }) => total.aspects[aspect] ?? NO_COUNTS);
  const size = (aspect) => countsOf(aspect).reduce((sum, counts) => sum + mentionsOf(counts), 0);
  const aspects = [...view.names.keys()]
    .filter((aspect) => size(aspect) >= FEWEST_RANKED)
    .sort((a, b) => (a === OVERALL) - (b === OVERALL) || size(b) - size(a))
    .filter((aspect, place) => place < ASPECTS_COMPARED || aspect === OVERALL);

  function row(aspect) {
    const both = countsOf(aspect);
    const lead = both.every((counts) => mentionsOf(counts) >= FEWEST_RANKED) ? leadOf(...both.map(netOf)) : 0;
    const cell = (counts, place) =>
      h(
        "td",
        h(
          "div",
          mentionsOf(counts)
            ? netFigure(view, { aspect, item: view.pair[place].item }, counts)
            : h("span.note", "no mentions"),
          h("span.of", mentionsOf(counts) > 0 && `of ${whole(mentionsOf(counts))}`),
          h("span.lead", lead === (place ? -1 : 1) && h("span", "better")),
        ),
      );
    return h(
      aspect === OVERALL ? "tr.overall" : "tr",
      h("th.name", { scope: "row" }, view.names.get(aspect)),
      both.map(cell),
    );
  }

  const heading = ({ item, total }, place) =>
    h(
      "th",
      itemInput(place ? "Second item" : "First item", place ? "right" : "left", item, "Item"),
      h("p.note", plural(total.reviews, "review"), total.rated > 0 && ` · ${(total.stars / total.rated).toFixed(2)}★`),
    );
  return card(
    "Two items side by side",
    aspects.length
      ? "Net sentiment. “Better” marks a difference too large for chance."
      : "These two have too few mentions to compare.",
    h("table.compare", h("thead", h("tr", h("td"), view.pair.map(heading))), h("tbody", aspects.map(row))),
  );
}
