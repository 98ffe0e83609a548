// An aspect's nouns, and its adjectives from best to worst.

import { card, h, options } from "./dom.js";
import { csvButton } from "./downloads.js";
import { plural } from "./format.js";
import { isMultilingual, languageName, languagesOf } from "./languages.js";
import { cueWords } from "./quotes.js";
import { choose, isNamed } from "./state.js";

const NOUNS_SHOWN = 12;
const ADJECTIVES_A_SIDE = 8;
const CLEAR = 0.06; // how far from 0.5 an adjective's score must be to have a colour

/** The lexicon knows hundreds of adjectives an aspect. These are the ones that the quotes use most. */
function inUse(adjectives, quotes) {
  // The lexicon holds lemmas and a quote inflected forms, which differ in their last few letters.
  const stems = adjectives.map(([word]) => [word.slice(0, -2), word]).filter(([stem]) => /\p{L}{4}$/u.test(stem));
  const [lemmas, byStem] = [new Map(adjectives), new Map(stems)];
  const lemmaOf = (form) =>
    lemmas.has(form) ? form : [-1, -2, -3].map((end) => byStem.get(form.slice(0, end))).find(Boolean);
  const uses = new Map();
  for (const word of quotes.flatMap(cueWords).map(lemmaOf)) uses.set(word, (uses.get(word) ?? 0) + 1);
  const commonest = (tone) =>
    adjectives
      .filter(([word, score]) => uses.has(word) && toneOfScore(score) === tone)
      .sort(([a], [b]) => uses.get(b) - uses.get(a))
      .slice(0, ADJECTIVES_A_SIDE);
  return [...commonest("positive"), ...commonest("negative")].sort(([, a], [, b]) => b - a);
}

const toneOfScore = (score) => (score > 0.5 + CLEAR ? "positive" : score < 0.5 - CLEAR ? "negative" : "neutral");

function adjectiveChip([word, score]) {
  const title = `${score.toFixed(2)}, from 0 (worst) to 1 (best)`;
  return h(`li.${toneOfScore(score)}`, { title }, word.replace(/^not-/, "not "));
}

function wordsLanguageSelect({ scope, overview, words }) {
  if (scope.lang || !isMultilingual(overview)) return null;
  const choices = languagesOf(overview).map((lang) => [lang, languageName(lang)]);
  const onchange = ({ target }) => choose({ words: target.value });
  return h("select.small", { "aria-label": "Words in", onchange }, options(choices, words.lang));
}

export function wordsPanel(view) {
  const { aspect, words, quotes } = view;
  const { nouns = [], adjectives = [], lang } = words ?? {};
  const select = aspect && isNamed(aspect.id) && wordsLanguageSelect(view);
  if (!nouns.length && !adjectives.length)
    return select && card([`Words for ${aspect.name}`, select], `The model has none in ${languageName(lang)}.`);
  const chips = (tag, children) => h(`${tag}.chips`, { lang }, children);
  const nounChips = (some) =>
    chips(
      "ul",
      some.map((noun) => h("li", noun)),
    );
  const everything = h("div.everything");
  const ontoggle = () => everything.replaceChildren(nounChips(nouns), chips("ol", adjectives.map(adjectiveChip)));
  const recent = [...quotes.negative, ...quotes.positive].filter((quote) => quote.lang === lang);
  const used = inUse(adjectives, recent);
  const table = () => [
    ["word", "kind", "score"],
    ...nouns.map((noun) => [noun, "noun", null]),
    ...adjectives.map(([word, score]) => [word, "adjective", score]),
  ];
  return card(
    [`Words for ${aspect.name}`, select, csvButton(view, `${aspect.name} words`, table, select ? { lang } : {})],
    null,
    h("h3", "Nouns", h("span.note", "that the model files here")),
    nounChips(nouns.slice(0, NOUNS_SHOWN)),
    used.length > 0 && [
      h("h3", "Adjectives", h("span.note", "in recent quotes, best to worst")),
      chips("ol", used.map(adjectiveChip)),
    ],
    h(
      "details.screen",
      { ontoggle },
      h("summary", `All the model's ${plural(nouns.length, "noun")} and ${plural(adjectives.length, "adjective")}`),
      everything,
    ),
  );
}
