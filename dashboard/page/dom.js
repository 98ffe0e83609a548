// Builds elements. Strings only ever become text nodes or attribute values, so a review cannot become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

/** `h("p.note", {title: "…"}, "text", child)`; the attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return fill(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, rest);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const byId = (id) => document.getElementById(id);

/** `head` is the title and then any controls. */
export function card([title, ...controls], note, ...children) {
  return h("section.card", h("header", h("h2", title), controls), note && h("p.note", note), children);
}

/** `choices` are [value, label] pairs. */
export function options(choices, chosen) {
  return choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
}

/** Opens or folds the rows that `words` count. On paper it only says that they are missing. */
export function foldButton(open, words, onclick) {
  const label = [h("span.screen", open ? "Hide " : "Show "), h("span", words)];
  return h(open ? "button.link.more.screen" : "button.link.more", { onclick }, label);
}

export function closeButton() {
  const onclick = ({ target }) => target.closest("dialog").close();
  return h("button.plain.close.screen", { "aria-label": "Close", onclick }, "✕");
}

/** Replaces all that differs but `kept`, which would lose its typing or fold up. */
function patch(old, fresh, kept, gently) {
  if (old === kept || (gently && old.isEqualNode(fresh))) return;
  const alike = old.nodeName === fresh.nodeName && old.childNodes.length === fresh.childNodes.length;
  if (!alike || !old.contains(kept)) return old.replaceWith(fresh);
  const children = [...fresh.childNodes];
  [...old.childNodes].forEach((child, place) => patch(child, children[place], kept, gently));
}

/** Replaces a region, keeping the keyboard's place. `gently` also leaves alone what is unchanged or in use. */
export function paint(id, content, gently = false) {
  const region = byId(id);
  const controls = () => [...region.querySelectorAll("button, input, select")];
  const active = document.activeElement;
  const place = controls().indexOf(active);
  // The reader may have moved on to the next box while the answer to the last was on its way.
  const kept = region.querySelector(gently ? "input:focus, select:focus, details[open]" : "input:focus[data-typing]");
  if ((gently || kept) && content && region.firstElementChild) patch(region.firstElementChild, content, kept, gently);
  else region.replaceChildren(content || "");
  if (!active.isConnected) controls()[place]?.focus({ preventScroll: true });
}
