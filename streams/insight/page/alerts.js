// The items whose negative share on an aspect has really risen.

import { h } from "./dom.js";
import { dayName, percent, whole } from "./format.js";
import { figure, quoteBlock, telling } from "./quotes.js";
import { choose } from "./state.js";
import { within } from "./statistics.js";

const ALERTS_AT_FIRST = 3;
const ALERTS_AT_MOST = 60;
const QUOTES_TO_CHOOSE_FROM = 10;

async function alertBlock(view, { item, aspect, since, until, earlier, recent }) {
  const question = { item, aspect, polarity: "negative", from: since?.slice(0, 7), to: undefined };
  const { quotes } = await view.ask("quotes", { ...question, limit: QUOTES_TO_CHOOSE_FROM });
  const [before, after] = [earlier, recent].map(({ negative, mentions }) => percent(negative / mentions));
  return h(
    "li.alert",
    h(
      "div",
      h(
        "button.plain.name",
        { title: item, onclick: () => choose({ item, aspect }) },
        h("b", view.names.get(aspect)),
        (item || view.items.length > 0) && ` · ${item || "reviews with no item"}`,
      ),
      figure(view, question, ".rise.negative", `From ${before} to ${after} negative`, `${before} → ${after}`),
    ),
    h(
      "p.note",
      `${recent.negative} of the last ${recent.mentions} mentions${until ? `, to ${dayName(until)},` : ""} against ${whole(earlier.negative)} of ${whole(earlier.mentions)} before`,
    ),
    quotes.length > 0 && quoteBlock(view, { ...telling(quotes), item: null }),
  );
}

export async function alertsPanel(view) {
  const { item, alerts: expanded } = view.state;
  const alerts = view.alerts.filter((alert) => (!item || alert.item === item) && within(view.period, alert.until));
  if (!alerts.length) return null;
  const month = ({ until }) => until?.slice(0, 7) ?? "";
  alerts.sort((a, b) => month(b).localeCompare(month(a)) || b.evidence - a.evidence);
  const shown = alerts.slice(0, expanded ? ALERTS_AT_MOST : ALERTS_AT_FIRST);
  const toggle = h(
    "button.link",
    { onclick: () => choose({ alerts: expanded ? null : "1" }) },
    expanded ? "Show fewer" : "Show more",
  );
  return h(
    "section.alerts",
    h("h2", "Complaints on the rise", h("span.count", whole(alerts.length)), alerts.length > ALERTS_AT_FIRST && toggle),
    h("ul", await Promise.all(shown.map((alert) => alertBlock(view, alert)))),
  );
}
