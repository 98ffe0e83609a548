// Draws the page whenever a choice changes and, on a live one, every few seconds.

import { alertsPanel } from "./alerts.js";
import { aspectsPanel, starsPanel } from "./aspects.js";
import { detailPanel } from "./detail.js";
import { byId, h, paint } from "./dom.js";
import { filtersPanel } from "./filters.js";
import { headlinePanel } from "./headline.js";
import { comparePanel } from "./items.js";
import { notesPanel } from "./notes.js";
import { reportSource } from "./report-source.js";
import { serverSource } from "./server-source.js";
import { readState } from "./state.js";
import { statusPanel } from "./status.js";
import { loadView } from "./view.js";
import { wordsPanel } from "./words.js";

const REFRESH_MS = 3000;

const packed = byId("data").textContent;
const source = packed ? await reportSource(packed) : serverSource();
let draws = 0;
let painted = null; // the choices, and the model, that the page shows

async function draw() {
  const turn = ++draws;
  const choices = location.hash;
  try {
    const [view, stats] = await Promise.all([loadView(source, readState()), source.stats?.()]);
    const panels = {
      status: stats && statusPanel(stats),
      filters: filtersPanel(view),
      headline: headlinePanel(view),
      alerts: await alertsPanel(view),
      aspects: aspectsPanel(view),
      stars: starsPanel(view),
      detail: detailPanel(view),
      words: wordsPanel(view),
      compare: comparePanel(view),
      notes: notesPanel(view),
    };
    // A slow answer must not paint over a later one.
    if (turn !== draws) return;
    const gently = painted === choices + view.profile.version;
    for (const [id, panel] of Object.entries(panels)) paint(id, panel, gently);
    if (!gently || !document.activeElement.matches("input")) {
      byId("item-names").replaceChildren(...view.items.map(({ item }) => h("option", { value: item })));
    }
    painted = choices + view.profile.version;
    byId("problem").hidden = true;
  } catch (error) {
    byId("problem").textContent = `This page is out of date: ${error.message}.${source.live ? " Trying again." : ""}`;
    byId("problem").hidden = false;
  }
}

async function keepDrawing() {
  const start = performance.now();
  if (!document.hidden || painted === null) await draw();
  // An open page takes at most a tenth of a busy worker's time.
  if (source.live) setTimeout(keepDrawing, Math.max(REFRESH_MS, 10 * (performance.now() - start)));
}

byId("title").textContent = source.live ? "live" : source.title;
byId("title").classList.toggle("live", source.live);
if (!source.live) document.title = `${source.title} · aspectstream`;
byId("drawer").addEventListener("click", ({ target }) => target === byId("drawer") && target.close());
addEventListener("hashchange", draw);
keepDrawing();
