// /api/themes and /api/concentrations over the rows inside a report, which has no server to ask when a filter changes.
// theme_counts.py, theme_trends.py and concentrations.py give the reasons. A test holds the two to the same answers.

import { monthNumber, monthOf } from "./format.js";
import { sumOf } from "./statistics.js";

const byText = (a, b) => (a < b ? -1 : Number(a > b));
const addOne = (counts, key, amount = 1) => counts.set(key, (counts.get(key) ?? 0) + amount);

/** Both are { reviews, of }. */
function evidenceOfExcess(one, other, { fewest_reviews, fewest_compared, least_ratio }) {
  if (one.reviews < fewest_reviews || other.of < fewest_compared) return 0;
  if (one.reviews * other.of < least_ratio * other.reviews * one.of) return 0;
  const xlogx = (x) => x && x * Math.log(x);
  const likelihood = ({ reviews, of }) => xlogx(reviews) + xlogx(of - reviews) - xlogx(of);
  const together = { reviews: one.reviews + other.reviews, of: one.of + other.of };
  return Number((likelihood(one) + likelihood(other) - likelihood(together)).toFixed(6));
}

function windowsOf(reviews, { windows, enough_reviews }) {
  const [found, between] = [[], (first, end) => sumOf(reviews.slice(first, end), Number)];
  for (const size of windows.filter((each) => each < reviews.length)) {
    const start = reviews.length - size;
    let first = Math.max(0, start - Math.max(size, 12));
    while (first && between(first, start) < Math.max(between(start), enough_reviews)) first -= 1;
    found.push([first, start]);
    if (size >= 12 && between(start) >= enough_reviews) break;
  }
  return found;
}

function findTrend(months, hits, read, windows, line, rules) {
  const between = (...ends) => ({
    reviews: sumOf(hits.slice(...ends), Number),
    of: sumOf(read.slice(...ends), Number),
  });
  let trend = null;
  for (const direction of ["falling", "rising"]) {
    const excess = (...pair) => evidenceOfExcess(...(direction === "rising" ? pair : pair.reverse()), rules);
    let best = line;
    for (const [first, start] of windows) {
      const [recent, earlier] = [between(start), between(first, start)];
      const hasFaded = ([, turn]) =>
        turn > start &&
        excess(between(turn), earlier) < rules.faded &&
        excess(between(start, turn), between(turn)) >= rules.faded;
      if (excess(recent, earlier) <= best || windows.some(hasFaded)) continue;
      best = excess(recent, earlier);
      trend = {
        direction,
        since: months[start],
        months: months.length - start,
        earlier_since: months[first],
        recent,
        earlier,
      };
    }
  }
  return trend;
}

