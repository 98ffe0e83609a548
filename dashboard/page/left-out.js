// Why the page counts fewer reviews than were sent.

import { h } from "./dom.js";
import { listed, plural, whole } from "./format.js";
import { languageName } from "./languages.js";
import { sumOf } from "./statistics.js";

const LANGUAGES_NAMED = 5;

function unsupportedWords(reviews) {
  const languages = Object.entries(reviews).sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
  const named = languages.slice(0, LANGUAGES_NAMED).map(([lang, count]) => `${lang} ${whole(count)}`);
  const total = sumOf(languages, ([, count]) => count);
  const more = languages.length > LANGUAGES_NAMED ? ", …" : "";
  return total > 0 && `${plural(total, "review")} in a language that is not switched on (${named.join(", ")}${more})`;
}

function adviceWords({ stats, source }) {
  if (!stats?.switch_on) return source.rows?.advice;
  const { languages, how } = stats.switch_on;
  const named = Object.entries(languages).map(([lang, count]) => `${languageName(lang)} (${plural(count, "review")})`);
  return ["Worth switching on: ", listed(named), ". ", how];
}

export function leftOutNote(view) {
  const { leftOut, source, stats, scope } = view;
  const advice = adviceWords(view);
  const counted = (count, noun, why) => count > 0 && `${plural(count, noun)} ${why}`;
  const matching = [
    !scope.lang && unsupportedWords(leftOut.unsupported),
    counted(leftOut.undated, "review", "with no readable date"),
  ].filter(Boolean);
  const lost = [
    counted(source.rows?.no_text, "row", "with no text"),
    counted(source.rows?.invalid, "row", "that could not be read"),
    counted(source.rows?.replaced, "row", "replaced or deleted by a later one with the same id"),
    counted(stats?.dead_letters, "record", "that could not be read (dead letters)"),
    source.live && counted(leftOut.deleted, "review", "deleted"),
  ].filter(Boolean);
  return [
    matching.length + lost.length > 0 &&
      h(
        "p.note.left-out",
        matching.length > 0 && ["Left out of this view: ", listed(matching), ". "],
        lost.length > 0 && ["In no view: ", listed(lost), "."],
      ),
    !scope.lang && advice && h("p.note.advice.screen", advice),
  ];
}
