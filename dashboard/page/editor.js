// Rename, merge and hide an aspect, and undo any of that. Each edit publishes a new model.

import { card, closeButton, h, options } from "./dom.js";
import { plural } from "./format.js";
import { choose, leaveDialog, openDialog } from "./state.js";

/** Shows a message in `outcome`. True once the edit is in a model. */
async function sendEdit(view, edits, outcome) {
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

export function aspectDialog(view, { id }) {
  const name = view.names.get(id);
  if (!name || !view.source.live) throw new Error("there is no such aspect to edit");
  const outcome = h("p.note", { role: "status" });
  const others = view.profile.aspects.filter((other) => other.id !== id && !other.hidden);
  others.sort((a, b) => a.name.localeCompare(b.name));
  const newName = h("input", { value: name, required: true, maxlength: 60, autofocus: true });
  const heir = h(
    "select",
    { required: true },
    options([["", "Choose an aspect"], ...others.map((other) => [other.id, other.name])]),
  );

  function form(label, action, edits, done = leaveDialog) {
    async function onsubmit(event) {
      event.preventDefault();
      fields.disabled = true;
      if ((await sendEdit(view, edits(), outcome)) && fields.closest("dialog[open]")) done();
      fields.disabled = false;
    }
    return h("form", { onsubmit }, label, h("button", action));
  }

  const follow = (aspect) => () => choose({ aspect: aspect() });
  const fields = h(
    "fieldset",
    form(h("label", "Name", newName), "Rename", () => ({ rename: { [id]: newName.value.trim() } })),
    form(
      h("label", "Merge into", heir),
      "Merge",
      () => ({ merge: { [id]: heir.value } }),
      follow(() => heir.value),
    ),
    form(
      h("p.note", "No edit loses a mention. Each can be undone under “Edits”, at the foot of the page."),
      "Hide",
      () => ({ hide: [id] }),
    ),
  );
  return [h("header", h("h2", { id: "editor-title" }, `Edit “${name}”`), closeButton()), fields, outcome];
}

export function editsPanel(view) {
  const { aspects, merged, corrected_reviews: corrected } = view.profile;
  const edits = [
    ...aspects
      .filter(({ former_names: [first] }) => first)
      .map(({ id, name, former_names: [first] }) => [`Renamed “${first}” to “${name}”`, { rename: { [id]: first } }]),
    ...merged.map(({ id, name, into }) => [`Merged “${name}” into “${view.names.get(into)}”`, { unmerge: [id] }]),
    ...aspects.filter(({ hidden }) => hidden).map(({ id, name }) => [`Hid “${name}”`, { show: [id] }]),
  ];
  if (!edits.length && !corrected) return null;
  function line([words, undoing]) {
    const outcome = h("span.note", { role: "status" });
    const onclick = () => sendEdit(view, undoing, outcome);
    return h(
      "li",
      h("span", words),
      view.source.live && h("button.small.screen", { "aria-label": `Undo: ${words}`, onclick }, "Undo"),
      outcome,
    );
  }
  const review = () => openDialog("reviews", { corrected: true });
  return card(
    ["Edits"],
    null,
    h(
      "ul.edits",
      edits.map(line),
      corrected > 0 &&
        h(
          "li",
          h("span", `Corrected opinions in ${plural(corrected, "review")}`),
          h("button.small.screen", { onclick: review }, "Show them"),
        ),
    ),
  );
}