/** `reviews` are those of the view. */
export function countThemes(reviews, { aspect, polarity }, { aspects: { themes, span }, blind_models: blind, rules }) {
  const dated = new Set(
    reviews.map(({ month }) => month).filter((month) => month >= span?.first && month <= span.last),
  );
  const numbers = [...dated].map(monthNumber);
  const first = Math.min(...numbers);
  const months = Array.from({ length: dated.size && Math.max(...numbers) - first + 1 }, (_, at) => monthOf(first + at));
  // The last place is for stray and missing dates.
  const series = () => Array(months.length + 1).fill(0);
  const shown = themes.filter(({ id }) => Object.hasOwn(blind, id));
  const rows = new Map(shown.map((theme) => [theme.id, { ...theme, reviews: 0, stars_lost: 0, by_month: series() }]));
  const byModel = new Map();
  for (const { month, model, themes: own } of reviews) {
    const place = dated.has(month) ? monthNumber(month) - first : months.length;
    if (!byModel.has(model)) byModel.set(model, series());
    byModel.get(model)[place] += 1;
    for (const [id, stars] of own) {
      const row = rows.get(id);
      row.reviews += 1;
      row.stars_lost += stars;
      row.by_month[place] += !blind[id].includes(model);
    }
  }
  const readBy = (models) => series().map((_, place) => sumOf(models, ([, counts]) => counts[place]));
  const totals = readBy([...byModel]).slice(0, -1);
  const found = [...rows.values()].filter((row) => row.reviews);
  for (const row of found) row.by_month.pop();
  const sizes = found.map((row) => sumOf(row.by_month, Number));
  const [windows, tested, all] = [windowsOf(totals, rules), sumOf(sizes, Boolean), sumOf(sizes, Number)];
  found.forEach((row, at) => {
    const read = readBy([...byModel].filter(([model]) => !blind[row.id].includes(model)));
    const line = Math.log(windows.length / rules.trend_risk / ((1 / tested + sizes[at] / all) / 2));
    row.stars_lost = Number(row.stars_lost.toFixed(6));
    row.unread = reviews.length - sumOf(read, Number);
    row.read_by_month = row.unread ? read.slice(0, -1) : null;
    row.trend = sizes[at] ? findTrend(months, row.by_month, read.slice(0, -1), windows, line, rules) : null;
  });
  const asked = found.filter(
    (row) => (aspect ?? row.aspect) === row.aspect && (polarity ?? row.polarity) === row.polarity,
  );
  asked.sort((a, b) => b.reviews - a.reviews || byText(a.id, b.id));
  const growth = ({ trend: { recent, earlier, months } }) =>
    (recent.reviews / (1 + (recent.of * (earlier.reviews + 0.5)) / earlier.of)) ** (1 / months);
  const rising = asked.filter((row) => row.polarity === "negative" && row.trend?.direction === "rising");
  return {
    ...{ reviews: reviews.length, rated: sumOf(reviews, ({ rating }) => Boolean(rating)) },
    ...{ months, reviews_by_month: totals, themes: asked },
    rising: rising.sort((a, b) => growth(b) - growth(a)).map(({ id }) => id),
  };
}

/** `groupings` are pairs of a column, null for the item, and a function that gives a review's values of it. */
export function findConcentrations(reviews, groupings, { aspects: { themes }, blind_models: blind, rules }) {
  const sides = new Map(themes.map(({ id, polarity }) => [id, polarity]));
  const tally = (column, value) => ({ column, value, models: new Map(), hits: new Map(), said: new Map() });
  function count(slice, { model, themes: own }) {
    addOne(slice.models, model);
    for (const [id] of own.filter(([each]) => !blind[each].includes(model))) {
      addOne(slice.hits, id);
      addOne(slice.said, sides.get(id));
    }
  }
  const [everyone, slices] = [tally(), []];
  for (const review of reviews) count(everyone, review);
  for (const [column, valuesOf] of groupings) {
    const byValue = new Map();
    for (const review of reviews) {
      for (const value of valuesOf(review)) {
        if (!byValue.has(value)) byValue.set(value, tally(column, value));
        count(byValue.get(value), review);
      }
    }
    slices.push(...[...byValue.values()].sort((a, b) => byText(a.value, b.value)));
  }
  const read = ({ models }, id) => sumOf([...models], ([model, size]) => (blind[id].includes(model) ? 0 : size));
  const [found, line] = [{}, Math.log((slices.length + 1) / rules.concentration_risk)];
  for (const { column, value, hits, said, ...slice } of slices) {
    for (const [id, inSlice] of hits) {
      const [all, side, inside] = [everyone.hits.get(id), sides.get(id), { reviews: inSlice, of: read(slice, id) }];
      const outside = { reviews: all - inSlice, of: read(everyone, id) - inside.of };
      const evidence = evidenceOfExcess(inside, outside, rules);
      const standsOut = !column || inSlice * everyone.said.get(side) >= rules.least_lift * all * said.get(side);
      if (standsOut && evidence > (found[id]?.evidence ?? line))
        found[id] = { column, value, inside, outside, evidence };
    }
  }
  return found;
}
