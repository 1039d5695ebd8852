import { alignedSweep } from "./aligned_sweep.js";
import { call } from "./api.js";
import { h, verbatim } from "./dom.js";
import { enrolledPictures, evidence, sideNames } from "./evidence.js";
import { Outlet } from "./outlet.js";
import { probePanel } from "./probe.js";
import { recordButton } from "./record.js";
import { may, on, session } from "./session.js";
import { field, form, notice, paragraph, placeholder, textInput } from "./widgets.js";
import { comparisonOdds } from "./words.js";

/** @typedef {import("./captures.js").Snapshot} Snapshot */
/** @typedef {{gallery: string, subject_id: string}} Claim */

/**
 * @param {Claim} claim
 * @param {Verdict} verdict
 */
function describe({ subject_id }, { score, is_match, score_withheld }) {
  const title = [is_match ? "Match with " : "No match with ", verbatim(subject_id)];
  const odds = score_withheld
    ? "Your roles show you the scores of matches only."
    : `Score ${score.toFixed(1)}. ${comparisonOdds(score)}`;
  const advice = is_match ? "" : " If you expected a match, capture the finger again.";
  return notice(is_match ? "good" : "plain", title, paragraph(odds + advice));
}

/**
 * @param {Claim} claim
 * @param {Child[]} content
 */
function panel({ gallery, subject_id }, ...content) {
  const title = h("h2", {}, verbatim(subject_id));
  const head = h("div", "row spread", title, recordButton(gallery, subject_id));
  return h("section", "panel stack comparison", head, ...content);
}

/**
 * @param {Claim} claim
 * @param {Snapshot} probe
 */
async function verifySweep(claim, probe) {
  if (probe.samples.length > 1) {
    const advice = paragraph("Remove the other files, and try again.");
    return [notice("warn", "A sweep is verified on its own", advice)];
  }
  const [{ sweep, position }] = probe.samples;
  const reply = await call("SweepVerify", { ...claim, sweep, position, include_path: true });
  if (reply.path.length === 0) return [describe(claim, reply)];
  const enrolled = await enrolledPictures(claim.gallery, claim.subject_id);
  const pictures = [probe.pictures[0], enrolled.at(reply.finger_index)];
  const names = sideNames(pictures.map((picture) => picture?.finger));
  return [describe(claim, reply), panel(claim, names, ...alignedSweep(reply.path, pictures))];
}

/**
 * The verdict on a claim, and what it rests on.
 * @param {Claim} claim
 * @param {Snapshot} probe
 */
export async function verify(claim, probe, across_positions = false) {
  if (probe.samples.some(({ sweep }) => sweep)) return verifySweep(claim, probe);
  const explain = may("read", claim.gallery);
  const request = { ...claim, samples: probe.samples, across_positions, explain };
  const reply = await call("Verify", request).catch(probe.blameFile);
  const probes = probe.picturesOf(reply.fingers);
  return [
    describe(claim, reply),
    ...probe.warnings(reply.notices),
    !reply.score_withheld &&
      panel(claim, await evidence(claim.gallery, claim.subject_id, reply.explanation, probes)),
  ];
}

/** @returns {View} */
export function verifyView() {
  const results = new Outlet(
    placeholder("Nothing verified yet", "The verdict will be shown here, with the alignment."),
  );
  const { captures, element } = probePanel(() => results.clear());
  const id = textInput({ required: true, oninput: () => results.clear() });
  const submit = () =>
    results.show(async () => {
      const hindrance = captures.hindrance();
      if (hindrance) return [hindrance];
      return verify({ gallery: session.gallery, subject_id: id.value.trim() }, captures.snapshot());
    });
  const go = h("button", "primary", "Verify");
  const controls = form("controls", submit, field("Subject id", id), go);
  on("outdated", () => results.clear());
  return {
    title: "Verify",
    summary: "Check that a sweep, or prints, are of one subject.",
    role: "search",
    content: h("div", "stack", h("section", "panel inquiry", element, controls), results.element),
  };
}
