// The small charts that sit in rows.

import { h } from "./dom.js";
import { along, plural, signed } from "./format.js";
import { openDialog } from "./state.js";
import { mentionsOf, netOf } from "./statistics.js";

/** A number that opens the quotes behind it. `question` has an aspect, and may have a polarity or other filters. */
export function figure(view, question, selector, label, ...content) {
  const onclick = (event) => {
    event.stopPropagation();
    openDialog("quotes", { ...view.scope, ...question });
  };
  return h(`button.figure${selector}`, { title: label, "aria-label": `${label}. Show quotes`, onclick }, content);
}

export const bar = (share) => h("span.bar", { style: { width: along(share) } });

/** A dot with its interval, and a line to compare it with. `place` maps a value to 0..1. */
export function whisker({ value, low, high }, reference, place = (share) => share) {
  return h(
    "span.whisker",
    h("span.reference", { style: { left: along(place(reference)) } }),
    h("span.range", { style: { left: along(place(low)), width: along(place(high) - place(low)) } }),
    h("span.dot", { style: { left: along(place(value)) } }),
  );
}

const toneOf = (net) => (net.low > 0 ? "positive" : net.high < 0 ? "negative" : "neutral");

export function netWords(counts) {
  const { value, low, high } = netOf(counts);
  return `Net ${signed(value)} (${signed(low)} to ${signed(high)}) from ${plural(mentionsOf(counts), "mention")}`;
}

export function netFigure(view, question, counts) {
  const net = netOf(counts);
  const chart = whisker(net, 0, (value) => (value + 1) / 2);
  return figure(view, question, `.net.${toneOf(net)}`, netWords(counts), chart, h("span.number", signed(net.value)));
}
