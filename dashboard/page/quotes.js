// Reviewers' words, with targets in bold, cues highlighted and the words of a search underlined.

import { h } from "./dom.js";
import { dayName } from "./format.js";
import { languageMark } from "./languages.js";
import { hitsIn } from "./search.js";
import { openDialog } from "./state.js";

export const LONGEST_QUOTE = 280;

let lastSplit = {}; // a whole review is sliced once for each of its opinions

/** Offsets count code points, and JavaScript's strings do not. */
export const slicer = (text) => {
  if (lastSplit.text !== text) lastSplit = { text, characters: Array.from(text) };
  const { characters } = lastSplit;
  return (start, end) => characters.slice(start, end).join("");
};

/** The part of `text` from `first` to `last`, with the targets and cues of `opinions` and the search `q` marked. */
export function markedText(text, opinions, q, first = 0, last = Infinity) {
  const slice = slicer(text);
  const targets = opinions.flatMap(({ target }) => (target ? [target] : []));
  const cues = opinions.flatMap(({ cues, polarity }) => cues.map((cue) => [...cue, polarity]));
  const hits = hitsIn(text, q);
  // A cue may hold its target, as in "can't praise the staff enough", so the text is cut at every edge.
  const inner = [...targets, ...cues, ...hits].flatMap(([start, end]) => [start, end]);
  const edges = [first, ...new Set(inner.filter((edge) => first < edge && edge < last)), last].sort((a, b) => a - b);
  const runs = []; // each cue is one mark, or its padding would split a word that a search has cut
  edges.slice(1).forEach((end, at) => {
    const holds = (span) => span[0] <= edges[at] && end <= span[1];
    let words = slice(edges[at], end);
    if (hits.some(holds)) words = h("u", words);
    if (targets.some(holds)) words = h("b", words);
    const cue = cues.find(holds);
    if (cue && cue === runs.at(-1)?.cue) runs.at(-1).pieces.push(words);
    else runs.push({ cue, pieces: [words] });
  });
  return runs.flatMap(({ cue: [, , negated, polarity] = [], pieces }) =>
    polarity ? h(`mark.${polarity}${negated ? ".negated" : ""}`, { title: negated && "negated" }, pieces) : pieces,
  );
}

export function blockquote({ lang }, ...content) {
  return h("blockquote", { lang, dir: "auto" }, content);
}

export function reviewFacts(view, id, { item, time, rating, lang }) {
  const facts = [item, time && dayName(time), rating && `${Number(rating.toFixed(1))}★`];
  return h("span", { title: `Review ${id}` }, languageMark(view, lang), facts.filter(Boolean).join(" · "));
}

export const wholeReviewLink = (id) =>
  h("button.link.screen.toggle", { onclick: () => openDialog("review", { id }) }, "Whole review");

export function quoteBlock(view, quote, ...controls) {
  const { text, start } = quote;
  const cut = Array.from(text).length === LONGEST_QUOTE;
  const marked = markedText(text, [quote], view.scope.q);
  return h(
    `figure.quote.${quote.polarity}`,
    blockquote(quote, cut && start > 0 && "… ", marked, cut && !/[.!?]$/.test(text) && "\u00a0…"),
    h(
      "figcaption",
      reviewFacts(view, quote.review, quote),
      quote.corrected && h("span.corrected", "corrected"),
      controls,
    ),
  );
}

/** The words of its cues, spelt as in the lexicon, but not lemmatised. */
export function cueWords({ text, cues }) {
  const slice = slicer(text);
  return cues.flatMap(([start, end, negated]) =>
    slice(start, end)
      .toLowerCase()
      .split(/\s+/)
      .map((word) => (negated ? "not-" : "") + word),
  );
}

/** The newest quote that shows at a glance why it was judged as it was. `adjectives` are the aspect's lexicon. */
export function telling(quotes, adjectives = []) {
  const scores = new Map(adjectives);
  const outspoken = (quote) =>
    cueWords(quote).some((word) => (quote.polarity === "negative" ? scores.get(word) < 0.4 : scores.get(word) > 0.6));
  const clear = ({ target, cues, text }) => target && cues.length && text.length > 40 && text.length < 160;
  const agrees = ({ rating, polarity }) => !rating || (polarity === "negative" ? rating <= 3 : rating >= 4);
  const good = quotes.filter((quote) => clear(quote) && agrees(quote));
  return good.find(outspoken) ?? good[0] ?? quotes[0];
}
