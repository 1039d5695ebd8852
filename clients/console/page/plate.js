// Drawing a finger, in pixels at 500 dpi.

import { svg } from "./dom.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const MARGIN = 24;
const RING_RADIUS = 6;
const TAIL_LENGTH = 17;

/**
 * @param {{x: number, y: number}[]} points
 * @returns {Box}
 */
export function boxAround(points, margin = 0) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs) - margin, Math.min(...ys) - margin];
  return { x, y, width: Math.max(...xs) + margin - x, height: Math.max(...ys) + margin - y };
}

/**
 * All of the image, or without one all of the minutiae.
 * @param {Minutia[]} minutiae
 * @param {Jpeg} [image]
 * @returns {Box}
 */
export function extentOf(minutiae, image) {
  if (image) return { x: 0, y: 0, width: image.width, height: image.height };
  return boxAround(minutiae.length > 0 ? minutiae : [{ x: 0, y: 0 }], MARGIN);
}

/** @param {Box} box */
export function viewBox({ x, y, width, height }) {
  return `${x} ${y} ${width} ${height}`;
}

/**
 * @param {Jpeg} image
 * @param {Box} box that it is stretched to fill
 */
export function drawImage(image, box = extentOf([], image)) {
  const href = `data:image/jpeg;base64,${image.jpeg}`;
  return svg("image", { href, preserveAspectRatio: "none", ...box });
}

/**
 * A ring with a tail along the ridge.
 * @param {Minutia} minutia
 */
export function drawMinutia({ x, y, angle_degrees }, className = "") {
  const [r, tail] = [RING_RADIUS, TAIL_LENGTH];
  const d = `M${tail} 0H${r}A${r} ${r} 0 0 0 ${-r} 0A${r} ${r} 0 0 0 ${r} 0`;
  const transform = `translate(${x} ${y}) rotate(${-angle_degrees})`;
  return svg("path", { d, transform, class: `minutia ${className}` });
}
