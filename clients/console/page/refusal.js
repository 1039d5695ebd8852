// What the duplicate check has against an enrolment, and what the operator can do about it.

import { h, verbatim } from "./dom.js";
import { Outlet } from "./outlet.js";
import { recordButton } from "./record.js";
import { may } from "./session.js";
import { verify } from "./verify.js";
import { button, field, form, notice, paragraph, textInput } from "./widgets.js";
import { comparisonOdds, positionName } from "./words.js";

/** @param {(reason: string) => void} override */
function overrideForm(override) {
  const reason = textInput({ required: true, pattern: ".*\\S.*" });
  return form(
    "row end",
    () => override(reason.value.trim()),
    field("If the check is wrong, say why. This goes to the audit log.", reason),
    h("button", "danger", "Enrol anyway"),
  );
}

/**
 * @param {Refusal} refusal
 * @param {{gallery: string, subject_id: string}} enrolment
 * @param {import("./captures.js").Snapshot} fingers
 * @param {(reason: string) => void} override
 */
export function describeRefusal(refusal, { gallery, subject_id }, fingers, override) {
  const comparison = new Outlet();
  /**
   * @param {string} id
   * @param {string} text
   * @param {boolean} acrossPositions as the check that found it
   */
  const row = (id, text, acrossPositions) => {
    const compare = () =>
      comparison.show(() => verify({ gallery, subject_id: id }, fingers, acrossPositions));
    const who = h("span", "grow", h("strong", {}, verbatim(id)), " ", text);
    const comparer = may("search", gallery) && button("Compare", compare);
    return h("li", "row", who, comparer, recordButton(gallery, id));
  };

  const rows = refusal.duplicates.map((duplicate) =>
    row(duplicate.subject_id, `has these fingers. ${comparisonOdds(duplicate.score)}`, true),
  );
  const mismatched = refusal.mismatched_positions.map((each) => positionName(each).toLowerCase());
  const isMismatch = rows.length === 0 && mismatched.length > 0;
  if (mismatched.length > 0) {
    rows.push(row(subject_id, `has a different ${mismatched.join(" and ")}.`, false));
  }

  const title = isMismatch
    ? "Not enrolled: these fingers are not that subject’s"
    : "Not enrolled: this person seems to be here already";
  const advice = isMismatch
    ? "Check the id and the positions of the fingers."
    : "If it is the same person, add the fingers to the record that is there.";
  return [
    notice(
      "bad",
      title,
      rows.length > 0 && h("ul", "stack tight", ...rows),
      paragraph(`Nothing was stored. ${advice}`),
      may("adjudicate", gallery)
        ? overrideForm(override)
        : paragraph("If the check is wrong, someone with the “adjudicate” role can override it."),
    ),
    comparison.element,
  ];
}
