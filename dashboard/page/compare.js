// Two items, or two values of a column, side by side on every aspect.

import { card, foldButton, h } from "./dom.js";
import { COUNT_COLUMNS, countCells, csvButton } from "./downloads.js";
import { choiceInput } from "./filters.js";
import { plural, whole } from "./format.js";
import { groupingSelect } from "./groups.js";
import { netFigure } from "./marks.js";
import { valueName } from "./slices.js";
import { choose, isNamed } from "./state.js";
import { FEWEST_RANKED, NO_COUNTS, leadOf, mentionsOf, netOf, sumOf } from "./statistics.js";

export function comparePanel(view) {
  const { pair, grouping, names } = view;
  if (!pair) return null;
  const countsOf = (aspect) => pair.map(({ total }) => total.aspects[aspect] ?? NO_COUNTS);
  const size = (aspect) => sumOf(countsOf(aspect), mentionsOf);
  const aspects = [...names.keys()].filter(size).sort((a, b) => isNamed(b) - isNamed(a) || size(b) - size(a));

  const solid = aspects.filter((aspect) => size(aspect) >= FEWEST_RANKED);
  const thin = solid.length ? aspects.length - solid.length : 0;
  const toggle = () => choose({ thin: view.state.thin ? null : "1" });

  function row(aspect) {
    const both = countsOf(aspect);
    const lead = both.every((counts) => mentionsOf(counts) >= FEWEST_RANKED) ? leadOf(...both.map(netOf)) : 0;
    const cell = (counts, place) =>
      h(
        "td",
        h(
          "div",
          mentionsOf(counts)
            ? netFigure(view, { aspect, ...grouping.only(pair[place].name) }, counts)
            : h("span.note", "no mentions"),
          h("span.of", mentionsOf(counts) > 0 && `of ${whole(mentionsOf(counts))}`),
          h("span.lead", lead === (place ? -1 : 1) && h("span", "better")),
        ),
      );
    return h(isNamed(aspect) ? "tr" : "tr.unnamed", h("th.name", { scope: "row" }, names.get(aspect)), both.map(cell));
  }

  // A box cuts a long name short, so the name stands above it.
  const heading = ({ name, total }, place) =>
    h(
      "th",
      h("b", valueName(grouping.column, name)),
      h("p.note", plural(total.reviews, "review"), total.rated > 0 && ` · ${(total.stars / total.rated).toFixed(2)}★`),
    );
  const chooser = (choice, label) =>
    h(
      "td",
      choiceInput(choice, { "aria-label": `${label} ${grouping.one}`, placeholder: "Change…", list: "group-names" }),
    );
  const table = () => [
    ["aspect", grouping.column ?? "item", "reviews", ...COUNT_COLUMNS],
    ...aspects.flatMap((aspect) =>
      countsOf(aspect).map((counts, at) => [
        names.get(aspect),
        pair[at].name,
        pair[at].total.reviews,
        ...countCells(counts),
      ]),
    ),
  ];
  return card(
    [
      "Side by side",
      groupingSelect(view, "Compare by"),
      csvButton(view, "comparison", table, { ...view.scope, ...grouping.only() }),
    ],
    aspects.length
      ? "Net sentiment. ▲ marks the better side of a difference too large for chance."
      : "Neither has any mention.",
    h(
      "table.compare",
      h(
        "thead",
        h("tr", h("td"), pair.map(heading)),
        h("tr.screen", h("td"), chooser("left", "First"), chooser("right", "Second")),
      ),
      h("tbody", (thin && !view.state.thin ? solid : aspects).map(row)),
    ),
    thin > 0 && foldButton(view.state.thin, `${plural(thin, "aspect")} with under ${FEWEST_RANKED} mentions`, toggle),
  );
}
