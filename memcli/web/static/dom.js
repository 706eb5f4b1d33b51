// Building elements. A string child always becomes a text node, so a memory can never become markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child !== false && child != null);

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const verbOf = (control) => control.dataset.focus.split(" ")[0];

/** Replace an element's children. The keyboard stays on the control with the same `data-focus`, or else near it. */
export function redraw(parent, ...children) {
  const controls = () => [...parent.querySelectorAll("[data-focus]")];
  const [active, before] = [document.activeElement, controls()];
  parent.replaceChildren(...present(children));
  if (!before.includes(active)) return;
  const after = controls().filter((control) => !control.disabled);
  const same = after.find((control) => control.dataset.focus === active.dataset.focus);
  if (same) return same.focus({ preventScroll: true });
  const isAlike = (control) => verbOf(control) === verbOf(active);
  const inItsPlace = (olds, news) => news[Math.min(olds.indexOf(active), news.length - 1)];
  const near = inItsPlace(before.filter(isAlike), after.filter(isAlike)) ?? inItsPlace(before, after);
  (near ?? Object.assign(parent, { tabIndex: -1 })).focus({ preventScroll: true });
}
