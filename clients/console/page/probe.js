import { Captures } from "./captures.js";
import { h, refill } from "./dom.js";
import { acceptDrops, chooser } from "./files.js";
import { button } from "./widgets.js";

/**
 * The place for the fingers that Identify and Verify ask about.
 * @param {() => void} onChange
 */
export function probePanel(onChange) {
  const tray = h("div", "tray");
  const captures = new Captures(() => {
    draw();
    onChange();
  });
  const add = (/** @type {import("./files.js").Source[]} */ sources) => captures.add(sources);

  function draw() {
    const tiles = captures.tiles("add");
    const isEmpty = tiles.length === 0;
    const invitation = chooser(
      "dropzone",
      { "data-key": "add" },
      add,
      h("strong", {}, isEmpty ? "Drop one person’s files here" : "Add another finger"),
      isEmpty && h("span", {}, "or choose them: images, templates, cards or sweeps"),
    );
    const clear = button("Clear", () => captures.clear(), { class: "quiet", "data-heir": "add" });
    refill(tray, ...tiles, h("div", "tray-end", invitation, !isEmpty && clear));
  }

  draw();
  const element = h("div", "probe", tray, captures.messages, captures.options);
  return { captures, element: acceptDrops(element, add) };
}
