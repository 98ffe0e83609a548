// Rename, merge and hide an aspect or a theme, and undo any of that. Each edit publishes a new model.

import { card, closeButton, h, options } from "./dom.js";
import { plural } from "./format.js";
import { choose, isFormer, leaveDialog, openDialog } from "./state.js";

/** Those that an edit or a correction can name. */
export const byName = (entries) =>
  entries.filter(({ id, hidden }) => !hidden && !isFormer(id)).sort((a, b) => a.name.localeCompare(b.name));

/** What differs between editing an aspect and editing a theme. */
export const KINDS = {
  aspect: {
    one: "an aspect",
    meaning: "An aspect is what people talk about, for better or worse.",
    lists: ({ overview, names }) => ({ entries: overview.aspects, merged: overview.merged, names }),
    choices: ({ overview }) => byName(overview.aspects),
    edits: (edits) => edits,
    show: (id) => choose({ aspect: id }),
  },
  theme: {
    one: "a theme",
    meaning: "A theme is one thing that people say.",
    lists: ({ overview, themeNames }) => ({
      entries: overview.themes,
      merged: overview.merged_themes,
      names: themeNames,
    }),
    choices({ overview }, id) {
      const { polarity } = overview.themes.find((theme) => theme.id === id) ?? {};
      const hidden = new Set(overview.aspects.filter((aspect) => aspect.hidden).map((aspect) => aspect.id));
      return byName(
        overview.themes.filter((each) => each.polarity === polarity && !each.retired && !hidden.has(each.aspect)),
      );
    },
    edits: (edits) => ({ themes: edits }),
    show: (id) => openDialog("theme", { id }),
  },
};

/** Shows a message in `outcome`. True once the edit is in a model. */
async function sendEdit(view, edits, outcome) {
  outcome.textContent = "Publishing a new model…";
  try {
    const { version } = await view.source.editAspects(edits);
    outcome.textContent = version ? `Published as ${version}.` : "Queued: it takes effect once a trainer gets to it.";
    return Boolean(version);
  } catch (error) {
    outcome.textContent = `Not changed: ${error.message}`;
    return false;
  }
}

export const aspectDialog = (view, { id }) => entryDialog(view, "aspect", id);
export const themeDialog = (view, { id }) => entryDialog(view, "theme", id);

function entryDialog(view, noun, id) {
  const kind = KINDS[noun];
  const name = kind.lists(view).names.get(id);
  if (!name || !view.source.live) throw new Error(`there is no such ${noun} to edit`);
  const outcome = h("p.note", { role: "status" });
  const others = kind.choices(view, id).filter((other) => other.id !== id);
  const newName = h("input", { value: name, required: true, maxlength: 60, autofocus: true });
  const heir = h(
    "select",
    { required: true },
    options([["", `Choose ${kind.one}`], ...others.map((other) => [other.id, other.name])]),
  );

  function form(label, action, edits, done = leaveDialog) {
    async function onsubmit(event) {
      event.preventDefault();
      fields.disabled = true;
      if ((await sendEdit(view, kind.edits(edits()), outcome)) && fields.closest("dialog[open]")) done();
      fields.disabled = false;
    }
    return h("form", { onsubmit }, label, h("button", action));
  }

  const fields = h(
    "fieldset",
    form(h("label", "Name", newName), "Rename", () => ({ rename: { [id]: newName.value.trim() } })),
    form(
      h("label", "Merge into", heir),
      "Merge",
      () => ({ merge: { [id]: heir.value } }),
      () => kind.show(heir.value),
    ),
    form(
      h("p.note", "No edit loses a mention. Each can be undone under “Edits”, at the foot of the page."),
      "Hide",
      () => ({ hide: [id] }),
    ),
  );
  return [h("header", h("h2", { id: "editor-title" }, `Edit “${name}”`), closeButton()), fields, outcome];
}

/** Each as [words, the edit that undoes it]. */
function editsOf(view, noun) {
  const { entries, merged, names } = KINDS[noun].lists(view);
  const the = noun === "theme" ? "the theme " : "";
  return [
    ...entries
      .filter(({ former_names: [first] }) => first)
      .map(({ id, name, former_names: [first] }) => [
        `Renamed ${the}“${first}” to “${name}”`,
        { rename: { [id]: first } },
      ]),
    ...merged.map(({ id, name, into }) => [`Merged ${the}“${name}” into “${names.get(into)}”`, { unmerge: [id] }]),
    ...entries
      .filter(({ id, hidden }) => hidden && !isFormer(id))
      .map(({ id, name }) => [`Hid ${the}“${name}”`, { show: [id] }]),
  ].map(([words, undoing]) => [words, KINDS[noun].edits(undoing)]);
}

export function editsPanel(view) {
  const { corrected_reviews: corrected } = view.overview;
  const edits = Object.keys(KINDS).flatMap((noun) => editsOf(view, noun));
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
