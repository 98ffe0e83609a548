// Draws the page whenever a choice changes and, on a live one, whenever the facts do.

import { alertsPanel } from "./alerts.js";
import { aspectsPanel } from "./aspects.js";
import { comparePanel } from "./compare.js";
import { detailPanel } from "./detail.js";
import { showDialog } from "./dialogs.js";
import { byId, h, paint } from "./dom.js";
import { editsPanel } from "./editor.js";
import { filtersPanel, slicesPanel } from "./filters.js";
import { groupsPanel } from "./groups.js";
import { headlinePanel } from "./headline.js";
import { notesPanel } from "./notes.js";
import { reportSource } from "./report-source.js";
import { matchesPanel } from "./reviews.js";
import { risingPanel } from "./rising.js";
import { serverSource } from "./server-source.js";
import { valueName } from "./slices.js";
import { starsPanel } from "./stars.js";
import { readState } from "./state.js";
import { showProblem, statusPanel } from "./status.js";
import { themesPanel } from "./themes.js";
import { loadView } from "./view.js";
import { wordsPanel } from "./words.js";

const PAUSE_MS = { shortest: 1000, longest: 5000 };
const PATIENCE_MS = 4000;
const MOST_SUGGESTED = 5000;

const packed = byId("data").textContent;
const source = packed ? await reportSource(packed) : serverSource();
let draws = 0;
let drawing = null; // for the reader's latest choice, which a refresh must not interrupt
let painted = null; // the view that the page shows, the choices and the facts that it is of, and when that was so

function choicesNow() {
  const { dialog, about, ...choices } = readState();
  return JSON.stringify(choices);
}

async function panelsOf(view) {
  const [problems, rising, praise, alerts] = await Promise.all([
    themesPanel(view, "negative"),
    risingPanel(view),
    themesPanel(view, "positive"),
    alertsPanel(view),
  ]);
  return {
    filters: filtersPanel(view),
    slices: slicesPanel(view),
    headline: headlinePanel(view),
    matches: matchesPanel(view),
    ...{ problems, rising, praise, alerts },
    aspects: aspectsPanel(view),
    stars: starsPanel(view),
    words: wordsPanel(view),
    detail: detailPanel(view),
    groups: groupsPanel(view),
    compare: comparePanel(view),
    edits: editsPanel(view),
    notes: notesPanel(view),
  };
}

function suggest(id, rows = [], column = null) {
  const names = rows.slice(0, MOST_SUGGESTED).map(({ item }) => valueName(column, item));
  byId(id).replaceChildren(...names.map((value) => h("option", { value })));
}

async function repaint(choices, facts, view, isLatest) {
  const panels = await panelsOf(view);
  if (!isLatest()) return;
  const gently = choices === painted?.choices;
  for (const [id, panel] of Object.entries(panels)) paint(id, panel, gently);
  if (!gently || !document.activeElement.matches("input")) {
    suggest("item-names", view.items);
    suggest("group-names", view.groups, view.grouping?.column);
  }
  painted = { view, choices, facts };
}

async function draw() {
  const turn = ++draws;
  const [state, choices, asked] = [readState(), choicesNow(), new Date()];
  // A slow answer must not paint over a later one.
  const isLatest = () => turn === draws;
  const complain = (error) => isLatest() && showProblem(error, source.live && painted?.asked);
  const overdue = source.live && setTimeout(complain, PATIENCE_MS, new Error("the server is slow to answer"));
  byId("content").ariaBusy = choices !== painted?.choices;
  try {
    const [changes, stats] = source.live ? await Promise.all([source.ask("changes"), source.stats()]) : [];
    const facts = JSON.stringify([changes, stats?.dead_letters]);
    if (choices !== painted?.choices || facts !== painted.facts) {
      await repaint(choices, facts, { ...(await loadView(source, state)), stats }, isLatest);
    }
    if (!isLatest()) return;
    painted.asked = asked;
    paint("status", stats && statusPanel(stats), true);
    byId("content").ariaBusy = false;
    showProblem(null);
    showDialog(painted.view);
  } catch (error) {
    complain(error);
  } finally {
    clearTimeout(overdue);
  }
}

async function keepDrawing() {
  await drawing;
  const start = performance.now();
  if (!document.hidden || !painted) await draw();
  // The page rests longer the busier the server is, but never so long that a hang leaves it behind.
  const pause = Math.min(Math.max(performance.now() - start, PAUSE_MS.shortest), PAUSE_MS.longest);
  if (source.live) setTimeout(keepDrawing, pause);
}

function follow() {
  const sameView = choicesNow() === painted?.choices;
  showDialog(sameView && painted.view);
  if (!sameView || byId("content").ariaBusy === "true") drawing = draw();
}

byId("title").textContent = source.live ? "live" : source.title;
byId("title").classList.toggle("live", source.live);
if (!source.live) document.title = `${source.title} · aspectstream`;
// The address holds the view, so the link must not put its own fragment there.
byId("skip").addEventListener("click", (event) => {
  event.preventDefault();
  byId("content").focus();
});
addEventListener("hashchange", follow);
keepDrawing();
