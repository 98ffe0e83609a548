// The page's answers, from the worker that served it.

import { h } from "./dom.js";
import { queryOf } from "./state.js";

// A connection that has died silently must not hold up the next try. An edit waits for a trainer.
const TIMEOUT_MS = { GET: 15_000, POST: 60_000 };

// A relative address would inherit any password in the page's own, which fetch refuses.
const addressOf = (path, parameters) => new URL(`${path}?${queryOf(parameters)}`, location.origin + location.pathname);

async function request(path, parameters = {}, body = undefined) {
  const method = body ? "POST" : "GET";
  const post = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const silence = () => Promise.reject(new Error("the worker does not answer"));
  const signal = AbortSignal.timeout(TIMEOUT_MS[method]);
  const response = await fetch(addressOf(path, parameters), { method, signal, ...post }).catch(silence);
  if (response.ok) return response.json().catch(silence);
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? `the worker answered ${response.status}`), { status: response.status });
}

export function serverSource() {
  return {
    live: true,
    ask: (endpoint, question) => request(`api/${endpoint}`, question),
    download: (endpoint, question) =>
      h("a", { href: addressOf(`api/${endpoint}`, { ...question, format: "csv" }), download: "" }).click(),
    stats: () => request("stats"),
    editAspects: (edits) => request("aspects", {}, edits),
    declarations: () => request("declarations"),
    preview: (edits) => request("declarations/preview", {}, edits),
    correct: (correction) => request("corrections", {}, correction),
  };
}
