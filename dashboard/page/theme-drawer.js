// One theme, with the quotes behind it.

import { h } from "./dom.js";
import { listing } from "./drawer.js";
import { monthName, plural, smallPercent } from "./format.js";
import { isMultilingual } from "./languages.js";
import { quoteEntry } from "./reviews.js";
import { isFormer, openDialog } from "./state.js";
import {
  concentrationNote,
  languageLinks,
  openTheme,
  themeBars,
  themeQuotes,
  themeSteps,
  trendWords,
} from "./theme-marks.js";
import { starCost } from "./themes.js";

function themeFacts(view, counts, theme, concentration, { languages = [], blocks }, filter) {
  const course = themeSteps(counts, theme);
  const bars = themeBars(course, theme, (period) => openTheme(theme.id, { ...filter, ...period }));
  const facts = [
    ["Share", `${smallPercent(theme.reviews / counts.reviews)} of ${plural(counts.reviews, "review")}`],
    ["Aspect", view.names.get(theme.aspect)],
    ["Trend", theme.trend ? trendWords(theme.trend) : counts.months.length > 1 && "no clear change"],
    ["Stars lost", theme.stars_lost > 0 && `${starCost(theme.stars_lost, counts.rated)} of the average rating`],
    ["Commonest in", concentrationNote(view, theme, concentration, filter)],
    ["Languages", languages.length > 0 && languageLinks(theme.id, languages, filter)],
    ["Not counted", theme.unread > 0 && `${plural(theme.unread, "review")} read by a model that lacked this theme`],
  ];
  return h(
    `section.theme-facts.${theme.polarity}`,
    h(
      "dl",
      facts.map(([name, value]) => value && [h("dt.note", name), h("dd", value)]),
    ),
    bars && [
      bars,
      h(
        "p.note.ends",
        h("span", monthName(counts.months[0])),
        h("span", `share of reviews, up to ${smallPercent(course.peak)}`),
        h("span", monthName(counts.months.at(-1))),
      ),
    ],
    languages.length > 1 && [h("h3", "In each language"), blocks],
  );
}

export async function themeDrawer(view, { id: asked, ...filter }) {
  const id = view.overview.merged_themes.find((merge) => merge.id === asked)?.into ?? asked;
  if (!view.themeNames.has(id)) throw new Error("there is no such theme");
  const [counts, concentrations, quoted] = await Promise.all([
    view.ask("themes", filter),
    view.ask("concentrations", filter),
    isMultilingual(view.overview) ? themeQuotes(view, id, filter) : {},
  ]);
  const theme = counts.themes.find((each) => each.id === id);
  const edit = () => openDialog("edit-theme", { id });
  return listing(
    view,
    "quotes",
    { ...filter, theme: id },
    {
      title: view.themeNames.get(id),
      noun: "review",
      entry: (quote) => quoteEntry(view, quote),
      control: view.source.live && !isFormer(id) && h("button.small.screen", { onclick: edit }, "Edit"),
      lead: theme && themeFacts(view, counts, theme, concentrations[id], quoted, filter),
    },
  );
}
