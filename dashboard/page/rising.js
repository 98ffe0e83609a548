// The problems that are new or rising: in this view's months, and by the open alerts, which also watch each slice.

import { h } from "./dom.js";
import { dayName, plural, whole } from "./format.js";
import { LANGUAGE } from "./languages.js";
import { choose } from "./state.js";
import { within } from "./statistics.js";
import {
  narrowed,
  openTheme,
  risingThemes,
  shiftWords,
  sliceWords,
  themeLink,
  themeQuotes,
  timesWords,
  trendWords,
} from "./theme-marks.js";
import { aspectLink } from "./themes.js";

const RISING_AT_FIRST = 6;
const RISING_AT_MOST = 30;

function fromTrend(view, theme) {
  const { trend } = theme;
  return { theme, shares: trend, words: trendWords(trend), filter: { ...view.scope, from: trend.since } };
}

function fromAlert(view, theme, alert) {
  const slice = { column: alert.column, value: alert.value ?? alert.item };
  const [recent, earlier] = [alert.recent, alert.earlier].map(({ negative, mentions }) => ({
    reviews: negative,
    of: mentions,
  }));
  const before = earlier.reviews ? `${timesWords(recent, earlier)} the share of the` : "and none of the";
  const lately = `${whole(recent.reviews)} of the last ${plural(recent.of, "review")}, to ${dayName(alert.until)}`;
  return {
    theme,
    shares: { recent, earlier },
    words: `${slice.value && `${sliceWords(slice)} · `}${lately}, ${before} ${whole(earlier.of)} before`,
    filter: slice.value ? narrowed(view, view.scope, slice) : view.scope,
  };
}

/** An alert is about the whole or one slice, so it is shown only where the page is about no less. */
function alertsInView({ alerts, scope: { lang, item, where, q }, period }) {
  const conditions = lang ? [...where, `${LANGUAGE}:${lang}`] : where;
  const fits = (alert) =>
    (!item || alert.item === item) && conditions.every((each) => each === `${alert.column}:${alert.value}`);
  return q ? [] : alerts.filter((alert) => alert.theme && fits(alert) && within(period, alert.until));
}

async function risingBlock(view, { theme, shares, words, filter }) {
  return h(
    "li.alert",
    h(
      "div",
      h("h3", themeLink(view, theme), " ", aspectLink(view, theme.aspect)),
      h(
        "button.figure.rise.negative",
        { title: words, onclick: () => openTheme(theme.id, filter) },
        shiftWords(shares),
      ),
    ),
    h("p.note", words),
    (await themeQuotes(view, theme.id, filter)).blocks[0],
  );
}

export async function risingPanel(view) {
  const { themes, months, rising } = view.themes;
  const rises = risingThemes(view).map((theme) => fromTrend(view, theme));
  for (const alert of alertsInView(view)) {
    const theme = themes.find(({ id }) => id === alert.theme);
    if (theme && !rising.includes(theme.id)) rises.push(fromAlert(view, theme, alert));
  }
  if (!rises.length && (months.length < 2 || !themes.some(({ polarity }) => polarity === "negative"))) return null;
  const open = view.state.rising;
  const shown = rises.slice(0, open ? RISING_AT_MOST : RISING_AT_FIRST);
  const toggle = () => choose({ rising: open ? null : "1" });
  return h(
    "section.strip",
    h(
      "header",
      h(
        "h2",
        "New or rising",
        rises.length > 0 && h("span.count", whole(rises.length)),
        h(
          "span.note",
          rises.length
            ? "by share of reviews, beyond chance"
            : "No problem has grown by more than chance could explain.",
        ),
      ),
      rises.length > RISING_AT_FIRST && h("button.link.screen", { onclick: toggle }, open ? "Show fewer" : "Show more"),
    ),
    h("ul", await Promise.all(shown.map((rise) => risingBlock(view, rise)))),
  );
}
