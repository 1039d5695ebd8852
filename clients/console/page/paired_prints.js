// Two prints side by side, with the minutiae that the matcher took to be the same.

import { fill, h, svg } from "./dom.js";
import { boxAround, drawImage, drawMinutia, viewBox } from "./plate.js";
import { checkbox, stepper } from "./widgets.js";
import { count } from "./words.js";

/** @typedef {import("./plate.js").Box} Box */

const GAP = 14;
const MARGIN = 30;
// So that a small print is not blown up, and the plates keep their shape.
const LEAST_SIDE = 280;
const LEAST_ASPECT = 0.95;

/** @param {FingerComparison["alignment"]} alignment */
function matrixOf(alignment) {
  const { rotation_degrees = 0, shift_x = 0, shift_y = 0 } = alignment ?? {};
  return new DOMMatrix().translate(shift_x, shift_y).rotate(-rotation_degrees);
}

/**
 * What each side shows: the same skin if the probe is laid on the reference, and else its own
 * minutiae. Both are at one scale.
 * @param {DOMPoint[][]} points
 * @param {boolean} isAligned
 * @returns {Box[]}
 */
function windowsFor(points, isAligned) {
  const boxes = points.map((own) =>
    isAligned || own.length === 0 ? boxAround(points.flat(), MARGIN) : boxAround(own, MARGIN),
  );
  const height = Math.max(LEAST_SIDE, ...boxes.map((box) => box.height));
  const width = Math.max(height * LEAST_ASPECT, ...boxes.map((box) => box.width));
  return boxes.map((box) => ({
    x: box.x + (box.width - width) / 2,
    y: box.y + (box.height - height) / 2,
    width,
    height,
  }));
}

/**
 * @param {FingerComparison} comparison
 * @param {(Jpeg | undefined)[]} images of the probe and the reference
 * @param {boolean} isAligned
 * @returns the drawing, and the parts of it that belong to each pair, from the top down
 */
function draw(comparison, images, isAligned) {
  const minutiae = [comparison.probe.minutiae, comparison.reference.minutiae];
  const matrices = [matrixOf(isAligned ? comparison.alignment : undefined), new DOMMatrix()];
  const points = minutiae.map((list, side) => list.map((m) => matrices[side].transformPoint(m)));
  const windows = windowsFor(points, isAligned);
  const { width, height } = windows[0];
  const lefts = [0, width + GAP];

  const marks = minutiae.map((list) => list.map((minutia) => drawMinutia(minutia, "unpaired")));
  const plates = windows.map((window, side) => {
    const image = images[side];
    return svg(
      "svg",
      { x: lefts[side], width, height, viewBox: viewBox(window) },
      svg("rect", { class: "paper", ...window }),
      svg("g", { transform: matrices[side].toString() }, image && drawImage(image), ...marks[side]),
    );
  });

  const pairs = comparison.pairs
    .map(({ probe, reference }) => [probe, reference])
    .sort((a, b) => points[1][a[1]].y - points[1][b[1]].y)
    .map((indexes) => {
      const [from, to] = indexes.map((index, side) => {
        marks[side][index].classList.replace("unpaired", "paired");
        const { x, y } = points[side][index];
        return { cx: x - windows[side].x + lefts[side], cy: y - windows[side].y };
      });
      const line = svg("line", { x1: from.cx, y1: from.cy, x2: to.cx, y2: to.cy });
      const rings = [from, to].map((centre) => svg("circle", { r: 12, ...centre }));
      return svg("g", { class: "pair" }, line, ...rings);
    });

  const properties = {
    class: "drawing",
    viewBox: `0 0 ${2 * width + GAP} ${height}`,
    role: "img",
    "aria-label": `The probe and the enrolled print, with ${count(pairs.length, "pair")} marked`,
  };
  return { drawing: svg("svg", properties, ...plates, ...pairs), pairs };
}

/** @param {FingerComparison} comparison */
function summary({ pairs, probe, reference, alignment }) {
  if (!alignment) return "These two prints could not be aligned at all.";
  const degrees = Math.round(alignment.rotation_degrees);
  const turn = `${Math.abs(degrees)}° ${degrees < 0 ? "clockwise" : "counter-clockwise"}`;
  return (
    `${count(pairs.length, "pair")} among ${probe.minutiae.length} and ` +
    `${reference.minutiae.length} minutiae` +
    (degrees === 0 ? "." : `, with the probe turned ${turn}.`)
  );
}

/**
 * @param {FingerComparison} comparison
 * @param {(Jpeg | undefined)[]} images of the probe and the reference
 */
export function pairedPrints(comparison, images) {
  const stage = h("div", "stage");
  const aligned = checkbox("Align", comparison.alignment !== undefined);
  const joined = checkbox("Join pairs");
  const marked = checkbox("Minutiae", true);
  /** @type {Element[]} */
  let pairs = [];
  const total = comparison.pairs.length;
  const chosen = stepper("Pair", total, (number) => {
    for (const [i, pair] of pairs.entries()) pair.classList.toggle("chosen", i + 1 === number);
    return number === 0 ? "Step through the pairs" : `Pair ${number} of ${total}`;
  });

  const restyle = () => {
    stage.classList.toggle("joined", joined.input.checked);
    stage.classList.toggle("bare", !marked.input.checked);
  };
  const redraw = () => {
    const drawn = draw(comparison, images, aligned.input.checked);
    pairs = drawn.pairs;
    for (const [i, pair] of pairs.entries()) {
      pair.addEventListener("pointerenter", () => chosen.set(i + 1));
    }
    fill(stage, drawn.drawing);
    chosen.set(0);
  };
  aligned.input.addEventListener("change", redraw);
  for (const { input } of [joined, marked]) input.addEventListener("change", restyle);
  redraw();

  const legend = h("span", "legend", h("span", "paired", "Paired"), h("span", {}, "Unpaired"));
  return [
    stage,
    h("p", "row spread small", h("span", {}, summary(comparison)), legend),
    total > 0 && h("div", "row small", aligned.label, joined.label, marked.label, chosen.element),
  ];
}
