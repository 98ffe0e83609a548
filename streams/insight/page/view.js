// Gathers all that the page shows for the reader's choices.

import { OVERALL } from "./state.js";
import { mentionsOf, netOf, totalOf, weightOf, within } from "./statistics.js";

const WORD_QUOTES = 100;

export async function loadView(source, state) {
  const profile = await source.ask("aspects", { lang: state.lang });
  const ask = (table, question) => source.ask(table, { lang: profile.lang, ...question });
  const period = { from: state.from, to: state.to };
  const scope = { item: state.item, ...period };
  const [allMonths, alerts] = await Promise.all([ask("months"), ask("alerts")]);
  const months = (state.item ? await ask("months", { item: state.item }) : allMonths).filter((row) =>
    within(period, row.month),
  );
  const total = totalOf(months);

  const names = new Map([[OVERALL, "overall"], ...profile.aspects.map(({ id, name }) => [id, name])]);
  const aspects = Object.entries(total.aspects)
    .map(([id, counts]) => ({
      id,
      name: names.get(id) ?? id,
      ...counts,
      mentions: mentionsOf(counts),
      net: netOf(counts),
    }))
    .sort(
      (a, b) =>
        (a.id === OVERALL) - (b.id === OVERALL) ||
        weightOf(b, "negative") - weightOf(a, "negative") ||
        b.mentions - a.mentions,
    );
  const aspect = aspects.find(({ id }) => id === state.aspect) ?? aspects[0];
  const view = { source, ask, state, profile, period, scope, allMonths, months, total, names, aspects, aspect, alerts };
  if (!aspect) return { ...view, items: await ask("items", period) };

  const quotes = async (polarity) =>
    (await ask("quotes", { ...scope, aspect: aspect.id, polarity, limit: WORD_QUOTES })).quotes;
  const [items, words, negative, positive] = await Promise.all([
    ask("items", { aspect: aspect.id, ...period }),
    ask("words", { aspect: aspect.id }),
    quotes("negative"),
    quotes("positive"),
  ]);
  const left = state.left ?? state.item ?? items[0]?.item;
  const right = state.right ?? items.find(({ item }) => item !== left)?.item;
  const side = async (item) => ({ item, total: totalOf(await ask("months", { item }), period) });
  const pair = left && right ? await Promise.all([side(left), side(right)]) : null;
  return { ...view, items, words, quotes: { negative, positive }, pair };
}
