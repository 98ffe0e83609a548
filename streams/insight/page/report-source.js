// The same tables as the JSON endpoints give, from the data inside a report.

import { NO_COUNTS, totalOf, within } from "./statistics.js";

export async function reportSource(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const report = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const languages = report.languages.map(({ profile }) => profile.lang);
  const byTime = (a, b) => ((a.time ?? "") < (b.time ?? "")) - ((a.time ?? "") > (b.time ?? ""));
  for (const { quotes } of report.languages) quotes.sort(byTime);
  const tables = {
    aspects: ({ profile, items_left_out, quotes, mentions }) => ({
      ...profile,
      languages,
      items_left_out,
      sampled: quotes.length < mentions,
    }),
    words: ({ profile }, { aspect }) => profile.words[aspect] ?? { nouns: [], adjectives: [] },
    months: ({ months, items }, { item }) => (item ? (items.find(([name]) => name === item)?.[1] ?? []) : months),
    items: ({ items }, question) =>
      items
        .map(([item, months]) => {
          const total = totalOf(months, question);
          return { item, reviews: total.reviews, ...(total.aspects[question.aspect] ?? NO_COUNTS) };
        })
        .filter((row) => row.reviews)
        .sort((a, b) => b.reviews - a.reviews || (a.item < b.item ? -1 : 1)),
    quotes: ({ quotes }, question) => {
      const fits = (quote, name) => question[name] == null || (quote[name] ?? "") === question[name];
      const found = quotes.filter(
        (quote) =>
          fits(quote, "aspect") && fits(quote, "polarity") && fits(quote, "item") && within(question, quote.time),
      );
      const [start, end] = [question.before ?? 0, (question.before ?? 0) + question.limit];
      return { quotes: found.slice(start, end), next: end < found.length ? end : null };
    },
    alerts: ({ alerts }) => alerts,
  };
  const ask = async (table, question) =>
    tables[table](report.languages[Math.max(0, languages.indexOf(question.lang))], question);
  return { live: false, title: report.title, unread: report.unread, ask };
}
