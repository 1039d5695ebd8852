// Elements are built from nodes and text, never from markup, so that nothing a user typed can be
// taken for any.

/** @typedef {Record<string, string | number | boolean | undefined | EventListener>} Properties */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Properties} properties attributes, and listeners named as in "onclick"
 * @param {Child[]} children
 */
function build(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children in place of those that it has; false and undefined are left out
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
  return element;
}

/**
 * As `fill`, but a control's focus passes to its successor, which has the same data-key, or else to
 * the one that its data-heir names.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function refill(element, ...children) {
  const active = document.activeElement;
  const keys = active instanceof HTMLElement && element.contains(active) ? active.dataset : {};
  fill(element, ...children);
  const find = (key = "") => element.querySelector(`[data-key="${key}"]`);
  const successor = find(keys.key) ?? find(keys.heir);
  if (successor instanceof HTMLElement) successor.focus();
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Properties | string} properties or just the class
 * @param {Child[]} children
 */
export function h(tag, properties = {}, ...children) {
  const all = typeof properties === "string" ? { class: properties } : properties;
  return build(document.createElement(tag), all, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Properties} properties
 * @param {Child[]} children
 */
export function svg(tag, properties = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

// Controls, zero-width spaces and marks of direction, with which one id can pose as another.
const DECEIVING = /[\p{Cc}\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]/gu;

/**
 * A user's text, which can neither hide anything nor reorder what surrounds it.
 * @param {string} text
 */
export function verbatim(text) {
  const spell = (/** @type {string} */ mark) =>
    `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return h("bdi", {}, text.replace(DECEIVING, spell));
}
