// A sweep beside what was enrolled, with the stripes that show the same skin tied together.

import { h, svg } from "./dom.js";
import { drawImage } from "./plate.js";
import { stepper } from "./widgets.js";
import { count } from "./words.js";

const DPI = 500;
const HEIGHT = 320;
const WIDTH = 280;
const GAP = 120;
const TIES = 24;
const CHART = { width: 320, height: 64, left: 34, top: 8 };

/**
 * One side of the drawing, where `y` gives the height of a stripe, or of an image's line.
 * @param {Picture | undefined} picture
 * @param {number[]} steps the stripes or lines on the path
 * @param {number} left
 */
function side(picture, steps, left) {
  const image = picture?.stripes ?? picture?.image;
  const rows = picture?.finger.stripe_count || image?.height || Math.max(...steps) + 1;
  const box = { x: left, y: 0, width: WIDTH, height: HEIGHT };
  // Stripes take the height of the image that they were put together into.
  const shown = { ...box };
  if (image && picture?.image) {
    const width = picture.stripes ? (image.width * DPI) / picture.finger.dpi : image.width;
    const scale = Math.min(WIDTH / width, HEIGHT / picture.image.height);
    [shown.width, shown.height] = [scale * width, scale * picture.image.height];
    [shown.x, shown.y] = [left + (WIDTH - shown.width) / 2, (HEIGHT - shown.height) / 2];
  }
  return {
    parts: [svg("rect", { class: "paper", ...box }), image && drawImage(image, shown)],
    y: (/** @type {number} */ row) => shown.y + (shown.height * (row + 0.5)) / rows,
  };
}

/**
 * A quantity along the path, on a scale that is even about zero.
 * @param {string} title
 * @param {number[]} values
 * @param {number} leastReach so that noise does not fill the chart
 */
function chart(title, values, leastReach) {
  const { width, height, left, top } = CHART;
  const reach = Math.ceil(Math.max(leastReach, ...values.map(Math.abs)));
  const x = (/** @type {number} */ i) => left + (width * i) / Math.max(1, values.length - 1);
  const y = (/** @type {number} */ value) => top + (height * (1 - value / reach)) / 2;
  const grid = [reach, 0, -reach].flatMap((value) => [
    svg("path", { class: "grid", d: `M${left} ${y(value)}h${width}` }),
    svg("text", { x: left - 6, y: y(value) + 4 }, String(value)),
  ]);
  const points = values.map((value, i) => `${x(i)},${y(value)}`).join(" ");
  const dot = svg("circle", { r: 4 });
  const viewBox = `0 0 ${left + width + 6} ${height + 2 * top}`;
  const properties = { viewBox, role: "img", "aria-label": title };
  const plot = svg("svg", properties, ...grid, svg("polyline", { points }), dot);
  return {
    element: h("figure", "chart", h("figcaption", {}, title), plot),
    mark: (/** @type {number} */ i) =>
      dot.setAttribute("transform", `translate(${x(i)} ${y(values[i])})`),
  };
}

/**
 * @param {AlignmentStep[]} path
 * @param {(Picture | undefined)[]} pictures of the probe and the reference
 */
export function alignedSweep(path, [probe, reference]) {
  const stripes = path.map((step) => step.probe_stripe);
  const left = side(probe, stripes, 0);
  const rows = path.map((step) => step.reference_stripe);
  const right = side(reference, rows, WIDTH + GAP);
  const tie = (/** @type {AlignmentStep} */ step, reach = 0) => {
    const [from, to] = [left.y(step.probe_stripe), right.y(step.reference_stripe)];
    const bend = `C${WIDTH + GAP / 2} ${from} ${WIDTH + GAP / 2} ${to} ${WIDTH + GAP} ${to}`;
    return `M${WIDTH - reach} ${from}H${WIDTH}${bend}h${reach}`;
  };
  const spacing = Math.ceil(path.length / TIES);
  const ties = path.filter((_, i) => i % spacing === 0 || i === path.length - 1);
  const cursor = svg("path", { class: "tie chosen" });
  const drawing = svg(
    "svg",
    {
      class: "drawing",
      viewBox: `0 0 ${2 * WIDTH + GAP} ${HEIGHT}`,
      role: "img",
      "aria-label": "The sweep and the enrolled finger, with lines between the same skin",
    },
    ...left.parts,
    ...right.parts,
    ...ties.map((step) => svg("path", { class: "tie", d: tie(step) })),
    cursor,
  );

  const shifts = path.map((step) => step.shift);
  const angles = path.map((step) => step.angle_degrees);
  const charts = [chart("Sideways shift, pixels", shifts, 10), chart("Turn, degrees", angles, 5)];
  const unit = reference?.finger.stripe_count === 0 ? "line" : "stripe";
  const move = (/** @type {number} */ i) => {
    cursor.setAttribute("d", tie(path[i], WIDTH));
    for (const { mark } of charts) mark(i);
    return (
      `Stripe ${stripes[i]} lies on ${unit} ${rows[i]}, ` +
      `shifted ${shifts[i].toFixed(1)} pixels and turned ${angles[i].toFixed(1)}°`
    );
  };
  const aligned = count(new Set(stripes).size, "stripe");
  const total = probe ? ` of ${probe.finger.stripe_count}` : "";
  return [
    h("div", "stage", drawing),
    h("p", "small", `The alignment ties ${aligned}${total} to the enrolled finger.`),
    stepper("Stripe", path.length - 1, move, path.length >> 1).element,
    h("div", "charts", ...charts.map(({ element }) => element)),
  ];
}
