// The page's tables, from the worker that served it.

async function request(path, parameters = {}, body = undefined) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null));
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  // A relative address would inherit any password in the page's own, which fetch refuses.
  const address = new URL(`${path}?${query}`, location.origin + location.pathname);
  const response = await fetch(address, post).catch(() => {
    throw new Error("the worker does not answer");
  });
  const content = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(content.error ?? `the worker answered ${response.status}`);
  return content;
}

export function serverSource() {
  return {
    live: true,
    ask: (table, question) => request(`api/${table}`, question),
    stats: () => request("stats"),
    editAspects: (lang, edits) => request("aspects", { lang }, edits),
    label: (review) => request("labels", {}, review),
  };
}
