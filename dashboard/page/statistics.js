// Every figure on the page is computed here, from counts. docs/page.md gives the methods.

import { monthNumber, monthOf } from "./format.js";

const Z = 1.96;
const PRIOR_MENTIONS = 20;
export const FEWEST_RANKED = 8;
const MOST_POINTS = 60;
const MENTIONS_A_POINT = 15;
const MODEL_TURNOVER = 0.25;
const SUMS = ["reviews", "unhappy", "rated", "stars", "stars_hidden", "stars_unexplained"];

export const NO_COUNTS = Object.freeze({ positive: 0, neutral: 0, negative: 0, stars_lost: 0 });

export const mentionsOf = (counts) => counts.positive + counts.neutral + counts.negative;
export const sumOf = (list, value) => list.reduce((sum, each) => sum + value(each), 0);

/** Undated reviews belong only to the period with neither end. */
export function within({ from, to }, time) {
  const month = time?.slice(0, 7);
  return month ? (!from || from <= month) && (!to || month <= to) : !from && !to;
}

export const emptyTotal = () => ({ ...Object.fromEntries(SUMS.map((name) => [name, 0])), models: {}, aspects: {} });

/** Adds up the month rows of a period. */
export function totalOf(rows, period = {}) {
  const total = emptyTotal();
  for (const row of rows) {
    if (!within(period, row.month)) continue;
    for (const name of SUMS) total[name] += row[name];
    for (const [model, count] of Object.entries(row.models)) total.models[model] = (total.models[model] ?? 0) + count;
    for (const [aspect, counts] of Object.entries(row.aspects)) {
      const sums = (total.aspects[aspect] ??= { ...NO_COUNTS });
      for (const name in sums) sums[name] += counts[name];
    }
  }
  // The order in which fractions were added must not tip a rounding or break a tie.
  const settle = (sums, name) => (sums[name] = Number(sums[name].toFixed(4)));
  for (const name of SUMS) settle(total, name);
  for (const sums of Object.values(total.aspects)) settle(sums, "stars_lost");
  return total;
}

/** The positive share less the negative one, with Bonett and Price's 95% interval. */
export function netOf(counts) {
  const size = mentionsOf(counts) + 2;
  const [up, down] = [(counts.positive + 1) / size, (counts.negative + 1) / size];
  const error = Math.sqrt((up + down - (up - down) ** 2) / size);
  const centre = up - down;
  const value = (counts.positive - counts.negative) / (size - 2);
  return { value, centre, error, low: Math.max(-1, centre - Z * error), high: Math.min(1, centre + Z * error) };
}

/** A share with Wilson's 95% interval. */
function shareOf(hits, size) {
  const centre = (hits + Z ** 2 / 2) / (size + Z ** 2);
  const reach = (Z * Math.sqrt((hits * (size - hits)) / size + Z ** 2 / 4)) / (size + Z ** 2);
  return { value: hits / size, low: centre - reach, high: centre + reach };
}

/** 1 if the first net sentiment is the higher by more than chance, -1 if the second is, else 0. */
export function leadOf(first, second) {
  const gap = first.centre - second.centre;
  return Math.abs(gap) > Z * Math.hypot(first.error, second.error) ? Math.sign(gap) : 0;
}

/**
 * The items whose share of a polarity is a standard error above the usual, surest first. Each starts from imaginary
 * mentions at the usual share and is ranked by the low end of its interval, so a few reviews cannot put it on top.
 */
export function rankItems(rows, polarity) {
  const usual = sumOf(rows, (row) => row[polarity]) / sumOf(rows, mentionsOf);
  const floor = (row) => shareOf(row[polarity] + PRIOR_MENTIONS * usual, mentionsOf(row) + PRIOR_MENTIONS).low;
  const standsOut = (row) =>
    row[polarity] / mentionsOf(row) - usual > Math.sqrt((usual * (1 - usual)) / mentionsOf(row));
  const ranked = rows
    .filter((row) => mentionsOf(row) >= FEWEST_RANKED && standsOut(row))
    .map((row) => ({ ...row, floor: floor(row), share: shareOf(row[polarity], mentionsOf(row)) }))
    .sort((a, b) => b.floor - a.floor);
  return { usual, ranked };
}

/** A count times its share, so that an aspect does not lead both polarities merely by being mentioned most. */
export const weightOf = (counts, polarity) => counts[polarity] ** 2 / mentionsOf(counts);

/** An aspect by month, quarter or year: the finest step that its mentions can fill. `rows` are all dated. */
export function trendOf(dated, aspect) {
  const mentioning = dated.filter((row) => row.aspects[aspect]);
  if (!mentioning.length) return { step: 1, points: [] };
  const numbers = mentioning.map((row) => monthNumber(row.month));
  const [first, last] = [Math.min(...numbers), Math.max(...numbers)];
  const mentions = sumOf(mentioning, (row) => mentionsOf(row.aspects[aspect]));
  const size = (step) => Math.floor(last / step) - Math.floor(first / step) + 1;
  const suits = (step, next) =>
    size(step) <= MOST_POINTS && (mentions / size(step) >= MENTIONS_A_POINT || size(next) < 3);
  const step = suits(1, 3) ? 1 : suits(3, 12) ? 3 : 12;
  let before = null;
  const points = Array.from({ length: size(step) }, (_, place) => {
    const start = (Math.floor(first / step) + place) * step;
    const period = { from: monthOf(start), to: monthOf(start + step - 1) };
    const total = totalOf(dated, period);
    const newModel = total.reviews && before ? incomingModel(before, total) : null;
    if (total.reviews) before = total;
    return { period, counts: total.aspects[aspect] ?? NO_COUNTS, models: Object.keys(total.models).sort(), newModel };
  });
  return { step, points };
}

/** The model that gained most, if enough of the reviews changed hands between two points to move the line. */
function incomingModel(before, after) {
  const gains = Object.entries(after.models)
    .map(([model, count]) => ({ model, gain: count / after.reviews - (before.models[model] ?? 0) / before.reviews }))
    .sort((a, b) => b.gain - a.gain || a.model.localeCompare(b.model));
  return sumOf(gains, ({ gain }) => Math.max(0, gain)) >= MODEL_TURNOVER ? gains[0].model : null;
}

/** Whole numbers that add up to `sum`: each part is rounded down, and the largest remainders get what is left. */
export function apportion(parts, sum) {
  const rounded = parts.map(Math.floor);
  const byRemainder = [...parts.keys()].sort((a, b) => (parts[b] % 1) - (parts[a] % 1));
  for (const place of byRemainder.slice(0, Math.max(0, sum - sumOf(rounded, Number)))) rounded[place] += 1;
  return rounded;
}
