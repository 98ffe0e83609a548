// An aspect's nouns, and its adjectives from best to worst.

import { card, h } from "./dom.js";
import { plural } from "./format.js";
import { slicer } from "./quotes.js";

const NOUNS_SHOWN = 12;
const ADJECTIVES_A_SIDE = 8;
const CLEAR = 0.06; // how far from 0.5 an adjective's score must be to have a colour

/** The lexicon knows about a thousand adjectives an aspect. These are the ones that the quotes use most. */
function inUse(adjectives, quotes) {
  const uses = new Map();
  for (const { text, cues } of quotes) {
    const slice = slicer(text);
    for (const [start, end, negated] of cues) {
      const word = (negated ? "not-" : "") + slice(start, end).toLowerCase();
      uses.set(word, (uses.get(word) ?? 0) + 1);
    }
  }
  // A stable sort, so that where few are in use the extremes fill up.
  const commonest = (side) =>
    side.sort(([a], [b]) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0)).slice(0, ADJECTIVES_A_SIDE);
  const [good, bad] = [
    adjectives.filter(([, score]) => score > 0.5 + CLEAR),
    adjectives.filter(([, score]) => score < 0.5 - CLEAR),
  ];
  const chosen = new Set([...commonest(good), ...commonest(bad.reverse())]);
  return adjectives.filter((adjective) => chosen.has(adjective));
}

function adjectiveChip([word, score]) {
  const tone = score > 0.5 + CLEAR ? "positive" : score < 0.5 - CLEAR ? "negative" : "neutral";
  return h(`li.${tone}`, { title: `${score.toFixed(2)}, from 0 (worst) to 1 (best)` }, word.replace(/^not-/, "not "));
}

export function wordsPanel({ aspect, words, quotes, profile }) {
  const { nouns = [], adjectives = [] } = words ?? {};
  if (!nouns.length && !adjectives.length) return null;
  const chips = (tag, children) => h(`${tag}.chips`, { lang: profile.lang }, children);
  const nounChips = (some) =>
    chips(
      "ul",
      some.map((noun) => h("li", noun)),
    );
  const everything = h("div.everything");
  const ontoggle = () => everything.replaceChildren(nounChips(nouns), chips("ol", adjectives.map(adjectiveChip)));
  return card(
    `Words for ${aspect.name}`,
    null,
    h("h3", "Nouns"),
    nounChips(nouns.slice(0, NOUNS_SHOWN)),
    adjectives.length > 0 && [
      h("h3", "Adjectives", h("span.note", "best to worst")),
      chips("ol", inUse(adjectives, [...quotes.negative, ...quotes.positive]).map(adjectiveChip)),
    ],
    h(
      "details",
      { ontoggle },
      h("summary", `All ${plural(nouns.length, "noun")} and ${plural(adjectives.length, "adjective")}`),
      everything,
    ),
  );
}
