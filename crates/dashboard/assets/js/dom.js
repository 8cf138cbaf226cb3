// The only way in which the page makes elements. Text is never parsed as markup.

/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * An element. A function among the attributes is a listener, and `--name` is a CSS variable.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} [attributes] a string is the class
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {string | Attributes} attributes @param {Child[]} children
 */
function dress(element, attributes, children) {
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (value === undefined || value === false || value === "") continue;
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(fragment(children));
  return element;
}

/** @param {Child} child */
function fragment(child, into = new DocumentFragment()) {
  if (Array.isArray(child)) for (const each of child) fragment(each, into);
  else if (child) into.append(child);
  return into;
}

/**
 * Replaces what is in an element. If the keyboard's focus was there, it moves to the same control.
 * @param {Element} parent @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && identity(document.activeElement);
  parent.replaceChildren(fragment(children));
  if (!focused) return;
  const twin = [...parent.querySelectorAll("a, button")].find((it) => identity(it) === focused);
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
}

/** @param {Element | null} control */
function identity(control) {
  return control?.getAttribute("href") ?? control?.getAttribute("aria-label") ?? control?.textContent;
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Redraws an element only if its data has changed, so that selections and open folds survive.
 * @param {Element} parent @param {unknown} data @param {() => Child} draw
 */
export function redraw(parent, data, draw) {
  const digest = JSON.stringify(data);
  if (drawn.get(parent) === digest) return;
  drawn.set(parent, digest);
  fill(parent, draw());
}
