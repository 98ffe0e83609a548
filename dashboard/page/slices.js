// Items, languages and the values of a column of `meta` slice the reviews in the same way.

import { periodName } from "./format.js";
import { LANGUAGE, isMultilingual, languageName } from "./languages.js";

export const NO_VALUE = "(not given)";

export const columnName = (column) => (column === LANGUAGE ? "language" : column.replaceAll("_", " "));

export const valueName = (column, value) => (column === LANGUAGE ? languageName(value) : value);

/** Those that reviews can be ranked and compared by. */
export const groupingColumns = (overview) => [
  ...(isMultilingual(overview) ? [LANGUAGE] : []),
  ...overview.columns.map(({ name }) => name),
];

/** A condition is "COLUMN:VALUE", and either may hold a colon of its own. */
function splitCondition(condition, { columns }) {
  const known = columns.map(({ name }) => name).filter((name) => condition.startsWith(`${name}:`));
  const column = known.sort((a, b) => b.length - a.length)[0] ?? condition.split(":")[0];
  return { column, value: condition.slice(column.length + 1) };
}

/** The values that `where` allows, by column. */
export function conditionsOf(where, overview) {
  const values = new Map();
  for (const { column, value } of (where ?? []).map((condition) => splitCondition(condition, overview))) {
    values.set(column, [...(values.get(column) ?? []), value]);
  }
  return values;
}

export const conditionWords = ([column, values]) =>
  `${columnName(column)}: ${values.map((value) => valueName(column, value) || NO_VALUE).join(" or ")}`;

export function filterWords({ lang, item, where, q, ...period }, overview) {
  return [
    lang && `in ${languageName(lang)}`,
    item === "" ? "reviews with no item" : item,
    ...[...conditionsOf(where, overview)].map(conditionWords),
    q && `“${q}”`,
    periodName(period),
  ].filter(Boolean);
}

/** The groups of a column, or with none the items. `only` gives the changes to `scope` that choose some of them. */
export function groupingBy(column, scope, overview) {
  if (!column) {
    const only = (item) => ({ item });
    return { one: "item", chosen: scope.item ? [scope.item] : [], only };
  }
  if (column === LANGUAGE) {
    const only = (lang) => ({ lang });
    return { column, one: columnName(column), chosen: scope.lang ? [scope.lang] : [], only };
  }
  const others = scope.where.filter((condition) => splitCondition(condition, overview).column !== column);
  const only = (...values) => ({ where: [...others, ...values.map((value) => `${column}:${value}`)] });
  const chosen = conditionsOf(scope.where, overview).get(column) ?? [];
  return { column, one: columnName(column), chosen, only };
}
