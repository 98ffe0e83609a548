// What is said and drawn of one theme, wherever it appears.

import { h } from "./dom.js";
import { along, monthName, monthNumber, periodName, plural, smallPercent, whole } from "./format.js";
import { LANGUAGE, fromEachLanguage, languageName } from "./languages.js";
import { quoteBlock, telling, wholeReviewLink } from "./quotes.js";
import { folded } from "./search.js";
import { conditionWords, groupingBy } from "./slices.js";
import { openDialog } from "./state.js";
import { sumOf } from "./statistics.js";

const MOST_BARS = 30;
const REVIEWS_A_BAR = { usual: 40, solid: 15 };
const THEME_QUOTES = 25;
const LONG_QUOTE = 200;

export const openTheme = (id, filter) => openDialog("theme", { ...filter, id });

const rateOf = ({ reviews, of }) => reviews / of;

export function risingThemes({ themes: { themes, rising } }) {
  return rising.map((id) => themes.find((theme) => theme.id === id));
}

export function themeLink(view, { id, polarity }, filter = view.scope) {
  return h(`button.link.theme-name.${polarity}`, { onclick: () => openTheme(id, filter) }, view.themeNames.get(id));
}

/** `filter` narrowed to an item, where `column` is null, or to a value of that column. */
export const narrowed = (view, filter, { column, value }) => ({
  ...filter,
  ...groupingBy(column, filter, view.overview).only(value),
});

export function sliceWords({ column, value }) {
  if (column === LANGUAGE) return `${languageName(value)} reviews`;
  return column ? conditionWords([column, [value]]) : value;
}

export function timesWords(recent, earlier) {
  const times = rateOf(recent) / rateOf(earlier);
  return times < 9.95 ? `${Number(times.toFixed(1))} times` : `${whole(times)} times`;
}

function beforeWords({ since, earlier_since }) {
  const months = monthNumber(since) - monthNumber(earlier_since);
  if (months === 1 || months === 12) return `the ${months === 1 ? "month" : "year"} before`;
  return `the ${months % 12 ? plural(months, "month") : plural(months / 12, "year")} before`;
}

/** "120 reviews since May 2026, 3 times the share of the year before" */
export function trendWords(trend) {
  const { recent, earlier, direction } = trend;
  const lately = `${plural(recent.reviews, "review")} since ${monthName(trend.since)}`;
  const [now, then] = [recent, earlier].map((share) => smallPercent(rateOf(share)));
  if (direction === "falling") return `${lately} (${now}), down from ${then} in ${beforeWords(trend)}`;
  if (!earlier.reviews) return `${lately}, and none in ${beforeWords(trend)}`;
  return `${lately}, ${timesWords(recent, earlier)} the share of ${beforeWords(trend)}`;
}

export const shiftWords = ({ earlier, recent }) =>
  earlier.reviews ? `${smallPercent(rateOf(earlier))} → ${smallPercent(rateOf(recent))}` : "new";

export function concentrationNote(view, { id }, found, filter = view.scope) {
  if (!found) return null;
  const onclick = () => openTheme(id, narrowed(view, filter, found));
  return [
    h("button.link", { onclick }, sliceWords(found)),
    h("span.note", ` ${smallPercent(rateOf(found.inside))}, against ${smallPercent(rateOf(found.outside))} elsewhere`),
  ];
}

/** Its share of reviews, in the finest steps that they can fill. The last step ends with the last month. */
export function themeSteps({ months, reviews_by_month }, { by_month, read_by_month }) {
  const read = read_by_month ?? reviews_by_month;
  const fits = (step) =>
    months.length <= step * MOST_BARS &&
    (months.length <= 4 * step || (step * sumOf(reviews_by_month, Number)) / months.length >= REVIEWS_A_BAR.usual);
  const step = [1, 2, 3, 6, 12].find(fits) ?? 12 * Math.ceil(months.length / MOST_BARS / 12);
  const steps = [];
  for (let end = months.length; end > 0; end -= step) {
    const first = Math.max(0, end - step);
    const [reviews, of] = [by_month, read].map((counts) => sumOf(counts.slice(first, end), Number));
    steps.unshift({ from: months[first], to: months[end - 1], reviews, of });
  }
  // One of two reviews is half, and must not flatten the rest.
  const solid = steps.filter(({ of }) => of >= REVIEWS_A_BAR.solid);
  const peakOf = (some) => Math.max(0, ...some.map((each) => rateOf(each) || 0));
  return { steps, peak: peakOf(solid) || peakOf(steps) };
}

/** With `onChoose`, each bar is a button for its period. */
export function themeBars({ steps, peak }, { trend }, onChoose) {
  if (steps.length < 2 || !peak) return null;
  function stepBar({ reviews, of, ...period }) {
    const title = `${periodName(period)}: ${whole(reviews)} of ${plural(of, "review")}`;
    const kinds = `${of < REVIEWS_A_BAR.solid ? ".thin" : ""}${trend && period.to >= trend.since ? ".lately" : ""}`;
    const fill = h("span", { style: { height: along(Math.min(1, reviews / of / peak || 0)) } });
    return onChoose && reviews
      ? h(`button.figure${kinds}`, { title, "aria-label": title, onclick: () => onChoose(period) }, fill)
      : h(`span${kinds}`, { title }, fill);
  }
  return h("span.spark", steps.map(stepBar));
}

/** Of the newest, a short one that has most of the words of the theme's name, in any inflection. */
function fittest(quotes, name) {
  const stems = folded(name).match(/(?<!\p{L})\p{L}{3,5}/gu) ?? [];
  const fit = ({ text }) => stems.filter((stem) => folded(text).includes(stem)).length - 2 * (text.length > LONG_QUOTE);
  const best = Math.max(...quotes.map(fit));
  return telling(quotes.filter((each) => fit(each) === best));
}

/** One quote for each of its languages, the largest first, and where there are several, the reviews in each. */
export async function themeQuotes(view, id, filter = view.scope) {
  const page = await view.ask("quotes", fromEachLanguage(view, { ...filter, theme: id }, THEME_QUOTES));
  const languages = [...new Set(page.quotes.map(({ lang }) => lang))];
  const name = view.themeNames.get(id);
  const quoteIn = (lang) =>
    fittest(
      page.quotes.filter((each) => each.lang === lang),
      name,
    );
  const blocks = languages.map(quoteIn).map((quote) => quoteBlock(view, quote, wholeReviewLink(quote.review)));
  return { blocks, languages: Object.entries(page.languages ?? {}) };
}

/** `languages` are pairs of a code and a number of reviews. */
export function languageLinks(id, languages, filter) {
  const link = ([lang, reviews]) =>
    h("button.link", { onclick: () => openTheme(id, { ...filter, lang }) }, `${languageName(lang)} ${whole(reviews)}`);
  return languages.map((each, place) => [place > 0 && " · ", link(each)]);
}
