// An aspect's themes, as a short list.

import { h } from "./dom.js";
import { whole } from "./format.js";
import { bar } from "./marks.js";
import { themeLink } from "./theme-marks.js";

const THEMES_UNFOLDED = 6;

export function themeList(view, themes, filter) {
  if (!themes.length) return null;
  const line = (theme) =>
    h(
      `li.${theme.polarity}`,
      themeLink(view, theme, filter),
      h("span.lane", bar(theme.reviews / themes[0].reviews)),
      h("span.number.note", whole(theme.reviews)),
    );
  const rest = themes.slice(THEMES_UNFOLDED);
  return h(
    "section.theme-list",
    h("h3", "Themes", h("span.note", "by number of reviews")),
    h("ol", themes.slice(0, THEMES_UNFOLDED).map(line)),
    rest.length > 0 && h("details.screen", h("summary", `${whole(rest.length)} more`), h("ol", rest.map(line))),
  );
}
