// Telling the system that it read an opinion wrongly, and taking that back.

import { h, options } from "./dom.js";
import { byName } from "./editor.js";
import { OVERALL, POLARITIES } from "./state.js";

const placeOf = ({ target, cues }) => ({ target, cues });

export const samePlace = (a, b) => JSON.stringify(placeOf(a)) === JSON.stringify(placeOf(b));

async function sendCorrection(view, review, opinion, change, outcome, onCorrected) {
  outcome.textContent = "Saving…";
  try {
    await view.source.correct({ review, opinion: placeOf(opinion), ...change });
  } catch (error) {
    outcome.textContent = `Not saved: ${error.message}`;
    return;
  }
  outcome.textContent = "Saved";
  await onCorrected().catch(() => {});
}

export function correctionMenu(view, review, opinion, onCorrected) {
  const outcome = h("span", { role: "status" });
  const choice = (change, label) => [JSON.stringify(change), label];
  const aspects = byName(view.overview.aspects);
  const menu = h(
    "select.small",
    { "aria-label": "Correct this opinion", required: true, onchange },
    options([["", "Correct…"], choice({ polarity: "none" }, "not an opinion")]),
    h("optgroup", { label: "Polarity" }, options(POLARITIES.map((polarity) => choice({ polarity }, polarity)))),
    h(
      "optgroup",
      { label: "Aspect" },
      options([...aspects, { id: OVERALL, name: "overall" }].map(({ id, name }) => choice({ aspect: id }, name))),
    ),
    opinion.corrected && options([choice({ undo: true }, "undo the correction")]),
  );
  // Arrow keys change a closed menu, so nothing is sent until the reader says so.
  const confirm = h("button.small.primary", { hidden: true }, "Save");
  function onchange() {
    confirm.hidden = !menu.value;
  }
  function onsubmit(event) {
    event.preventDefault();
    sendCorrection(view, review, opinion, JSON.parse(menu.value), outcome, onCorrected);
  }
  return h("form.correct.screen", { onsubmit }, outcome, menu, confirm);
}

export const readingWords = (view, { aspect, polarity, theme }) =>
  polarity
    ? `${view.names.get(aspect)}, ${polarity}${theme ? `: ${view.themeNames.get(theme)}` : ""}`
    : "not an opinion";

export function correctedMark(view, review, opinion, onCorrected) {
  const outcome = h("span", { role: "status" });
  const onclick = () => sendCorrection(view, review, opinion, { undo: true }, outcome, onCorrected);
  return h(
    "p.note.correction",
    h("span.corrected", "corrected"),
    ` to “${readingWords(view, opinion)}”. The model said ${opinion.found ? `“${readingWords(view, opinion.found)}”` : "nothing"}. `,
    h("button.link.screen", { onclick }, "Undo"),
    " ",
    outcome,
  );
}
