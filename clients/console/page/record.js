// One subject's record, in a dialog that any view can open.

import { call } from "./api.js";
import { fill, h, verbatim } from "./dom.js";
import { Outlet } from "./outlet.js";
import { may, outdate } from "./session.js";
import { tenPrintCard, tile } from "./tiles.js";
import { attributeEntries, button, facts, notice, paragraph } from "./widgets.js";
import { count, time, UNKNOWN_POSITION } from "./words.js";

/** @param {Picture[]} pictures */
function fingers(pictures) {
  const tilesAt = (/** @type {string} */ position) =>
    pictures.filter(({ finger }) => finger.position === position).map((each) => tile(each));
  const unplaced = tilesAt(UNKNOWN_POSITION);
  return [
    unplaced.length < pictures.length &&
      tenPrintCard((slot, position) => {
        const tiles = tilesAt(position);
        slot.append(...(tiles.length > 0 ? tiles : [h("span", "vacant absent", "None")]));
      }),
    unplaced.length > 0 && h("span", "slot-name", "Position unknown"),
    unplaced.length > 0 && h("div", "tray", ...unplaced),
  ];
}

/**
 * A button that asks before it deletes.
 * @param {Subject} subject
 * @param {(task: () => Promise<Child[]>) => void} run
 */
function deletion({ gallery, subject_id, revision, fingers }, run) {
  const place = h("div");
  const remove = async () => {
    // What is deleted is the record that the operator saw.
    await call("DeleteSubject", { gallery, subject_id, expected_revision: revision });
    outdate();
    return [notice("good", ["Deleted ", verbatim(subject_id)])];
  };
  const ask = () => {
    const keep = button("Keep", () => {
      fill(place, start);
      start.focus();
    });
    const confirm = button("Delete for good", () => run(remove), { class: "danger" });
    const text = `The record and its ${count(fingers.length, "impression")} cannot be brought back.`;
    const title = ["Delete ", verbatim(subject_id), "?"];
    fill(place, notice("bad", title, paragraph(text), h("div", "row", keep, confirm)));
    keep.focus();
  };
  const start = button("Delete this subject", ask, { class: "danger" });
  return fill(place, start);
}

/**
 * @param {string} gallery
 * @param {string} subject_id
 */
export function openRecord(gallery, subject_id) {
  const body = new Outlet();
  const close = button("Close", () => dialog.close());
  const head = h("div", "row spread", h("h2", { id: "record" }, verbatim(subject_id)), close);
  const properties = { "aria-labelledby": "record", onclose: () => dialog.remove() };
  const dialog = h("dialog", properties, h("div", "stack", head, body.element));
  document.body.append(dialog);
  dialog.showModal();

  const run = (/** @type {() => Promise<Child[]>} */ task) => {
    close.focus();
    fill(body.element);
    body.show(task);
  };
  run(async () => {
    const { subject, pictures } = await call("ViewSubject", { gallery, subject_id });
    const attributes = attributeEntries(subject.attributes);
    const others = subject.different_from.flatMap((id) => [", ", verbatim(id)]).slice(1);
    return [
      facts([
        ["Gallery", subject.gallery],
        ["Enrolled", time(subject.create_time)],
        ["Last changed", time(subject.update_time)],
        ["Revision", subject.revision],
      ]),
      attributes.length > 0 && facts(attributes, "facts attributes"),
      others.length > 0 && paragraph("Judged to be a different person from ", ...others, "."),
      ...fingers(pictures),
      may("change", gallery) && deletion(subject, run),
    ];
  });
}

/**
 * @param {string} gallery
 * @param {string} subjectId
 */
export function recordButton(gallery, subjectId) {
  return may("read", gallery) && button("Open the record", () => openRecord(gallery, subjectId));
}
