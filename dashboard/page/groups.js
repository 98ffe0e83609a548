// Items, or the values of a column, ranked on one aspect.

import { card, h, options } from "./dom.js";
import { COUNT_COLUMNS, countCells, csvButton } from "./downloads.js";
import { percent, plural, whole } from "./format.js";
import { figure, netFigure, whisker } from "./marks.js";
import { columnName, groupingColumns, valueName } from "./slices.js";
import { choose } from "./state.js";
import { FEWEST_RANKED, mentionsOf, rankItems } from "./statistics.js";

const GROUPS_AT_FIRST = 5;
const GROUPS_AT_MOST = 50;

/** Null where there is nothing to choose between. */
export function groupingSelect({ overview, items, grouping }, label) {
  const choices = groupingColumns(overview).map((name) => [name, columnName(name)]);
  if (items.length > 1) choices.unshift(["", "item"]);
  const onchange = ({ target }) => choose({ by: target.value, left: null, right: null });
  return (
    choices.length > 1 && h("select.small", { "aria-label": label, onchange }, options(choices, grouping.column ?? ""))
  );
}

function groupList(view, rows, figureOf) {
  const { grouping, aspect } = view;
  const row = (group) =>
    h(
      "li",
      { "aria-current": grouping.chosen.includes(group.item) && "true" },
      h(
        "button.plain.name",
        { onclick: () => choose({ ...grouping.only(group.item), aspect: aspect.id }) },
        valueName(grouping.column, group.item),
      ),
      figureOf(group, { aspect: aspect.id, ...grouping.only(group.item) }),
      h("span.of", `of ${whole(mentionsOf(group))}`),
    );
  return h("ol", rows.slice(0, view.state.ranks ? GROUPS_AT_MOST : GROUPS_AT_FIRST).map(row));
}

function ranking(view, polarity, title, { usual, ranked }) {
  const shareFigure = ({ share, ...counts }, question) =>
    figure(
      view,
      { ...question, polarity },
      `.share.${polarity}`,
      `${whole(counts[polarity])} of ${plural(mentionsOf(counts), "mention")} are ${polarity} (${percent(share.low)} to ${percent(share.high)})`,
      whisker(share, usual),
      h("span.number", percent(share.value)),
    );
  return (
    ranked.length > 0 &&
    h(
      `section.ranking.of-${polarity}`,
      h("h3", title, h("span.note", `share ${polarity}, against ${percent(usual)} for all`)),
      groupList(view, ranked, shareFigure),
    )
  );
}

export function groupsPanel(view) {
  const { aspect, groups, grouping } = view;
  const select = aspect && groupingSelect(view, "Rank by");
  if (!aspect || (groups.length < 2 && !select)) return null;
  const [worst, best] = [rankItems(groups, "negative"), rankItems(groups, "positive")];
  const largest = groups.filter(mentionsOf).sort((a, b) => mentionsOf(b) - mentionsOf(a));
  const toggle = () => choose({ ranks: view.state.ranks ? null : "1" });
  const table = () => [
    [grouping.column ?? "item", "aspect", "reviews", ...COUNT_COLUMNS],
    ...groups.map((group) => [group.item, aspect.name, group.reviews, ...countCells(group)]),
  ];
  const title = `${aspect.name} by ${grouping.one}`;
  return card(
    [title, select, csvButton(view, title, table, { ...view.scope, ...grouping.only() })],
    worst.ranked.length + best.ranked.length
      ? "Ranked by how sure the evidence is, so a few reviews cannot top a list."
      : `None with ${FEWEST_RANKED} mentions or more stands out.`,
    view.ungrouped > 0 && h("p.note", `Not ranked: ${plural(view.ungrouped, "review")} with no ${grouping.one}.`),
    ranking(view, "negative", "Worst", worst),
    ranking(view, "positive", "Best", best),
    largest.length > 0 &&
      h(
        "section.ranking.of-mentions",
        h("h3", "Most mentions", h("span.note", "net sentiment")),
        groupList(view, largest, (group, question) => netFigure(view, question, group)),
      ),
    largest.length > GROUPS_AT_FIRST &&
      h(
        "p.note.more",
        view.state.ranks && largest.length > GROUPS_AT_MOST && `The CSV has ${whole(groups.length)}. `,
        h("button.link.screen", { onclick: toggle }, view.state.ranks ? "Show fewer" : "Show more"),
      ),
  );
}
