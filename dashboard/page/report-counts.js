// The sums of counts.py, over the rows inside a report. A test holds the two to the same answers.

import { NO_COUNTS, emptyTotal, within } from "./statistics.js";

export function countMonths(reviews) {
  const rows = new Map();
  for (const { month, model, rating, unhappy, mentions } of reviews) {
    if (!rows.has(month)) rows.set(month, { month, ...emptyTotal() });
    const row = rows.get(month);
    row.reviews += 1;
    row.unhappy += unhappy;
    row.models[model] = (row.models[model] ?? 0) + 1;
    if (rating) {
      row.rated += 1;
      row.stars += rating;
      if (!mentions.some((mention) => mention.stars_lost)) row.stars_unexplained += 5 - rating;
    }
    for (const { aspect, hidden, polarity, stars_lost } of mentions) {
      if (hidden) {
        row.stars_hidden += stars_lost;
      } else {
        const counts = (row.aspects[aspect] ??= { ...NO_COUNTS });
        counts[polarity] += 1;
        counts.stars_lost += stars_lost;
      }
    }
  }
  return [...rows.values()].reverse();
}

export function countItems(reviews, valuesOf, aspect) {
  const rows = new Map();
  for (const review of reviews) {
    const polarity = review.mentions.find((mention) => mention.aspect === aspect)?.polarity;
    for (const item of valuesOf(review)) {
      if (!rows.has(item)) rows.set(item, { item, reviews: 0, positive: 0, neutral: 0, negative: 0 });
      rows.get(item).reviews += 1;
      if (polarity) rows.get(item)[polarity] += 1;
    }
  }
  return [...rows.values()].sort((a, b) => b.reviews - a.reviews || (a.item < b.item ? -1 : 1));
}

/** `reviews` pass every filter but the language and the period. */
export function countLeftOut(reviews, question, { languages, span }) {
  const left = {
    unsupported: Object.create(null), // a review may call its language "constructor"
    other_languages: {},
    undated: 0,
    without_mentions: 0,
    hidden_mentions: 0,
    stray_dates: 0,
  };
  for (const { month, model, mentions, ...review } of reviews) {
    const isServed = model && languages.includes(review.lang);
    const isRead = isServed && (question.lang ?? review.lang) === review.lang;
    if (!within(question, month)) {
      if (isRead && !month) left.undated += 1;
    } else if (isRead) {
      left.without_mentions += !mentions.length;
      left.hidden_mentions += mentions.filter(({ hidden }) => hidden).length;
      if (month && span) left.stray_dates += month < span.first || span.last < month;
    } else {
      const byLanguage = isServed ? left.other_languages : left.unsupported;
      byLanguage[review.lang] = (byLanguage[review.lang] ?? 0) + 1;
    }
  }
  return left;
}
