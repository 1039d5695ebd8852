import { h, verbatim } from "./dom.js";

/**
 * @param {string} label
 * @param {() => void} onclick
 * @param {import("./dom.js").Properties} properties
 */
export function button(label, onclick, properties = {}) {
  return h("button", { type: "button", onclick, ...properties }, label);
}

/**
 * @param {string} className
 * @param {() => void} submit
 * @param {Child[]} children
 */
export function form(className, submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { class: className, onsubmit }, ...children);
}

/**
 * An input that the browser neither remembers nor sends to a spelling service.
 * @param {import("./dom.js").Properties} properties
 */
export function textInput(properties = {}) {
  return h("input", { type: "text", autocomplete: "off", spellcheck: "false", ...properties });
}

/** @param {[value: string, label: string][]} choices */
export function select(choices) {
  return h("select", {}, ...choices.map(([value, label]) => h("option", { value }, label)));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", "field", h("span", {}, label), control);
}

/** @param {string} text */
export function checkbox(text, checked = false) {
  const input = h("input", { type: "checkbox", checked });
  return { input, label: h("label", "check", input, text) };
}

/**
 * A slider with a line of text that says where it stands.
 * @param {string} label
 * @param {number} last
 * @param {(value: number) => string} move shows a value from 0 to `last`, and describes it
 */
export function stepper(label, last, move, first = 0) {
  const input = h("input", { type: "range", max: last, value: first, "aria-label": label });
  const text = h("span");
  const set = (/** @type {number} */ value) => {
    input.valueAsNumber = value;
    text.textContent = move(value);
    input.setAttribute("aria-valuetext", text.textContent);
  };
  input.addEventListener("input", () => set(input.valueAsNumber));
  set(first);
  return { set, element: h("div", "stepper", input, text) };
}

/**
 * @param {"good" | "warn" | "bad" | "plain"} tone
 * @param {Child | Child[]} title
 * @param {Child[]} body
 */
export function notice(tone, title, ...body) {
  const role = tone === "bad" ? "alert" : "status";
  const heading = h("p", "title", ...[title].flat());
  return h("div", { class: `notice ${tone}`, role }, heading, ...body);
}

/** @param {Child[]} children */
export function paragraph(...children) {
  return h("p", {}, ...children);
}

/**
 * @param {string} title
 * @param {string} text
 */
export function placeholder(title, text) {
  return h("div", "placeholder", h("p", "title", title), paragraph(text));
}

/** @param {[term: Child, value: Child][]} entries */
export function facts(entries, className = "facts") {
  const rows = entries.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value)));
  return h("dl", className, ...rows);
}

/**
 * @param {Attributes} attributes
 * @returns {[Child, Child][]} by name
 */
export function attributeEntries(attributes) {
  const names = Object.keys(attributes).sort();
  return names.map((name) => [verbatim(name), verbatim(attributes[name])]);
}

/**
 * On one line, which is cut short if need be.
 * @param {Attributes} attributes
 */
export function attributeLine(attributes) {
  const entries = attributeEntries(attributes).map(([name, value]) =>
    h("span", {}, h("span", "muted", name), " ", value),
  );
  return h("span", "attribute-line", ...entries);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text)));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  return h("div", "scroller", h("table", {}, h("thead", {}, head), h("tbody", {}, ...body)));
}
