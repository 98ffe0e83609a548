// The items whose negative share on an aspect has really risen.

import { h } from "./dom.js";
import { csvButton } from "./downloads.js";
import { dayName, percent, whole } from "./format.js";
import { figure } from "./marks.js";
import { quoteBlock, telling, wholeReviewLink } from "./quotes.js";
import { NO_FILTER, choose } from "./state.js";
import { within } from "./statistics.js";

const ALERTS_AT_FIRST = 3;
const ALERTS_AT_MOST = 60;
const QUOTES_TO_CHOOSE_FROM = 10;

async function alertBlock(view, { item, aspect, since, until, earlier, recent }) {
  const question = { ...NO_FILTER, item, aspect, polarity: "negative", from: since?.slice(0, 7) };
  const ask = () => view.ask("quotes", { ...question, limit: QUOTES_TO_CHOOSE_FROM });
  let { quotes, count } = await ask();
  if (count < recent.negative) {
    // Some of the complaints have no date, and so are in no period.
    question.from = null;
    ({ quotes } = await ask());
  }
  const quote = telling(quotes);
  const [before, after] = [earlier, recent].map(({ negative, mentions }) => percent(negative / mentions));
  return h(
    "li.alert",
    h(
      "div",
      h(
        "button.plain.name",
        { onclick: () => choose({ item, aspect }) },
        h("b", view.names.get(aspect)),
        (item || view.items.length > 0) && ` · ${item || "reviews with no item"}`,
      ),
      figure(view, question, ".rise.negative", `From ${before} to ${after} negative`, `${before} → ${after}`),
    ),
    h(
      "p.note",
      `${recent.negative} of the last ${recent.mentions} mentions${until ? `, to ${dayName(until)},` : ""} against ${whole(earlier.negative)} of ${whole(earlier.mentions)} before`,
    ),
    quote && quoteBlock(view, { ...quote, item: null }, wholeReviewLink(quote.review)),
  );
}

export async function alertsPanel(view) {
  const { lang, item, where, q } = view.scope;
  const expanded = view.state.alerts;
  const alerts = view.alerts.filter(
    (alert) => !alert.theme && (!item || alert.item === item) && within(view.period, alert.until),
  );
  if (!alerts.length) return null;
  const month = ({ until }) => until?.slice(0, 7) ?? "";
  alerts.sort((a, b) => month(b).localeCompare(month(a)) || b.evidence - a.evidence);
  // An alert is about all of an item's reviews, so it steps back while the page is about some of them.
  const sliced = where.length > 0 || Boolean(q || lang);
  const atFirst = sliced ? 0 : ALERTS_AT_FIRST;
  const toggle = () => choose({ alerts: expanded ? null : "1" });
  const table = () => [
    "item aspect since until recent_mentions recent_negative earlier_mentions earlier_negative evidence".split(" "),
    ...alerts.map(({ item, aspect, since, until, recent, earlier, evidence }) => [
      ...[item, view.names.get(aspect), since, until],
      ...[recent.mentions, recent.negative, earlier.mentions, earlier.negative, evidence],
    ]),
  ];
  const shown = alerts.slice(0, expanded ? ALERTS_AT_MOST : atFirst);
  return h(
    "section.strip",
    h(
      "header",
      h(
        "h2",
        "Complaints on the rise",
        h("span.count", whole(alerts.length)),
        sliced && h("span.note", "among all of an item's reviews"),
      ),
      alerts.length > atFirst && h("button.link.screen", { onclick: toggle }, expanded ? "Show fewer" : "Show more"),
      csvButton(view, "alerts", table, { item, ...view.period }),
    ),
    h("ul", await Promise.all(shown.map((alert) => alertBlock(view, alert)))),
  );
}
