// A review's mentions and quotes, from the facts inside a report.

import { LONGEST_QUOTE, slicer } from "./quotes.js";
import { hitsIn } from "./search.js";
import { OVERALL } from "./state.js";

export const themeIn = (report, id) => report.aspects.themes.find((theme) => theme.id === id);

/** The one that a question asks for, if the review has it. With a theme in the question, it is that theme's. */
export function mentionIn(report, review, { aspect = OVERALL, polarity, theme }) {
  if (!theme)
    return review.mentions.find((each) => each.aspect === aspect && (!polarity || each.polarity === polarity));
  const [, stars_lost] = review.themes.find(([id]) => id === theme);
  return { ...themeIn(report, theme), theme, stars_lost };
}

export function opinionsOf({ held }) {
  return held.opinions.map(([aspect, polarity, confidence, start, end, target, cues, theme]) => ({
    ...{ aspect, polarity, confidence, theme },
    ...{ start, end, target, cues },
  }));
}

/** The opinion that shows a mention best: one of its polarity, near a word of the search, with a target, and sure. */
export function clearestOpinion(review, { aspect, polarity, theme }, q) {
  const hits = hitsIn(review.held.text, q);
  const isHit = ({ start, end }) => hits.some(([at]) => start <= at && at < end);
  const merit = (each) =>
    8 * (each.polarity === polarity) + 4 * isHit(each) + 2 * Boolean(each.target) + each.confidence;
  return opinionsOf(review)
    .filter((opinion) => (theme ? opinion.theme === theme : opinion.aspect === aspect))
    .sort((a, b) => merit(b) - merit(a))[0];
}

export function quoteOf(review, mention, q) {
  const { id, time, text } = review.held;
  const { target, cues, aspect, theme, ...sentence } = clearestOpinion(review, mention, q);
  const focus = (target ?? cues[0])?.[0] ?? sentence.start;
  const start = Math.max(sentence.start, Math.min(focus - LONGEST_QUOTE / 2, sentence.end - LONGEST_QUOTE));
  const shifted = ([first, last, ...rest]) => [first - start, last - start, ...rest];
  return {
    ...{
      review: id,
      item: review.item,
      time,
      rating: review.rating,
      lang: review.lang,
      aspect,
      theme,
      polarity: mention.polarity,
    },
    text: slicer(text)(start, Math.min(sentence.end, start + LONGEST_QUOTE)),
    ...{ start, target: target && shifted(target), cues: cues.map(shifted) },
  };
}
