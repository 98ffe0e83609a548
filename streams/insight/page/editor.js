// Rename, merge and hide an aspect. Each edit publishes a new model.

import { byId, closeButton, h, options } from "./dom.js";

/** Shows a message in `outcome`. True once the edit is in a model. */
export async function sendEdit(view, edits, outcome) {
  outcome.textContent = "Publishing a new model…";
  try {
    const { version } = await view.source.editAspects(view.profile.lang, edits);
    outcome.textContent = version ? `Published as ${version}.` : "Queued: it takes effect once a trainer gets to it.";
    return Boolean(version);
  } catch (error) {
    outcome.textContent = `Not changed: ${error.message}`;
    return false;
  }
}

export function showEditor(view, { id, name }) {
  const editor = byId("editor");
  const outcome = h("p.note", { role: "status" });
  const others = view.profile.aspects.filter((other) => other.id !== id && !other.hidden);
  const newName = h("input", { value: name, required: true, maxlength: 60 });
  const heir = h(
    "select",
    { required: true },
    options([["", "Choose an aspect"], ...others.map((other) => [other.id, other.name])]),
  );

  function form(label, action, edits) {
    async function onsubmit(event) {
      event.preventDefault();
      fields.disabled = true;
      if (await sendEdit(view, edits(), outcome)) editor.close();
      fields.disabled = false;
    }
    return h("form", { onsubmit }, label, h("button", action));
  }

  const fields = h(
    "fieldset",
    form(h("label", "Name", newName), "Rename", () => ({ rename: { [id]: newName.value.trim() } })),
    form(h("label", "Merge into (cannot be undone here)", heir), "Merge", () => ({ merge: { [id]: heir.value } })),
    form(h("p.note", "Hidden aspects can be shown again from the foot of the page."), "Hide", () => ({ hide: [id] })),
  );
  editor.replaceChildren(
    h("header", h("h2", { id: "editor-title" }, `Edit “${name}”`), closeButton(editor)),
    fields,
    outcome,
  );
  editor.showModal();
}
