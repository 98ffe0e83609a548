// The language, item and period that the whole page is about.

import { h, options } from "./dom.js";
import { monthNumber, monthOf, periodName } from "./format.js";
import { choose } from "./state.js";
import { withoutStrays } from "./statistics.js";

/** Suggests the names in the page's one datalist. */
export function itemInput(label, choice, value, placeholder) {
  const onchange = ({ target }) => choose({ [choice]: target.value });
  // Emptying the box with its own button fires no change.
  const oninput = (event) => choice === "item" && !event.target.value && onchange(event);
  return h("input", { type: "search", list: "item-names", "aria-label": label, placeholder, value, onchange, oninput });
}

function periodSelect({ allMonths, period }) {
  const months = allMonths
    .map((row) => row.month)
    .filter(Boolean)
    .reverse();
  if (!months.length) return null;
  const choice = (from, to, label) => [`${from ?? ""}/${to ?? ""}`, label ?? periodName({ from, to })];
  const newest = monthNumber(withoutStrays(allMonths).at(-1).month);
  const latest = (size) => choice(monthOf(newest - size + 1), null, `Latest ${size} months`);
  const groups = {
    Period: [choice(null, null, "All time"), latest(3), latest(12)],
    Years: [...new Set(months.map((month) => month.slice(0, 4)))].map((year) => choice(`${year}-01`, `${year}-12`)),
    Months: months.map((month) => choice(month, month)),
  };
  const chosen = choice(period.from, period.to);
  if (
    !Object.values(groups)
      .flat()
      .some(([value]) => value === chosen[0])
  )
    groups.Period.push(chosen);
  const onchange = ({ target }) => {
    const [from, to] = target.value.split("/");
    choose({ from, to });
  };
  const grouped = Object.entries(groups).map(([label, choices]) =>
    h("optgroup", { label }, options(choices, chosen[0])),
  );
  return h("select", { "aria-label": "Period", onchange }, grouped);
}

export function filtersPanel(view) {
  const { languages, lang } = view.profile;
  const onchange = ({ target }) => choose({ lang: target.value, aspect: null });
  return h(
    "div.filters",
    languages.length > 1 &&
      h(
        "select",
        { "aria-label": "Language", onchange },
        options(
          languages.map((each) => [each, each]),
          lang,
        ),
      ),
    (view.items.length > 0 || Boolean(view.state.item)) && itemInput("Item", "item", view.state.item, "All items"),
    periodSelect(view),
  );
}
