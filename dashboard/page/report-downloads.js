// A report's quotes or reviews as rows for a CSV file. Where it lacks a review's text, the row says so.

import { slicer } from "./quotes.js";
import { cellsOf } from "./report-facts.js";
import { clearestOpinion, mentionIn, themeIn } from "./report-quotes.js";
import { OVERALL } from "./state.js";
import { namesOf } from "./view.js";

const NOT_HELD = "(not in this report)";
const REVIEW_COLUMNS = "id item time month rating lang model".split(" ");
const MENTION_COLUMNS = "aspect_id aspect polarity stars_lost sentence overall theme_id theme".split(" ");

function rowsWith(report, reviews, ownColumns, ownCells) {
  const row = (review) => [
    ...[review.held?.id, review.item, review.held?.time, review.month, review.rating, review.lang, review.model],
    ...ownCells(review),
    ...cellsOf(report, review).map(([, values]) => values.join(", ")),
  ];
  const metaColumns = [...report.cells.keys()].map((each) => `meta.${each}`);
  return [[...REVIEW_COLUMNS, ...ownColumns, ...metaColumns], ...reviews.map(row)];
}

export const reviewRows = (report, reviews) =>
  rowsWith(report, reviews, ["text"], ({ held }) => [held?.text ?? NOT_HELD]);

export function mentionRows(report, reviews, question) {
  const names = namesOf(report.aspects);
  return rowsWith(report, reviews, MENTION_COLUMNS, (review) => {
    const mention = mentionIn(report, review, question);
    const opinion = review.held && clearestOpinion(review, mention, question.q);
    const sentence = opinion && slicer(review.held.text)(opinion.start, opinion.end);
    const [aspect, theme] = [opinion?.aspect ?? mention.aspect, mention.theme ?? opinion?.theme];
    return [
      ...[aspect, names.get(aspect), mention.polarity, mention.stars_lost, sentence ?? NOT_HELD],
      ...[aspect === OVERALL, theme, themeIn(report, theme)?.name],
    ];
  });
}
