// What a search matches, by the rule of docs/dashboard.md. The page highlights by it, and a report searches by it.

// Thai, Lao, Myanmar, Khmer, kana and Chinese characters put no space between words.
const UNSPACED = String.raw`[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\u{20000}-\u{3134f}]`;
const LETTER = String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}])`;
const MARK = String.raw`(?:(?!${UNSPACED}|[\ufe00-\ufe0f])\p{M})`;
const PART = `${LETTER}(?:${LETTER}|${MARK})*`;
const QUERY_WORD = new RegExp(String.raw`(${PART}(?:['.\-]${PART})*)|(?=(${UNSPACED}{1,3})).|(\p{So})`, "gu");
const LONGEST_WORD = 40;
const ACCENT = /(?!(?<=и)\u0306)[\u0300-\u036f]/g;
const TYPED_AS = { ß: "ss", ς: "σ", œ: "oe", æ: "ae" };

export function folded(text) {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").toLowerCase().replaceAll("\u0345", "ι").replace(ACCENT, "").normalize("NFC");
  return bare.replace(/[ßςœæ’ʼ‘]/g, (letter) => TYPED_AS[letter] ?? "'");
}

/** A review matches if each of these begins one of its words. */
export function searchWords(q) {
  return [...folded(q).matchAll(QUERY_WORD)].map(([, word, unspaced, symbol]) =>
    word ? Array.from(word).slice(0, LONGEST_WORD).join("") : (unspaced ?? symbol),
  );
}

/** For folded text. */
function patternOf(word) {
  const start = new RegExp(`^${LETTER}`, "u").test(word) ? `(?<!${LETTER}${MARK}*)` : "";
  return new RegExp(start + word.replaceAll(".", "\\."), "gu");
}

/** Where the search's words are, in code points. Folding may change the length, so each character is traced. */
export function hitsIn(text, q) {
  if (!q) return [];
  const pieces = Array.from(text, folded);
  const origins = pieces.flatMap((piece, place) => Array(piece.length).fill(place));
  const whole = pieces.join("");
  return searchWords(q)
    .flatMap((word) => [...whole.matchAll(patternOf(word))])
    .map(({ 0: word, index }) => [origins[index], origins[index + word.length - 1] + 1])
    .sort((a, b) => a[0] - b[0]);
}

/** A name without what people type differently: case, accents, apostrophes and spacing. */
export const loosely = (name) =>
  name
    .normalize("NFD")
    .toLowerCase()
    .replace(/[\p{M}'’ʼ‘`´]/gu, "")
    .replace(/\s+/g, " ")
    .trim();
