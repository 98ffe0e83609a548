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

export function card(title, note, ...children) {
  return h("section.card", h("h2", title), note && h("p.note", note), children);
}

/** `choices` are [value, label] pairs. */
export function options(choices, chosen) {
  return choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
}

export function closeButton(dialog) {
  return h("button.plain.close", { "aria-label": "Close", onclick: () => dialog.close() }, "✕");
}

/** Replaces a region, keeping the keyboard's place. `gently` leaves one that is unchanged or in use. */
export function paint(id, content, gently = false) {
  const region = byId(id);
  const active = region.contains(document.activeElement) ? document.activeElement : null;
  const inUse = active?.matches("input, select") || region.querySelector("details[open]");
  if (gently && (inUse || region.firstChild?.isEqualNode(content || null))) return;
  const controls = () => [...region.querySelectorAll("button, input, select")];
  const place = controls().indexOf(active);
  region.replaceChildren(content || "");
  controls()[place]?.focus({ preventScroll: true });
}
