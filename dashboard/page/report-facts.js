// Unpacks the reviews and mentions that report.py put into the page, and chooses among them.

import { LANGUAGE } from "./languages.js";
import { loosely, searchWords } from "./search.js";
import { conditionsOf } from "./slices.js";

const [NO_GAP, LONG_GAP] = [0x22, 0xd7ff]; // as report.py writes the search index

export async function unpack(packed) {
  const letters = atob(packed);
  const bytes = new Uint8Array(letters.length).map((_, place) => letters.charCodeAt(place));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { facts, mentions, themes, cells, texts, ...report } = await new Response(stream).json();
  const kinds = mentions.values.map(([aspect, hidden, polarity, stars_lost]) => ({
    aspect,
    hidden,
    polarity,
    stars_lost,
  }));
  const reviews = mentions.codes.map((codes, place) => {
    const [[lang, model], [item], [month], [rating, unhappy]] = facts.map((fact) => fact.values[fact.codes[place][0]]);
    const said = {
      mentions: codes.map((code) => kinds[code]),
      themes: themes.codes[place].map((at) => themes.values[at]),
    };
    return { place, lang, model, item, month, rating, unhappy, ...said, held: null };
  });
  for (const [place, id, time, text, opinions] of texts) reviews[place].held = { id, time, text, opinions };
  return { ...report, reviews, cells: new Map(cells), textsHeld: texts.length };
}

/** A function that gives a review's values of a column, or with no column its item. */
export function valuesIn({ cells }, column) {
  if (column == null) return ({ item }) => (item ? [item] : []);
  if (column === LANGUAGE) return ({ lang }) => [lang];
  if (!cells.has(column)) throw Object.assign(new Error(`this report has no column “${column}”`), { status: 400 });
  const { values, codes } = cells.get(column);
  return ({ place }) => codes[place].map((code) => values[code][0]);
}

/** Pairs of a column and the review's values of it. */
export const cellsOf = (report, review) =>
  [...report.cells.keys()].map((column) => [column, valuesIn(report, column)(review)]);

/** The item or value that was meant: itself if there is one, or else the commonest like it. */
export function meantName(report, typed, column) {
  const [valuesOf, uses] = [valuesIn(report, column), new Map()];
  for (const review of report.reviews) {
    for (const name of valuesOf(review)) {
      if (name === typed) return name;
      uses.set(name, (uses.get(name) ?? 0) + 1);
    }
  }
  const wanted = loosely(typed);
  return [...uses].filter(([name]) => loosely(name) === wanted).sort((a, b) => b[1] - a[1])[0]?.[0] ?? null;
}

/** A flag for each review: whether one of its words begins so. */
function havingWord({ reviews, vocabulary, postings }, beginning) {
  const flags = new Uint8Array(reviews.length);
  vocabulary.forEach((word, at) => {
    if (!word.startsWith(beginning)) return;
    for (let [place, read] = [-1, 0]; read < postings[at].length; read += 1) {
      const code = postings[at].charCodeAt(read);
      place += code - NO_GAP;
      if (code !== LONG_GAP) flags[place] = 1;
    }
  });
  return flags;
}

let lastSearch = {};

function searched(report, q) {
  if (lastSearch.q !== q) {
    const masks = searchWords(q).map((word) => havingWord(report, word));
    lastSearch = { q, found: report.reviews.filter(({ place }) => masks.length && masks.every((mask) => mask[place])) };
  }
  return lastSearch.found;
}

/** The reviews that pass a question's filters, whatever their language and date. Newest first. */
export function matching(report, { item, where, q, theme }) {
  let reviews = q?.trim() ? searched(report, q) : report.reviews;
  if (item != null) reviews = reviews.filter((review) => review.item === item);
  if (theme) reviews = reviews.filter((review) => review.themes.some(([id]) => id === theme));
  for (const [column, typed] of conditionsOf(where, report.aspects)) {
    const valuesOf = valuesIn(report, column);
    const wanted = new Set(typed.map((value) => value && meantName(report, value, column)));
    const fits = (values) => (values.length ? values.some((value) => wanted.has(value)) : wanted.has(""));
    reviews = reviews.filter((review) => fits(valuesOf(review)));
  }
  return reviews;
}
