// The same answers as the JSON endpoints give, from the facts inside a report.

import { csvFile, save } from "./downloads.js";
import { whole } from "./format.js";
import { LANGUAGE } from "./languages.js";
import { countItems, countLeftOut, countMonths } from "./report-counts.js";
import { mentionRows, reviewRows } from "./report-downloads.js";
import { cellsOf, matching, meantName, unpack, valuesIn } from "./report-facts.js";
import { mentionIn, opinionsOf, quoteOf } from "./report-quotes.js";
import { countThemes, findConcentrations } from "./report-themes.js";
import { OVERALL } from "./state.js";
import { within } from "./statistics.js";

function chosenIn(report, question) {
  const languages = question.lang ? [question.lang] : report.aspects.languages;
  return matching(report, question).filter(
    (each) => each.model && languages.includes(each.lang) && within(question, each.month),
  );
}

const mentioningIn = (report, question) =>
  chosenIn(report, question).filter((review) => mentionIn(report, review, question));

function wholeReviewOf(report, review) {
  const { held, item, rating, lang } = review;
  const cells = Object.fromEntries(cellsOf(report, review).filter(([, values]) => values.length));
  return { id: held.id, time: held.time, text: held.text, item, rating, lang, cells, opinions: opinionsOf(review) };
}

/** `count` is of all, and `held` of those that can be shown. */
function pageOf(endpoint, reviews, { before = 0, limit }, rowOf) {
  const held = reviews.filter((review) => review.held);
  const next = before + limit < held.length ? before + limit : null;
  return { [endpoint]: held.slice(before, before + limit).map(rowOf), next, count: reviews.length, held: held.length };
}

function quotePage(report, question) {
  const reviews = mentioningIn(report, question);
  const rowOf = (review) => quoteOf(review, mentionIn(report, review, question), question.q);
  const newestOf = (some) => pageOf("quotes", some, question, rowOf);
  if (question.by !== LANGUAGE) return newestOf(reviews);
  const sizes = countItems(reviews, valuesIn(report, LANGUAGE)).map((row) => [row.item, row.reviews]);
  const quotes = sizes.flatMap(([lang]) => newestOf(reviews.filter((each) => each.lang === lang)).quotes);
  return { quotes, next: null, count: reviews.length, languages: Object.fromEntries(sizes) };
}

function answersOf(report) {
  const chosen = (question) => chosenIn(report, question);
  return {
    aspects: () => report.aspects,
    words: ({ lang, aspect }) => report.words[lang][aspect],
    alerts: () => report.alerts,
    name: ({ item, by }) => ({ name: meantName(report, item, by) }),
    months: (question) => countMonths(chosen(question)),
    themes: (question) => countThemes(chosen(question), question, report),
    concentrations(question) {
      const reviews = chosen(question);
      const languages = reviews.some(({ lang }) => lang !== reviews[0].lang) ? [LANGUAGE] : [];
      const columns = [...report.cells.keys(), ...languages].sort();
      const groupings = [null, ...columns].map((by) => [by, valuesIn(report, by)]);
      return findConcentrations(reviews, groupings, report);
    },
    items: (question) => countItems(chosen(question), valuesIn(report, question.by), question.aspect ?? OVERALL),
    "left-out": (question) => countLeftOut(matching(report, question), question, report.aspects),
    quotes: (question) => quotePage(report, question),
    reviews: (question) => pageOf("reviews", chosen(question), question, (review) => wholeReviewOf(report, review)),
    review({ id }) {
      const review = report.reviews.find(({ held }) => held?.id === id);
      if (!review) throw new Error("this report has no such review");
      return wholeReviewOf(report, review);
    },
  };
}

export async function reportSource(packed) {
  const report = await unpack(packed);
  const [answers, counted] = [answersOf(report), chosenIn(report, {}).length];
  function download(endpoint, question, nameParts) {
    const rows =
      endpoint === "quotes"
        ? mentionRows(report, mentioningIn(report, question), question)
        : reviewRows(report, chosenIn(report, question));
    save(csvFile(rows), nameParts);
  }
  return {
    live: false,
    title: report.title,
    rows: report.rows && { ...report.rows, replaced: report.rows.valid - report.reviews.length },
    partialText:
      report.textsHeld < counted &&
      `To stay small, this report holds the text of ${whole(report.textsHeld)} of its ${whole(counted)} reviews, drawn at random. Its numbers and searches count every review.`,
    ask: async (endpoint, question = {}) => answers[endpoint](question),
    download,
  };
}
