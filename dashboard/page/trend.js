// An aspect's net sentiment and volume by review time, with changes of model marked.

import { h, svg } from "./dom.js";
import { COUNT_COLUMNS, countCells, csvButton } from "./downloads.js";
import { along, monthName, periodName, signed } from "./format.js";
import { figure, netWords } from "./marks.js";
import { mentionsOf, netOf, trendOf, within } from "./statistics.js";

const STEP_NAMES = { 1: "month", 3: "quarter", 12: "year" };
const MOST_LABELS = 5;
const FEWEST_ON_THE_LINE = 5;

const heightOf = (net) => (1 - net) / 2;

function pointName({ from }, step) {
  if (step === 1) return monthName(from);
  return step === 3 ? `Q${Math.ceil(from.slice(5) / 3)} ${from.slice(0, 4)}` : from.slice(0, 4);
}

/** One line and band for each run of solid points, so that a gap stays a gap. */
function curves(points, solid) {
  const runs = [[]];
  points.forEach(({ counts }, place) =>
    solid(counts) ? runs.at(-1).push({ place, ...netOf(counts) }) : runs.push([]),
  );
  const trace = (run, edge) => run.map((point) => `${point.place + 0.5},${heightOf(point[edge]).toFixed(4)}`);
  const shapes = runs
    .filter((run) => run.length)
    .map((run) => {
      const wide = run.length > 1 ? run : [-0.12, 0.12].map((shift) => ({ ...run[0], place: run[0].place + shift }));
      return [
        svg("polygon", { points: [...trace(wide, "high"), ...trace(wide, "low").reverse()].join(" ") }),
        svg("polyline", { points: trace(run, "value").join(" ") }),
      ];
    });
  return svg("svg", { viewBox: `0 0 ${points.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" }, shapes);
}

export function trendSection(view) {
  const { span } = view.overview;
  // A reader who has chosen both ends means them, stray or not.
  const ends = view.period.from && view.period.to ? view.period : { from: span?.first, to: span?.last };
  const dated = view.months.filter(({ month }) => month && within(ends, month));
  const { step, points } = trendOf(dated, view.aspect.id);
  if (points.length < 2) {
    const why = points.length ? `are all from ${pointName(points[0].period, step)}` : "have no usable dates";
    return h("section", h("h3", "Trend"), h("p.note", `These mentions ${why}.`));
  }
  const busiest = Math.max(...points.map(({ counts }) => mentionsOf(counts)));
  // A handful of mentions would only make the line thrash.
  const solid = (counts) => mentionsOf(counts) >= FEWEST_ON_THE_LINE;
  const every = Math.ceil(points.length / MOST_LABELS);
  let lastNamed = -Infinity;

  // A quarter or year at the edge may reach beyond what is counted.
  const clipped = ({ from, to }) => ({
    from: [from, ends.from, view.period.from].filter(Boolean).sort().at(-1),
    to: [to, ends.to, view.period.to].filter(Boolean).sort()[0],
  });
  const table = () => [
    ["from", "to", "aspect", ...COUNT_COLUMNS],
    ...points.map(({ period, counts }) => [...Object.values(clipped(period)), view.aspect.name, ...countCells(counts)]),
  ];

  function column({ period, counts, models, newModel }, place) {
    const named = newModel && place - lastNamed >= every;
    if (named) lastNamed = place;
    const marks = [
      newModel && h("span.model-change", named && h("span", newModel)),
      (points.length - 1 - place) % every === Math.floor((every - 1) / 2) && h("span.tick", pointName(period, step)),
    ];
    if (!mentionsOf(counts)) return h("span.point", marks);
    const { from, to } = clipped(period);
    return figure(
      view,
      { aspect: view.aspect.id, from, to },
      solid(counts) ? ".point" : ".point.thin",
      `${periodName({ from, to })}: ${netWords(counts)}, read by ${models.join(", ")}`,
      h("span.plot", h("span.dot", { style: { top: along(heightOf(netOf(counts).value)) } })),
      h("span.volume", h("span", { style: { height: along(mentionsOf(counts) / busiest) } })),
      marks,
    );
  }

  const grid = [1, 0.5, 0, -0.5, -1].map((net) =>
    h(net ? "span.gridline" : "span.gridline.zero", { style: { top: along(heightOf(net)) } }, h("span", signed(net))),
  );
  const changed = points.some(({ newModel }) => newModel);
  return h(
    "section",
    h("header", h("h3", `Net sentiment by ${STEP_NAMES[step]}`), csvButton(view, `${view.aspect.name} trend`, table)),
    h("div.trend", h("div.plot", grid, curves(points, solid)), h("div.points", points.map(column))),
    h(
      "p.note",
      "The band is the 95% interval; bars count mentions.",
      points.some(({ counts }) => mentionsOf(counts) && !solid(counts)) && " A faint dot has too few to tell.",
      changed && " A dashed line is a change of model: a step there may not be the customers'.",
    ),
  );
}
