// Quotes, the drawer that lists those behind a number, and the correction of a polarity.

import { byId, closeButton, h, options } from "./dom.js";
import { dayName, periodName } from "./format.js";

const POLARITIES = ["negative", "neutral", "positive"];
const QUOTES_A_PAGE = 20;
const LONGEST_QUOTE = 280;

/** Offsets count code points, and JavaScript's strings do not. */
const slicer = (text) => {
  const characters = Array.from(text);
  return (start, end) => characters.slice(start, end).join("");
};

function markedText({ text, start: offset, target, cues }) {
  const slice = slicer(text);
  // A cue may hold its target, as in "can't praise the staff enough", so the text is cut at every edge.
  const edges = [...new Set([0, ...(target ?? []), ...cues.flatMap(([start, end]) => [start, end])])];
  edges.sort((a, b) => a - b);
  const done = edges.at(-1);
  const parts = edges.slice(1).map((end, at) => {
    const holds = (span) => span && span[0] <= edges[at] && end <= span[1];
    const words = holds(target) ? h("b", slice(edges[at], end)) : slice(edges[at], end);
    const cue = cues.find(holds);
    return cue ? h(cue[2] ? "mark.negated" : "mark", { title: cue[2] && "negated" }, words) : words;
  });
  const cut = Array.from(text).length === LONGEST_QUOTE;
  return [cut && offset > 0 && "… ", parts, slice(done), cut && !/[.!?]$/.test(text) && " …"];
}

export function quoteBlock(view, quote, extra = null) {
  const facts = [quote.item, quote.time && dayName(quote.time), quote.rating && `${Number(quote.rating.toFixed(1))}★`];
  return h(
    `figure.quote.${quote.polarity}`,
    h("blockquote", { lang: view.profile.lang, dir: "auto" }, markedText(quote)),
    h("figcaption", h("span", { title: `Review ${quote.review}` }, facts.filter(Boolean).join(" · ")), extra),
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

function corrector(view, quote) {
  const outcome = h("span", { role: "status" });
  const [start, end] = quote.target ?? [0, Array.from(quote.text).length];
  async function correct({ target: { value: polarity } }) {
    // The same id each time, so that a second thought replaces the first.
    const id = `${quote.review.slice(0, 900)}@${quote.start + start}`;
    const targets = [{ start, end, polarity, implicit: !quote.target }];
    try {
      await view.source.label({ id, text: quote.text, lang: view.profile.lang, targets });
      outcome.textContent = "Saved as a label for the next retrain";
    } catch (error) {
      outcome.textContent = `Not saved: ${error.message}`;
    }
  }
  const choices = options(
    POLARITIES.map((each) => [each, each]),
    quote.polarity,
  );
  return h(
    "span.correct",
    outcome,
    h("select", { "aria-label": "Correct the polarity", title: "Correct the polarity", onchange: correct }, choices),
  );
}

/** `question` has an aspect, and may have a polarity or override the reader's item and period. */
export function showQuotes(view, question) {
  const asked = { ...view.scope, ...question };
  const drawer = byId("drawer");
  const list = h("div.quotes");
  const foot = h("div.foot");

  async function more(before) {
    foot.replaceChildren(h("p.note", "Looking…"));
    try {
      const { quotes, next } = await view.ask("quotes", { ...asked, limit: QUOTES_A_PAGE, before });
      list.append(...quotes.map((quote) => quoteBlock(view, quote, view.source.live && corrector(view, quote))));
      if (next && !quotes.length && list.isConnected && drawer.open) return more(next);
      foot.replaceChildren(
        next ? h("button", { onclick: () => more(next) }, "More") : h("p.note", lastWords(view, list)),
      );
    } catch (error) {
      foot.replaceChildren(h("p.note", `No quotes: ${error.message}.`));
    }
  }

  const tab = (polarity) =>
    h(
      "button",
      { "aria-pressed": String(polarity === asked.polarity), onclick: () => showQuotes(view, { ...asked, polarity }) },
      polarity ?? "all",
    );
  drawer.replaceChildren(
    h(
      "header",
      h("h2", { id: "drawer-title" }, view.names.get(asked.aspect)),
      closeButton(drawer),
      h("p.note", `${(asked.item ?? "All items") || "Reviews with no item"} · ${periodName(asked)} · newest first`),
      h("div.tabs", [undefined, ...POLARITIES].map(tab)),
    ),
    list,
    foot,
  );
  if (!drawer.open) drawer.showModal();
  drawer.querySelector("[aria-pressed=true]").focus();
  more();
}

function lastWords(view, list) {
  const found = list.children.length ? "That is all." : "No quotes.";
  return view.profile.sampled
    ? `${found} This report holds a sample of the quotes; its numbers count every review.`
    : found;
}

/** A number that opens the quotes behind it. */
export function figure(view, question, selector, label, ...content) {
  const onclick = (event) => {
    event.stopPropagation();
    showQuotes(view, question);
  };
  return h(`button.figure${selector}`, { title: label, "aria-label": `${label}. Show quotes`, onclick }, content);
}
