// A review's language slices the reviews as a column does, and shows only where there are several.

import { h } from "./dom.js";

export const LANGUAGE = "lang"; // as a column

const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

/** A review may call its language anything. */
export const languageName = (code) => (/^[a-z]{2,3}$/.test(code) ? LANGUAGE_NAMES.of(code) : code);

/** Those that have reviews, the largest first. */
export const languagesOf = (overview) => Object.keys(overview.reviews_by_language);

export const isMultilingual = (overview) => languagesOf(overview).length > 1;

export const languageMark = ({ overview }, lang) =>
  isMultilingual(overview) && h("abbr.language", { title: languageName(lang) }, lang);

/** Asks for about `limit` quotes, so that no language is crowded out by a larger one. */
export function fromEachLanguage({ overview }, question, limit) {
  if (question.lang || !isMultilingual(overview)) return { ...question, limit };
  return { ...question, by: LANGUAGE, limit: Math.ceil(limit / Math.min(languagesOf(overview).length, 3)) };
}
