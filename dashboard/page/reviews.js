// A whole review, and the excerpt or quote that opens to it.

import { correctedMark, correctionMenu, readingWords, samePlace } from "./corrections.js";
import { h } from "./dom.js";
import { plural, whole } from "./format.js";
import { blockquote, markedText, quoteBlock, reviewFacts, wholeReviewLink } from "./quotes.js";
import { hitsIn } from "./search.js";
import { columnName } from "./slices.js";
import { openDialog } from "./state.js";

const EXCERPT_LENGTH = 200;
const BEFORE_A_HIT = 70;
const LONGEST_SHIFT = 20; // to end on a whole word

const shownOpinions = (review) => review.opinions.filter((opinion) => opinion.polarity && !opinion.hidden);

function opinionLine(view, review, opinion, onCorrected) {
  const spans = [...(opinion.target ? [opinion.target] : []), ...opinion.cues].sort((a, b) => a[0] - b[0]);
  const [first, last] = spans.length
    ? [spans[0][0], Math.max(...spans.map(([, end]) => end))]
    : [opinion.start, opinion.end];
  return h(
    "li",
    h(`span.verdict.${opinion.polarity ?? "neutral"}`, readingWords(view, opinion), opinion.hidden && " (hidden)"),
    h("span.words", markedText(review.text, [opinion], null, first, last)),
    view.source.live && correctionMenu(view, review.id, opinion, onCorrected),
    opinion.corrected && correctedMark(view, review.id, opinion, onCorrected),
  );
}

function wholeReview(view, review, onCorrected, ...controls) {
  const cells = Object.entries(review.cells).map(([column, values]) => `${columnName(column)}: ${values.join(", ")}`);
  return h(
    "figure.quote.whole.neutral",
    blockquote(review, markedText(review.text, shownOpinions(review), view.scope.q)),
    h("figcaption", reviewFacts(view, review.id, review), controls),
    h("p.note", [`id: ${review.id}`, ...cells].join(" · ")),
    h(
      "ul.opinions",
      review.opinions.map((opinion) => opinionLine(view, review, opinion, onCorrected)),
    ),
  );
}

/** The words round the first hit of the search, or else the opening. */
function excerptBlock(view, review, ...controls) {
  const characters = Array.from(review.text);
  const atSpace = (place) => place + Math.max(0, characters.slice(place, place + LONGEST_SHIFT).indexOf(" "));
  const hit = hitsIn(review.text, view.scope.q)[0]?.[0] ?? 0;
  const start = hit > BEFORE_A_HIT ? atSpace(hit - BEFORE_A_HIT) : 0;
  const end = atSpace(start + EXCERPT_LENGTH);
  const corrected = review.opinions.some((opinion) => opinion.corrected);
  const marked = markedText(review.text, shownOpinions(review), view.scope.q, start, end);
  return h(
    "figure.quote.neutral",
    blockquote(review, start > 0 && "… ", marked, end < characters.length && "\u00a0…"),
    h("figcaption", reviewFacts(view, review.id, review), corrected && h("span.corrected", "corrected"), controls),
  );
}

/**
 * An entry of the drawer, which stays in its place when corrected so that the correction can be undone.
 * `brief(review, toggle, onCorrected)` draws it closed; `review` is null until it has been fetched.
 */
function openable(view, id, review, brief, open = false) {
  const entry = h("div.entry");
  function show() {
    const toggle = h(
      "button.link.screen.toggle",
      { "aria-expanded": String(open), onclick },
      open ? "Less" : "Whole review",
    );
    const focused = entry.contains(document.activeElement);
    entry.replaceChildren(open ? wholeReview(view, review, onCorrected, toggle) : brief(review, toggle, onCorrected));
    if (focused) toggle.focus({ preventScroll: true });
  }
  async function onclick() {
    try {
      review ??= await view.ask("review", { id });
      open = !open;
      show();
    } catch (error) {
      entry.append(h("p.note", { role: "alert" }, `Not opened: ${error.message}.`));
    }
  }
  async function onCorrected() {
    review = await view.ask("review", { id });
    show();
    entry.dispatchEvent(new Event("corrected", { bubbles: true }));
  }
  show();
  return entry;
}

export function quoteEntry(view, quote) {
  return openable(view, quote.review, null, (review, toggle, onCorrected) => {
    const quoted = { ...quote.opinion, aspect: quote.aspect, polarity: quote.polarity };
    const opinion = review?.opinions.find((each) => samePlace(each, quoted));
    const now =
      opinion && (opinion.corrected || quote.corrected)
        ? { polarity: opinion.polarity ?? "neutral", corrected: false }
        : {};
    const block = quoteBlock(
      view,
      { ...quote, ...now },
      toggle,
      view.source.live &&
        correctionMenu(view, quote.review, opinion ?? { ...quoted, corrected: quote.corrected }, onCorrected),
    );
    if (opinion?.corrected) {
      const others = `The review has ${plural(quote.opinions - 1, "other opinion")} of this aspect, and the majority counts.`;
      block.append(
        correctedMark(view, quote.review, opinion, onCorrected),
        quote.opinions > 1 ? h("p.note", others) : "",
      );
    }
    return block;
  });
}

export const reviewEntry = (view, review, open) =>
  openable(view, review.id, review, (latest, toggle) => excerptBlock(view, latest, toggle), open);

/** The newest reviews that a search finds, before any number about them. */
export function matchesPanel(view) {
  if (!view.matches?.count) return null;
  const { reviews, count, held } = view.matches;
  const missing = held < count && ` The report holds the text of ${whole(held)} of them.`;
  const onclick = () => openDialog("reviews", view.scope);
  return h(
    "section.strip",
    h(
      "header",
      h("h2", "Newest matches", h("span.note", "The numbers below count all that the matching reviews say.", missing)),
      h("button.link.screen", { onclick }, `Read ${plural(count, "review")}`),
    ),
    h(
      "ul",
      reviews.map((review) => h("li.match", excerptBlock(view, review, wholeReviewLink(review.id)))),
    ),
  );
}
