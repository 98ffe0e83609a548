// How the stream itself is doing.

import { byId, h, paint } from "./dom.js";
import { whole } from "./format.js";

const FAR_BEHIND = 1000;

export function statusPanel(stats) {
  const reading = (label, value, bad = false) => h(bad ? "div.negative" : "div", h("dt", label), h("dd", value));
  const rate = stats.agents.reviews?.rate ?? 0;
  const behind = stats.dashboard?.lag ?? 0;
  const readings = h(
    "dl.status.screen",
    reading("Throughput", `${rate < 10 ? rate : whole(rate)}/s`),
    reading("Lag", stats.lag === null ? "Kafka is away" : whole(stats.lag), stats.lag === null),
    reading("Dead letters", whole(stats.dead_letters), stats.dead_letters > 0),
    reading("Models", [...new Set(Object.values(stats.models))].join(", ")),
    reading("Trainer", stats.trainer.state, stats.trainer.state === "absent"),
    reading("Workers", whole(stats.workers.length)),
    stats.rescoring > 0 && reading("To re-score", whole(stats.rescoring)),
  );
  const catchingUp = behind >= FAR_BEHIND && `The dashboard is catching up, with about ${whole(behind)} events to go.`;
  const why = catchingUp || (stats.restoring && "Earlier reviews are being restored.");
  return h("div", readings, why && h("p.warning", why, " The numbers are not complete yet."));
}

function problemWords(error, asked) {
  const reason = error.message.replace(/\.$/, "");
  if (error.status === 400)
    return [`The address asks for what is not there: ${reason}. `, h("a", { href: "#" }, "Show everything")];
  return [
    `This page is out of date: ${reason}.`,
    asked && ` The numbers are from ${asked.toLocaleTimeString()}. Trying again.`,
  ];
}

/** Says that the page is out of date, or with no error takes that back. `asked` is when it last was right. */
export function showProblem(error, asked) {
  paint("problem", error && h("p", problemWords(error, asked)), true);
  byId("problem").hidden = !error;
  if (byId("title").matches(".live")) byId("title").textContent = error ? "out of date" : "live";
}
