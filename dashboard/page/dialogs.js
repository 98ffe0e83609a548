// Opens and closes the drawer and the editor as the address says.

import { declareDialog } from "./declaring.js";
import { closeButton, byId, h } from "./dom.js";
import { quotesDrawer, reviewDrawer, reviewsDrawer } from "./drawer.js";
import { aspectDialog, themeDialog } from "./editor.js";
import { valuesDialog } from "./filters.js";
import { leaveDialog, readState, valuesOf } from "./state.js";
import { themeDrawer } from "./theme-drawer.js";

const DIALOGS = new Map([
  ["quotes", ["drawer", quotesDrawer]],
  ["reviews", ["drawer", reviewsDrawer]],
  ["review", ["drawer", reviewDrawer]],
  ["theme", ["drawer", themeDrawer]],
  ["aspect", ["editor", aspectDialog]],
  ["edit-theme", ["editor", themeDialog]],
  ["declare", ["editor", declareDialog]],
  ["values", ["editor", valuesDialog]],
]);

let openedAs = null;

for (const element of document.querySelectorAll("dialog")) {
  // Selecting text may end on the backdrop, so only a press there closes it.
  element.addEventListener("mousedown", ({ target, clientX: x, clientY: y }) => {
    const box = element.getBoundingClientRect();
    if (target === element && (x < box.left || x > box.right || y < box.top || y > box.bottom)) element.close();
  });
  element.addEventListener("close", () => openedAs && !document.querySelector("dialog[open]") && leaveDialog());
}

/** Without a view, it only closes what the address no longer names. */
export async function showDialog(view) {
  const { dialog, about } = readState();
  const [id, contentOf] = DIALOGS.get(dialog) ?? [];
  const wanted = id && view ? `${dialog} ${about}` : null;
  if (wanted === openedAs) return;
  openedAs = wanted;
  for (const element of document.querySelectorAll("dialog[open]")) if (!wanted || element.id !== id) element.close();
  if (!wanted) return;
  const element = byId(id);
  const notice = (words) => [h("header", h("p.note", { id: `${id}-title` }, words), closeButton())];
  if (!element.open) {
    element.replaceChildren(...notice("Looking…"));
    element.showModal();
  }
  const content = await Promise.resolve()
    .then(() => contentOf(view, valuesOf(about)))
    .catch((error) => notice(`Nothing to show: ${error.message}.`));
  if (openedAs !== wanted) return;
  element.replaceChildren(...content);
  element.scrollTop = 0;
  (element.querySelector("[autofocus]") ?? element.querySelector(".close")).focus();
}
