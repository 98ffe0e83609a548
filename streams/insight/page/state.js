// What the reader has chosen. It lives in the address, so that a view can be shared and Back works.

const MONTH = /^\d{4}-(0[1-9]|1[0-2])$/;

export const OVERALL = "_";

export function readState() {
  const state = Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
  for (const end of ["from", "to"]) if (!MONTH.test(state[end])) delete state[end];
  return state;
}

/** An empty value returns a choice to its default. */
export function choose(changes) {
  location.hash = new URLSearchParams(Object.entries({ ...readState(), ...changes }).filter(([, value]) => value));
}
