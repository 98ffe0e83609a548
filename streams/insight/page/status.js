// How the stream itself is doing.

import { h } from "./dom.js";
import { whole } from "./format.js";

export function statusPanel(stats) {
  const reading = (label, value, bad = false) => h(bad ? "div.negative" : "div", h("dt", label), h("dd", value));
  const rate = stats.agents.reviews?.rate ?? 0;
  return h(
    "dl.status",
    reading("Throughput", `${rate < 10 ? rate : whole(rate)}/s`),
    reading("Lag", stats.lag === null ? "Kafka is away" : whole(stats.lag), stats.lag === null),
    reading("Dead letters", whole(stats.dead_letters), stats.dead_letters > 0),
    reading("Models", Object.values(stats.models).join(", ")),
    reading("Trainer", stats.trainer.state, stats.trainer.state === "absent"),
    reading("Workers", whole(stats.workers.length)),
    stats.rescoring > 0 && reading("To re-score", whole(stats.rescoring)),
  );
}
