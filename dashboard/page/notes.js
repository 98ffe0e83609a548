// How to read the page.

import { h } from "./dom.js";
import { plural } from "./format.js";

export function notesPanel({ overview, source, total, months, leftOut, themes }) {
  const undated = months.length > 1 && months.find((row) => !row.month)?.reviews;
  const counted = (count, noun, words) => count > 0 && `${plural(count, noun)} ${words}`;
  const notes = [
    total.reviews > 0 &&
      "A mention is one review's verdict on one aspect. Net sentiment is the positive share less the negative share, from −100 to +100. Whiskers are 95% intervals; they allow for chance, not for the model's mistakes.",
    themes.themes.length > 0 &&
      "A theme is one thing that people say, and a review counts once for each of its themes. Trends and concentrations allow for the number of themes, periods and slices that were tried.",
    overview.provisional
      ? `Aspects are those of the model ${overview.version}, a general starter that has not learned from these reviews, and so has no themes.`
      : `Aspects and themes are those of the model ${overview.version}.`,
    counted(leftOut.without_mentions, "review", "with no opinion: counted as reviews, and under no aspect."),
    counted(leftOut.hidden_mentions, "mention", "of hidden aspects: kept, but not shown."),
    counted(undated, "review", "with no readable date: counted under “All time” only."),
    counted(
      leftOut.stray_dates,
      "review",
      "dated in the future or years from the rest: not in the trend or the latest months.",
    ),
    counted(overview.items_left_out, "smaller item", "not ranked, but counted in the totals."),
    source.partialText,
  ];
  return h(
    "footer",
    notes.filter(Boolean).map((note) => h("p.note", note)),
  );
}
