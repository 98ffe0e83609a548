// Declare an aspect or a theme, see first what it would catch, and take a declaration back.

import { closeButton, h, options } from "./dom.js";
import { KINDS } from "./editor.js";
import { percent, plural, whole } from "./format.js";

const SOURCES_NAMED = 5;
const PLACEHOLDERS = {
  aspect: ["refunds", "Getting money back after a return", "Still waiting for my money", "refund, reimburse"],
  theme: ["refund never arrived", "A promised refund has not come", "Still waiting for my money", "no refund"],
};

const piecesOf = ({ value }, separator) =>
  value
    .split(separator)
    .map((piece) => piece.trim())
    .filter(Boolean);

/** `read` gives [name, declaration], and `fill` takes them. */
function declarationFields(view, kind) {
  const hints = PLACEHOLDERS[kind];
  const name = h("input", { required: true, maxlength: 60, autofocus: true, placeholder: hints[0] });
  const description = h("input", { placeholder: hints[1] });
  const examples = h("textarea", { rows: 3, placeholder: hints[2] });
  const words = h("input", { placeholder: hints[3] });
  const sides = [
    ["negative", "Complaint"],
    ["positive", "Praise"],
  ];
  const polarity = h("select", options(sides));
  const aspects = KINDS.aspect.choices(view).map(({ id, name }) => [id, name]);
  const aspect = h("select", options([["", "Automatic"], ...aspects]));
  const ofTheme = () => kind === "theme" && { polarity: polarity.value, aspect: aspect.value || null };
  return {
    labels: [
      h("label", "Name", name),
      kind === "theme" && h("div.pair", h("label", "Kind", polarity), h("label", "Aspect", aspect)),
      h("label", "Description", description),
      h("label", "Examples, one a line", examples),
      h("label", "Words that always count, with commas", words),
    ],
    read: () => [
      name.value.trim(),
      {
        description: description.value.trim(),
        examples: piecesOf(examples, "\n"),
        words: piecesOf(words, ","),
        ...ofTheme(),
      },
    ],
    fill(called, declaration) {
      const own = Array.isArray(declaration) ? { words: declaration } : declaration;
      name.value = called;
      description.value = own.description ?? "";
      examples.value = (own.examples ?? []).join("\n");
      words.value = (own.words ?? []).join(", ");
      polarity.value = own.polarity ?? "negative";
      aspect.value = aspects.find((choice) => choice.includes(own.aspect))?.[0] ?? "";
      name.focus();
    },
  };
}

function caughtOpinions({ reviews, opinions, taken_from: takenFrom, quotes }) {
  const sample = `a sample of ${plural(reviews, "review")}`;
  if (!opinions) return [h("p", `It would catch nothing in ${sample}. Try examples in reviewers' own words.`)];
  const sources = Object.entries(takenFrom).sort(([, a], [, b]) => b - a);
  const rest = sources.length - SOURCES_NAMED;
  const shares = sources.slice(0, SOURCES_NAMED).map(([name, count]) => `${name} ${percent(count / opinions)}`);
  const rate = (100 * opinions) / reviews;
  return [
    h(
      "p",
      "It would catch ",
      h("b", plural(opinions, "opinion")),
      ` in ${sample}: ${rate < 10 ? rate.toFixed(1) : whole(rate)} for every 100 reviews.`,
    ),
    shares.length > 0 &&
      h("p.note", `They are now under: ${shares.join(", ")}${rest > 0 ? `, and ${rest} more` : ""}.`),
    h(
      "ul",
      quotes.map((quote) => h("li", h("blockquote", quote))),
    ),
  ].filter(Boolean);
}

/** What is declared, as it will be after the next training. */
function declaredList(kind, { serving, waiting }, { fill, send }) {
  const [held, coming] = [serving, waiting].map((edits) => (kind === "theme" ? edits.themes : edits) ?? {});
  const declared = new Map([...Object.entries(held.declare ?? {}), ...Object.entries(coming.declare ?? {})]);
  const button = (action, name, onclick) => h("button.small", { "aria-label": `${action} ${name}`, onclick }, action);
  function line([name, declaration]) {
    const isComing = Object.hasOwn(coming.declare ?? {}, name);
    const isLeaving = !isComing && coming.undeclare?.includes(name);
    return h(
      "li",
      h("span", name),
      (isComing || isLeaving) && h("span.note", `${isComing ? "comes" : "goes"} with the next training`),
      button("Change", name, () => fill(name, declaration)),
      !isLeaving && button("Remove", name, () => send(KINDS[kind].edits({ undeclare: [name] }), "Removed")),
    );
  }
  const strict = h("input", {
    type: "checkbox",
    checked: waiting.strict ?? serving.strict ?? false,
    onchange: () => send({ strict: strict.checked }, "Saved"),
  });
  if (!declared.size) return [];
  return [
    h("h3", `Declared ${kind}s`),
    h("ul.edits", [...declared].map(line)),
    kind === "aspect" ? h("label.strict", strict, "No aspects but these") : "",
  ];
}

export async function declareDialog(view, { kind }) {
  if (!Object.hasOwn(KINDS, kind) || !view.source.live) throw new Error("nothing can be declared here");
  const { source } = view;
  const { labels, read, fill } = declarationFields(view, kind);
  const [outcome, caught, list] = [h("p.note", { role: "status" }), h("div.caught"), h("div.declared")];
  const showList = async () => list.replaceChildren(...declaredList(kind, await source.declarations(), { fill, send }));

  /** `work` gives the message to show. */
  async function whileBusy(doing, failure, work) {
    const focused = document.activeElement;
    [fields.disabled, outcome.textContent] = [true, doing];
    outcome.textContent = await work().catch((error) => `${failure}: ${error.message}`);
    fields.disabled = false;
    focused.focus();
  }
  function send(edits, done) {
    return whileBusy("Saving…", "Not changed", async () => {
      await source.editAspects(edits).finally(() => showList().catch(() => {}));
      if (view.stats.trainer.state === "absent") return "Queued: it takes effect once a trainer gets to it.";
      return `${done}. It takes effect with the next training, which starts now.`;
    });
  }
  function preview(edits) {
    return whileBusy("Reading reviews…", "No preview", async () => {
      caught.replaceChildren(...caughtOpinions(await source.preview(edits)));
      caught.scrollIntoView({ block: "nearest" });
      return "A preview saves nothing.";
    });
  }
  function onsubmit(event) {
    event.preventDefault();
    const edits = KINDS[kind].edits({ declare: Object.fromEntries([read()]) });
    if (event.submitter === save) send(edits, "Declared");
    else preview(edits);
  }

  const save = h("button.primary", "Declare");
  // A preview is of the words that were there when it was asked for.
  const oninput = () => [caught, outcome].forEach((element) => element.replaceChildren());
  const fields = h(
    "fieldset",
    h("form.declaring", { onsubmit, oninput }, labels, h("div.actions", h("button", "Preview"), save)),
    outcome,
    caught,
    list,
  );
  await showList();
  return [
    h("header", h("h2", { id: "editor-title" }, `Declare ${KINDS[kind].one}`), closeButton()),
    h("p.note", `${KINDS[kind].meaning} Give any of a description, examples and words.`),
    fields,
  ];
}
