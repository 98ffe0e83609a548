// Numbers, months and lists as people read them.

const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const NUMBERS = new Intl.NumberFormat("en");

export const whole = (number) => NUMBERS.format(Math.round(number));
export const percent = (share) => `${Math.round(100 * share)}%`;
export function smallPercent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return share > 0 && share < 0.0995 ? `${(100 * share).toFixed(1)}%` : percent(share);
}
export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Net sentiment, from −100 to +100. */
export function signed(net) {
  const points = Math.round(100 * net);
  return points > 0 ? `+${points}` : points < 0 ? `−${-points}` : "0";
}

/** A share as a CSS length. */
export const along = (share) => `${(100 * share).toFixed(2)}%`;

/** Months since the year 0, and back to "2026-05". */
export const monthNumber = (month) => 12 * month.slice(0, 4) + (month.slice(5, 7) - 1);
export const monthOf = (number) => `${Math.floor(number / 12)}-${String((number % 12) + 1).padStart(2, "0")}`;

export const monthName = (month) => `${MONTH_NAMES[month.slice(5, 7) - 1]} ${month.slice(0, 4)}`;
export const dayName = (time) => `${Number(time.slice(8, 10))} ${monthName(time)}`;

export function periodName({ from, to }) {
  if (!from && !to) return "all time";
  if (!from || !to) return from ? `since ${monthName(from)}` : `until ${monthName(to)}`;
  if (from === to) return monthName(from);
  if (from.endsWith("-01") && to === `${from.slice(0, 4)}-12`) return from.slice(0, 4);
  return `${monthName(from)} to ${monthName(to)}`;
}

/** [a, b, c] as "a, b and c", for elements too. */
export function listed(parts) {
  return parts.map((part, place) => [place === 0 ? "" : place === parts.length - 1 ? " and " : ", ", part]);
}
