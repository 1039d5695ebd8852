// A finger with its quality, and ten of them as a card.

import { h, svg } from "./dom.js";
import { drawImage, drawMinutia, extentOf, viewBox } from "./plate.js";
import { count, DIGITS, grade, HANDS, positionName, positionOf } from "./words.js";

/** @param {Finger} finger */
function rating(finger) {
  if (finger.stripe_count > 0) {
    return [h("strong", {}, "Sweep"), h("span", {}, count(finger.stripe_count, "stripe"))];
  }
  const { word, tone } = grade(finger);
  const { quality } = finger;
  return [
    h("strong", `grade ${tone}`, word, quality !== undefined && ` · quality ${quality}`),
    h("span", {}, count(finger.minutia_count, "minutia", "minutiae")),
    tone === "bad" && h("span", "grade bad", "Capture it again"),
  ];
}

/**
 * @param {Picture} picture
 * @param {Child[]} extras for the end of the caption
 */
export function tile({ finger, minutiae, image }, ...extras) {
  const plate = svg(
    "svg",
    {
      class: "plate",
      viewBox: viewBox(extentOf(minutiae, image)),
      role: "img",
      "aria-label": positionName(finger.position),
    },
    image && drawImage(image),
    ...minutiae.map((minutia) => drawMinutia(minutia)),
  );
  return h("figure", "tile", plate, h("figcaption", {}, ...rating(finger), ...extras));
}

/**
 * As on paper: the right hand above the left, each from the thumb.
 * @param {(slot: HTMLElement, position: string) => void} fillSlot
 */
export function tenPrintCard(fillSlot) {
  const slots = HANDS.flatMap((hand) =>
    DIGITS.map((digit) => {
      const position = positionOf(hand, digit);
      const name = positionName(position);
      const properties = { class: "slot", role: "group", "aria-label": name };
      const slot = h("div", properties, h("span", "slot-name", name));
      fillSlot(slot, position);
      return slot;
    }),
  );
  return h("div", "card", ...slots);
}
