// The same answers as the JSON endpoints give, from the facts inside a report.

import { csvFile, save } from "./downloads.js";
import { whole } from "./format.js";
import { LANGUAGE } from "./languages.js";
import { LONGEST_QUOTE, slicer } from "./quotes.js";
import { countItems, countLeftOut, countMonths } from "./report-counts.js";
import { matching, meantName, unpack, valuesIn } from "./report-facts.js";
import { countThemes, findConcentrations } from "./report-themes.js";
import { hitsIn } from "./search.js";
import { OVERALL } from "./state.js";
import { within } from "./statistics.js";
import { namesOf } from "./view.js";

const NOT_HELD = "(not in this report)";
const MENTION_COLUMNS = "aspect_id aspect polarity stars_lost sentence overall theme_id theme".split(" ");

function opinionsOf({ held }) {
  return held.opinions.map(([aspect, polarity, confidence, start, end, target, cues, theme]) => ({
    ...{ aspect, polarity, confidence, theme },
    ...{ start, end, target, cues },
  }));
}

/** The opinion that shows a mention best: one of its polarity, near a word of the search, with a target, and sure. */
function clearestOpinion(review, { aspect, polarity, theme }, q) {
  const hits = hitsIn(review.held.text, q);
  const isHit = ({ start, end }) => hits.some(([at]) => start <= at && at < end);
  const merit = (each) =>
    8 * (each.polarity === polarity) + 4 * isHit(each) + 2 * Boolean(each.target) + each.confidence;
  return opinionsOf(review)
    .filter((opinion) => (theme ? opinion.theme === theme : opinion.aspect === aspect))
    .sort((a, b) => merit(b) - merit(a))[0];
}

function quoteOf(review, mention, q) {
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

export async function reportSource(packed) {
  const report = await unpack(packed);
  const columns = [...report.cells.keys()];
  const cellsOf = (review) => columns.map((column) => [column, valuesIn(report, column)(review)]);
  const themeOf = (id) => report.aspects.themes.find((theme) => theme.id === id);

  /** With a theme in the question, it is that theme's. */
  function mentionIn(review, { aspect = OVERALL, polarity, theme }) {
    if (!theme)
      return review.mentions.find((each) => each.aspect === aspect && (!polarity || each.polarity === polarity));
    const [, stars_lost] = review.themes.find(([id]) => id === theme);
    return { ...themeOf(theme), theme, stars_lost };
  }

  function chosen(question) {
    const languages = question.lang ? [question.lang] : report.aspects.languages;
    return matching(report, question).filter(
      (each) => each.model && languages.includes(each.lang) && within(question, each.month),
    );
  }
  const mentioning = (question) => chosen(question).filter((review) => mentionIn(review, question));

  function wholeReview(review) {
    const { held, item, rating, lang } = review;
    const cells = Object.fromEntries(cellsOf(review).filter(([, values]) => values.length));
    return { id: held.id, time: held.time, text: held.text, item, rating, lang, cells, opinions: opinionsOf(review) };
  }

  /** `count` is of all, and `held` of those that can be shown. */
  function page(endpoint, reviews, { before = 0, limit }, rowOf) {
    const held = reviews.filter((review) => review.held);
    const next = before + limit < held.length ? before + limit : null;
    return {
      [endpoint]: held.slice(before, before + limit).map(rowOf),
      next,
      count: reviews.length,
      held: held.length,
    };
  }

  function quotePage(question, reviews) {
    const rowOf = (review) => quoteOf(review, mentionIn(review, question), question.q);
    if (question.by !== LANGUAGE) return page("quotes", reviews, question, rowOf);
    const sizes = countItems(reviews, valuesIn(report, LANGUAGE)).map((row) => [row.item, row.reviews]);
    const newestIn = ([lang]) =>
      quotePage(
        { ...question, by: null },
        reviews.filter((each) => each.lang === lang),
      ).quotes;
    return { quotes: sizes.flatMap(newestIn), next: null, count: reviews.length, languages: Object.fromEntries(sizes) };
  }

  const answers = {
    aspects: () => report.aspects,
    words: ({ lang, aspect }) => report.words[lang][aspect],
    alerts: () => report.alerts,
    name: ({ item, by }) => ({ name: meantName(report, item, by) }),
    months: (question) => countMonths(chosen(question)),
    themes: (question) => countThemes(chosen(question), question, report),
    concentrations(question) {
      const reviews = chosen(question);
      const languages = reviews.some(({ lang }) => lang !== reviews[0].lang) ? [LANGUAGE] : [];
      const groupings = [null, ...[...columns, ...languages].sort()].map((by) => [by, valuesIn(report, by)]);
      return findConcentrations(reviews, groupings, report);
    },
    items: (question) => countItems(chosen(question), valuesIn(report, question.by), question.aspect ?? OVERALL),
    "left-out": (question) => countLeftOut(matching(report, question), question, report.aspects),
    quotes: (question) => quotePage(question, mentioning(question)),
    reviews: (question) => page("reviews", chosen(question), question, wholeReview),
    review({ id }) {
      const review = report.reviews.find(({ held }) => held?.id === id);
      if (!review) throw new Error("this report has no such review");
      return wholeReview(review);
    },
  };

  /** A row for each that is counted. Where the report lacks the text, the row says so. */
  function download(endpoint, question, nameParts) {
    const names = namesOf(report.aspects);
    function mentionCells(review) {
      const mention = mentionIn(review, question);
      const opinion = review.held && clearestOpinion(review, mention, question.q);
      const sentence = opinion && slicer(review.held.text)(opinion.start, opinion.end);
      const [aspect, theme] = [opinion?.aspect ?? mention.aspect, mention.theme ?? opinion?.theme];
      return [
        ...[aspect, names.get(aspect), mention.polarity, mention.stars_lost, sentence ?? NOT_HELD],
        ...[aspect === OVERALL, theme, themeOf(theme)?.name],
      ];
    }
    const [reviews, header, ownCells] =
      endpoint === "quotes"
        ? [mentioning(question), MENTION_COLUMNS, mentionCells]
        : [chosen(question), ["text"], ({ held }) => [held?.text ?? NOT_HELD]];
    const row = (review) => [
      ...[review.held?.id, review.item, review.held?.time, review.month, review.rating, review.lang, review.model],
      ...ownCells(review),
      ...cellsOf(review).map(([, values]) => values.join(", ")),
    ];
    const headings = [
      "id",
      "item",
      "time",
      "month",
      "rating",
      "lang",
      "model",
      ...header,
      ...columns.map((each) => `meta.${each}`),
    ];
    const sample = question.q && isPartial && `searched ${report.textsHeld} of ${report.reviews.length}`;
    save(csvFile([headings, ...reviews.map(row)]), [sample || "", ...nameParts]);
  }

  const isPartial = report.textsHeld < report.reviews.length;
  const share = `${whole(report.textsHeld)} of its ${whole(report.reviews.length)} reviews, drawn at random`;
  return {
    live: false,
    title: report.title,
    rows: report.rows && { ...report.rows, replaced: report.rows.valid - report.reviews.length },
    partialText:
      isPartial &&
      `To stay small, this report holds the text of ${share}. Its numbers count every review, except in a search.`,
    partialSearch:
      isPartial &&
      `This search is partial: the report holds the text of only ${share}. The real counts may be far higher.`,
    ask: async (endpoint, question = {}) => answers[endpoint](question),
    download,
  };
}
