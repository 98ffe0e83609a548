// The top problems and the top praise.

import { card, foldButton, h } from "./dom.js";
import { csvButton } from "./downloads.js";
import { monthName, plural, smallPercent } from "./format.js";
import { selectAspect } from "./headline.js";
import { bar } from "./marks.js";
import { OTHER, choose, openDialog } from "./state.js";
import {
  concentrationNote,
  languageLinks,
  openTheme,
  shiftWords,
  themeBars,
  themeLink,
  themeQuotes,
  themeSteps,
  trendWords,
} from "./theme-marks.js";

const SIDES = {
  negative: { title: "Top problems", noun: "problem", choice: "problems", atFirst: 6 },
  positive: { title: "Top praise", noun: "theme", choice: "praise", atFirst: 4 },
};
const THEMES_AT_MOST = 50;
const THEMES_QUOTED = 10;
const LANGUAGES_QUOTED = 3;

export const starCost = (stars, rated) => `−${(stars / rated).toFixed(stars < 0.0095 * rated ? 3 : 2)}★`;

export function aspectLink(view, id) {
  const name = view.names.get(id);
  return id !== OTHER && h("button.plain.note", { title: "Its aspect", onclick: () => selectAspect(id) }, name);
}

function trendCell({ themes: counts }, theme) {
  const { trend } = theme;
  const words = trend
    ? [h("b", `${trend.direction === "rising" ? "▲" : "▼"} ${shiftWords(trend)}`), ` since ${monthName(trend.since)}`]
    : counts.months.length > 1 && "no clear change";
  return [
    themeBars(themeSteps(counts, theme), theme),
    h(`span.note.${trend?.direction ?? "steady"}`, { title: trend && trendWords(trend) }, words),
  ];
}

async function themeRow(view, theme, place, [largest]) {
  const { reviews, rated } = view.themes;
  const share = `${smallPercent(theme.reviews / reviews)} of reviews`;
  const { blocks = [], languages = [] } = place < THEMES_QUOTED ? await themeQuotes(view, theme.id) : {};
  return h(
    `li.theme.${theme.polarity}`,
    h(
      "div.about",
      h("h3", themeLink(view, theme), " ", aspectLink(view, theme.aspect)),
      blocks.slice(0, LANGUAGES_QUOTED),
      languages.length > 1 && h("p.note.languages", languageLinks(theme.id, languages, view.scope)),
    ),
    h(
      "button.figure.size",
      { title: `${plural(theme.reviews, "review")}, ${share}`, onclick: () => openTheme(theme.id, view.scope) },
      h(
        "span",
        h("b.number", smallPercent(theme.reviews / reviews)),
        " ",
        h("span.note", plural(theme.reviews, "review")),
      ),
      h("span.lane", bar(theme.reviews / largest.reviews)),
    ),
    h("div.course", trendCell(view, theme)),
    h("div.loss.number", theme.stars_lost > 0 && starCost(theme.stars_lost, rated)),
    h("div.where", concentrationNote(view, theme, view.concentrations[theme.id])),
  );
}

function themeTable({ themes: { reviews: all, rated }, names, concentrations }, themes) {
  const header = `theme_id theme aspect polarity reviews all_reviews stars_lost rated trend since recent_reviews recent_of
    earlier_since earlier_reviews earlier_of commonest_by commonest_in`;
  return [
    header.split(/\s+/),
    ...themes.map(({ id, name, aspect, polarity, reviews, stars_lost, trend }) => [
      ...[id, name, names.get(aspect), polarity, reviews, all, stars_lost, rated],
      ...[trend?.direction, trend?.since, trend?.recent.reviews, trend?.recent.of],
      ...[trend?.earlier_since, trend?.earlier.reviews, trend?.earlier.of],
      ...[concentrations[id] && (concentrations[id].column ?? "item"), concentrations[id]?.value],
    ]),
  ];
}

export async function themesPanel(view, polarity) {
  const { title, noun, choice, atFirst } = SIDES[polarity];
  const themes = view.themes.themes.filter((theme) => theme.polarity === polarity);
  if (!themes.length) return null;
  const open = view.state[choice];
  const shown = themes.slice(0, open ? THEMES_AT_MOST : atFirst);
  const more = Math.min(themes.length, THEMES_AT_MOST) - atFirst;
  const unread = Math.max(...shown.map((theme) => theme.unread));
  const declare = () => openDialog("declare", { kind: "theme" });
  const headings = [
    h("span.about"),
    h("span.size", "Share of reviews"),
    h("span.course", view.themes.months.length > 1 && "Share over time"),
    h("span.loss", shown.some((theme) => theme.stars_lost) && "Stars lost"),
    h("span.where", shown.some(({ id }) => view.concentrations[id]) && "Commonest in"),
  ];
  return card(
    [
      title,
      view.source.live && polarity === "negative" && h("button.small.screen", { onclick: declare }, "Declare a theme"),
      csvButton(view, choice, () => themeTable(view, themes)),
    ],
    unread > 0 &&
      `${plural(unread, "review")} were read by models that lacked some of these themes. Until they are scored again, those shares are too low, and trends leave them out.`,
    h("div.theme.headings.note", { "aria-hidden": "true" }, headings),
    h("ol.themes", await Promise.all(shown.map((theme, place) => themeRow(view, theme, place, shown)))),
    open && themes.length > shown.length && h("p.note.more", `The CSV has all ${themes.length}.`),
    more > 0 && foldButton(open, plural(more, `more ${noun}`), () => choose({ [choice]: open ? null : "1" })),
  );
}
