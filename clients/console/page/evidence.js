// How a score came about: the probe beside the subject, finger by finger.

import { alignedSweep } from "./aligned_sweep.js";
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { pairedPrints } from "./paired_prints.js";
import { may } from "./session.js";
import { button } from "./widgets.js";
import { positionName, UNKNOWN_POSITION } from "./words.js";

/**
 * @param {string} gallery
 * @param {string} subject_id
 * @returns {Promise<Picture[]>} none if the operator may not see them
 */
export async function enrolledPictures(gallery, subject_id) {
  return may("read", gallery) ? (await call("ViewSubject", { gallery, subject_id })).pictures : [];
}

/** @param {(Finger | undefined)[]} fingers of the probe and the reference */
export function sideNames(fingers) {
  const names = ["Probe", "Enrolled"].map((side, i) => {
    const { position = UNKNOWN_POSITION, quality } = fingers[i] ?? {};
    const known = [
      position !== UNKNOWN_POSITION && positionName(position),
      quality !== undefined && `quality ${quality}`,
    ];
    const details = h("span", "muted", known.filter(Boolean).join(", "));
    return h("span", {}, h("strong", {}, side), " ", details);
  });
  return h("div", "side-names small", ...names);
}

/**
 * @param {FingerComparison} comparison
 * @param {Picture[]} probes
 * @param {Picture[]} references
 */
function sideBySide(comparison, probes, references) {
  const { probe, reference, path } = comparison;
  const enrolled = references.at(reference.finger_index);
  // The record may have changed since the comparison, and marks on another image would mislead.
  const isSame = JSON.stringify(enrolled?.finger) === JSON.stringify(reference.finger);
  const pictures = [probes.at(probe.finger_index), isSame ? enrolled : undefined];
  const names = sideNames([probe.finger, reference.finger]);
  if (path.length > 0) return [names, ...alignedSweep(path, pictures)];
  if (probe.minutiae.length + reference.minutiae.length === 0) {
    return [h("p", "muted", "The sweep could not be aligned with this finger.")];
  }
  const images = pictures.map((picture) => picture?.image);
  return [names, ...pairedPrints(comparison, images)];
}

/**
 * @param {string} gallery
 * @param {string} subjectId
 * @param {Explanation | undefined} explanation
 * @param {Picture[]} probes
 */
export async function evidence(gallery, subjectId, explanation, probes) {
  const comparisons = explanation?.comparisons ?? [];
  if (comparisons.length === 0) {
    const why = explanation
      ? "No finger was compared. Check that the positions are right."
      : "To see the prints side by side you need the “read” role in every gallery searched.";
    return h("p", "muted", why);
  }
  const references = await enrolledPictures(gallery, subjectId);
  const body = h("div", "stack");
  const choose = (/** @type {number} */ chosen) => {
    for (const [i, tab] of tabs.entries()) tab.setAttribute("aria-pressed", String(i === chosen));
    fill(body, ...sideBySide(comparisons[chosen], probes, references));
  };
  const tabs = comparisons.map(({ probe, reference, share }, i) => {
    const position = [probe, reference].find(({ finger }) => finger.position !== UNKNOWN_POSITION);
    const name = position ? positionName(position.finger.position) : `Finger ${i + 1}`;
    const title = "This finger’s share of the score";
    return button(`${name} · ${Math.round(100 * share)}%`, () => choose(i), { title });
  });
  choose(0);
  const group = { class: "segments", role: "group", "aria-label": "Fingers and their shares" };
  return h("div", "stack", tabs.length > 1 && h("div", group, ...tabs), body);
}
