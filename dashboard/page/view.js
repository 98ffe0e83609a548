// Gathers all that the page shows for the reader's choices.

import { LANGUAGE, fromEachLanguage, languageName, languagesOf } from "./languages.js";
import { loosely } from "./search.js";
import { filterWords, groupingBy, groupingColumns } from "./slices.js";
import { OTHER, OVERALL, isNamed } from "./state.js";
import { mentionsOf, netOf, totalOf, weightOf } from "./statistics.js";

const WORD_QUOTES = 100;
const MATCHES_SHOWN = 3;

export async function loadView(source, state) {
  const { ask } = source;
  const overview = await ask("aspects");
  /** An item or a value as the reviews spell it, whatever the reader's case, accents and apostrophes. */
  async function spelt(item, by) {
    const named =
      by === LANGUAGE && languagesOf(overview).find((lang) => loosely(languageName(lang)) === loosely(item ?? ""));
    return named || (item && ((await ask("name", { item, by })).name ?? item));
  }
  const period = { from: state.from, to: state.to };
  // Where there is only one language, an address may name it and still mean everything.
  const lang = overview.languages.length > 1 ? state.lang : undefined;
  const q = state.q?.trim() || undefined;
  const scope = { lang, item: await spelt(state.item), ...period, where: state.where, q };
  const filtered = Object.values(scope).flat().some(Boolean);
  const everything = ask("months");
  const [allMonths, months, leftOut, alerts, themes, concentrations, matches] = await Promise.all([
    everything,
    filtered ? ask("months", scope) : everything,
    ask("left-out", scope),
    ask("alerts"),
    ask("themes", scope),
    ask("concentrations", scope),
    scope.q && ask("reviews", { ...scope, limit: MATCHES_SHOWN }),
  ]);
  const total = totalOf(months);
  const aspects = aspectsOf(total, overview);
  const aspect = aspects.find(({ id }) => id === state.aspect) ?? aspects[0];
  const items = await ask("items", { ...scope, item: null, aspect: aspect?.id });
  const view = {
    ...{ source, ask, state, overview, period, scope, filtered, allMonths, months, total, leftOut, alerts, matches },
    ...{ aspects, aspect, items, names: namesOf(overview), themes, concentrations },
    themeNames: new Map([...overview.themes, ...overview.merged_themes].map(({ id, name }) => [id, name])),
    filterWords: (filter) => filterWords(filter, overview),
  };
  if (!aspect) return view;

  const columns = groupingColumns(overview);
  const column = columns.includes(state.by) ? state.by : items.length < 2 ? columns[0] : undefined;
  const wordsLang = lang ?? languagesOf(overview).find((each) => each === state.words) ?? languagesOf(overview)[0];
  const grouping = groupingBy(column, scope, overview);
  const quotes = async (polarity) =>
    (await ask("quotes", fromEachLanguage(view, { ...scope, aspect: aspect.id, polarity }, WORD_QUOTES))).quotes;
  const [groups, ungrouped, words, negative, positive] = await Promise.all([
    column ? ask("items", { ...scope, ...grouping.only(), aspect: aspect.id, by: column }) : items,
    column && column !== LANGUAGE ? ask("months", { ...scope, ...grouping.only("") }) : [],
    ask("words", { lang: wordsLang, aspect: aspect.id }),
    quotes("negative"),
    quotes("positive"),
  ]);
  const others = [...grouping.chosen.filter(Boolean), ...groups.map(({ item }) => item)];
  const left = (await spelt(state.left, column)) ?? others[0];
  const right = (await spelt(state.right, column)) ?? others.find((name) => name !== left);
  const side = async (name) => ({ name, total: totalOf(await ask("months", { ...scope, ...grouping.only(name) })) });
  const pair = left && right ? await Promise.all([side(left), side(right)]) : null;
  return {
    ...view,
    grouping,
    groups,
    ungrouped: totalOf(ungrouped).reviews,
    words: { ...words, lang: wordsLang },
    quotes: { negative, positive },
    pair,
  };
}

export function namesOf({ aspects, merged }) {
  return new Map([
    [OVERALL, "overall"],
    [OTHER, "other"],
    ...[...aspects, ...merged].map(({ id, name }) => [id, name]),
  ]);
}

/** In the headline's order. */
function aspectsOf(total, overview) {
  const names = namesOf(overview);
  return Object.entries(total.aspects)
    .map(([id, counts]) => ({ id, name: names.get(id), ...counts, mentions: mentionsOf(counts), net: netOf(counts) }))
    .sort(
      (a, b) =>
        isNamed(b.id) - isNamed(a.id) ||
        (a.id === OVERALL) - (b.id === OVERALL) ||
        weightOf(b, "negative") - weightOf(a, "negative") ||
        b.mentions - a.mentions ||
        a.name.localeCompare(b.name),
    );
}
