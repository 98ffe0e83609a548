// What the reader has chosen. It lives in the address, so that a view can be shared and Back works.

const MONTH = /^\d{4}-(0[1-9]|1[0-2])$/;

// An opinion with no aspect counts under one of these two.
export const OVERALL = "_";
export const OTHER = "~";
export const isNamed = (aspect) => aspect !== OVERALL && aspect !== OTHER;
/** An aspect or a theme of a former lineage, such as "ru:a13". The serving model lacks it, so it cannot be edited. */
export const isFormer = (id) => id.includes(":");
export const POLARITIES = ["negative", "neutral", "positive"];
export const NO_FILTER = Object.freeze({ lang: null, item: null, from: null, to: null, where: null, q: null });

/** A list repeats its name, and null is left out. */
export function queryOf(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null));
}

export function valuesOf(query) {
  const given = new URLSearchParams(query);
  const values = Object.fromEntries(given);
  for (const end of ["from", "to"]) if (!MONTH.test(values[end])) delete values[end];
  return { ...values, where: given.getAll("where") };
}

const filled = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));

export const readState = () => filled(valuesOf(location.hash.slice(1)));

/** An empty value returns a choice to its default. An open dialog is one step of history, whatever is done in it. */
export function choose(changes) {
  const state = readState();
  const address = `#${queryOf(filled({ ...state, dialog: null, about: null, ...changes }))}`;
  const overView = state.dialog ? history.state?.overView : true;
  if (state.dialog) location.replace(address);
  else location.assign(address);
  history.replaceState({ overView }, "");
}

export const openDialog = (dialog, about = {}) => choose({ dialog, about: `${queryOf(about)}` });

/** A dialog that a link opened has no view before it to go back to. */
export const leaveDialog = () => (history.state?.overView ? history.back() : choose({}));
