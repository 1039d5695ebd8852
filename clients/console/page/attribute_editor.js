import { fill, h } from "./dom.js";
import { button, textInput } from "./widgets.js";

/** Rows of a name and a value, for a form. */
export class AttributeEditor {
  #rows = h("div", "stack tight");
  #add = button("Add an attribute", () => this.#addRow(), { class: "quiet" });
  element = h("fieldset", "stack tight", h("legend", {}, "Attributes"), this.#rows, this.#add);

  constructor() {
    this.element.addEventListener("input", () => this.#validate());
  }

  /** @returns {Attributes} */
  values() {
    const entries = this.#inputs().map((pair) => pair.map(({ value }) => value.trim()));
    return Object.fromEntries(entries.filter(([name]) => name));
  }

  clear() {
    fill(this.#rows);
  }

  #inputs() {
    return [...this.#rows.children].map((row) => [...row.querySelectorAll("input")]);
  }

  // Either fault would silently lose a value.
  #validate() {
    const seen = new Set();
    for (const [nameInput, valueInput] of this.#inputs()) {
      const name = nameInput.value.trim();
      let fault = "";
      if (name && seen.has(name)) fault = "Another attribute has this name.";
      if (!name && valueInput.value.trim()) fault = "Give this value a name.";
      nameInput.setCustomValidity(fault);
      seen.add(name);
    }
  }

  #addRow() {
    const [name, value] = ["Name", "Value"].map((placeholder) =>
      textInput({ placeholder, "aria-label": `Attribute ${placeholder.toLowerCase()}` }),
    );
    const remove = () => {
      row.remove();
      this.#validate();
      this.#add.focus();
    };
    const remover = button("×", remove, { class: "quiet", "aria-label": "Remove the attribute" });
    const row = h("div", "attribute-row", name, value, remover);
    this.#rows.append(row);
    name.focus();
  }
}
