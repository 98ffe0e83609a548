// How to read the page, and what it leaves out.

import { h } from "./dom.js";
import { sendEdit } from "./editor.js";
import { listed, plural } from "./format.js";

export function notesPanel(view) {
  const { profile, source, total, allMonths } = view;
  const undated = allMonths.length > 1 && allMonths.find((row) => !row.month)?.reviews;
  const hidden = profile.aspects.filter((aspect) => aspect.hidden);
  const outcome = h("span", { role: "status" });
  const restore = ({ id, name }) =>
    source.live ? h("button.link", { onclick: () => sendEdit(view, { show: [id] }, outcome) }, `show ${name}`) : name;
  const notes = [
    total.reviews > 0 &&
      "A mention is one review's verdict on one aspect. Net sentiment is the positive share less the negative share, from −100 to +100. Whiskers are 95% intervals; they allow for chance, not for the model's mistakes.",
    `Aspects are those of the model ${profile.version}${profile.provisional ? ", a general starter that has not learned from these reviews" : ""}.`,
    undated && `${plural(undated, "review")} with no readable date: counted under “All time” only.`,
    profile.items_left_out && `${plural(profile.items_left_out, "smaller item")}: counted in the totals, but not ranked.`,
    hidden.length && ["Hidden aspects: ", listed(hidden.map(restore)), ". ", outcome],
  ];
  return h(
    "footer",
    notes.filter(Boolean).map((note) => h("p.note", note)),
  );
}
