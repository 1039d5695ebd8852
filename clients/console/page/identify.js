import { call } from "./api.js";
import { h, verbatim } from "./dom.js";
import { evidence } from "./evidence.js";
import { describeError, Outlet } from "./outlet.js";
import { probePanel } from "./probe.js";
import { recordButton } from "./record.js";
import { galleryNamed, may, on, refreshGalleries, session } from "./session.js";
import { attributeLine, checkbox, form, notice, paragraph, placeholder } from "./widgets.js";
import { comparisonOdds, count, searchPhrase, searchSentence } from "./words.js";

/**
 * @param {Replies["Identify"]} reply
 * @param {number} subjects
 */
function verdict({ candidates, matches_only }, subjects) {
  const matches = candidates.filter(({ is_match }) => is_match);
  if (matches.length === 1) {
    const title = ["Match: ", verbatim(matches[0].subject_id)];
    return notice("good", title, paragraph(searchSentence(matches[0].score, subjects)));
  }
  if (matches.length > 1) {
    const advice = "One person may be enrolled more than once. Look at each before you decide.";
    return notice("warn", `${matches.length} subjects match`, paragraph(advice));
  }
  const text = [
    `Nobody among ${count(subjects, "subject")} is close enough.`,
    matches_only && "Your roles show you matches only.",
    subjects > 0 && "If you expected a match, add another finger or capture this one again.",
  ];
  return notice("plain", "No match", paragraph(text.filter(Boolean).join(" ")));
}

/**
 * @param {Candidate} candidate
 * @param {number} rank
 * @param {number} subjects
 * @param {boolean} namesGallery
 */
function candidateRow(candidate, rank, subjects, namesGallery) {
  const { subject_id, gallery, score, is_match, attributes } = candidate;
  const name = h(
    "span",
    "name",
    h("strong", {}, verbatim(subject_id)),
    namesGallery && h("span", "chip", gallery),
    is_match && h("span", "chip good", "Match"),
  );
  const odds = h("span", "odds muted", searchPhrase(score, subjects));
  return h(
    "button",
    { type: "button", class: "candidate" },
    h("span", "rank", String(rank)),
    h("span", "who", name, attributeLine(attributes)),
    h("span", { class: "score", title: "Score" }, score.toFixed(1)),
    odds,
  );
}

/**
 * @param {Candidate} candidate
 * @param {number} subjects
 * @param {Picture[]} probes
 */
async function candidateDetail(candidate, subjects, probes) {
  const { gallery, subject_id, score, is_match, explanation } = candidate;
  const title = h("h2", {}, verbatim(subject_id));
  const odds = is_match
    ? comparisonOdds(score)
    : `Not a match. ${comparisonOdds(score)} ${searchSentence(score, subjects)}`;
  return [
    h(
      "div",
      "row spread",
      h("div", {}, title, h("p", "muted", odds)),
      recordButton(gallery, subject_id),
    ),
    await evidence(gallery, subject_id, explanation, probes).catch(describeError),
  ];
}

/**
 * @param {Candidate[]} candidates
 * @param {string[]} galleries
 * @param {number} subjects
 * @param {Picture[]} probes
 */
async function ranking(candidates, galleries, subjects, probes) {
  const detail = new Outlet();
  const rows = candidates.map((each, i) =>
    candidateRow(each, i + 1, subjects, galleries.length > 1),
  );
  const choose = (/** @type {number} */ chosen) => {
    for (const [i, row] of rows.entries()) row.setAttribute("aria-pressed", String(i === chosen));
    return detail.show(() => candidateDetail(candidates[chosen], subjects, probes));
  };
  for (const [i, row] of rows.entries()) row.addEventListener("click", () => choose(i));
  await choose(0);
  const items = rows.map((row) => h("li", {}, row));
  const list = h("ol", { class: "panel candidates", "aria-label": "Candidates" }, ...items);
  return h("div", "ranking", list, h("section", "panel", detail.element));
}

/**
 * @param {import("./captures.js").Snapshot} probe
 * @param {string[]} galleries
 * @param {boolean} across_positions
 */
async function search(probe, galleries, across_positions) {
  const mayRead = galleries.every((gallery) => may("read", gallery));
  const request = { samples: probe.samples, galleries, across_positions };
  const [reply] = await Promise.all([
    call("Identify", { ...request, explain: mayRead, include_attributes: mayRead }),
    // The odds depend on how many subjects there are now.
    refreshGalleries(),
  ]).catch(probe.blameFile);
  const sizes = galleries.map((name) => Number(galleryNamed(name)?.subject_count ?? 0));
  const subjects = sizes.reduce((sum, size) => sum + size);
  const { candidates, fingers, notices } = reply;
  return [
    verdict(reply, subjects),
    ...probe.warnings(notices),
    candidates.length > 0 &&
      (await ranking(candidates, galleries, subjects, probe.picturesOf(fingers))),
  ];
}

/** @returns {View} */
export function identifyView() {
  const results = new Outlet(
    placeholder("No search yet", "The candidates will be listed here, each beside the probe."),
  );
  const { captures, element } = probePanel(() => results.clear());
  const everywhere = checkbox("All my galleries");
  const across = checkbox("Hands may be swapped");
  const searchable = () =>
    session.galleries.map(({ name }) => name).filter((g) => may("search", g));

  const submit = () =>
    results.show(async () => {
      const hindrance = captures.hindrance();
      if (hindrance) return [hindrance];
      const galleries = everywhere.input.checked ? searchable() : [session.gallery];
      return search(captures.snapshot(), galleries, across.input.checked);
    });
  const go = h("button", "primary", "Search");
  const controls = form("controls", submit, everywhere.label, across.label, go);
  controls.addEventListener("change", () => results.clear());
  on("outdated", () => results.clear());

  return {
    title: "Identify",
    summary: "Find the person whose fingers these are.",
    role: "search",
    content: h("div", "stack", h("section", "panel inquiry", element, controls), results.element),
    onShow: () => {
      everywhere.label.hidden = searchable().length < 2;
    },
  };
}
