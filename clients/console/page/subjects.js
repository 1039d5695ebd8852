import { call } from "./api.js";
import { h, verbatim } from "./dom.js";
import { Outlet } from "./outlet.js";
import { openRecord } from "./record.js";
import { galleryNamed, on, refreshGalleries, session } from "./session.js";
import { attributeLine, button, form, placeholder, table, textInput } from "./widgets.js";
import { count, DIGITS, HANDS, number, positionOf, time } from "./words.js";

const PAGE_SIZE = 50;

/**
 * The card in small: a dot for each position, filled if the subject has that finger.
 * @param {Finger[]} fingers
 */
function fingerDots(fingers) {
  const held = new Set(fingers.map(({ position }) => position));
  const dots = HANDS.flatMap((hand) =>
    DIGITS.map((digit) => h("i", held.has(positionOf(hand, digit)) ? "held" : "")),
  );
  const sweeps = fingers.filter(({ stripe_count }) => stripe_count > 0).length;
  const prints = fingers.length - sweeps;
  const text = [prints > 0 && count(prints, "print"), sweeps > 0 && count(sweeps, "sweep")];
  const card = h("span", { class: "dots", "aria-hidden": "true" }, ...dots);
  return h("span", "holdings", card, text.filter(Boolean).join(", "));
}

/** @param {Subject} subject */
function row({ gallery, subject_id, attributes, fingers, create_time }, index = 0) {
  const onclick = () => openRecord(gallery, subject_id);
  const properties = { type: "button", class: "link", "data-key": `row-${index}`, onclick };
  return [
    h("button", properties, verbatim(subject_id)),
    attributeLine(attributes),
    fingerDots(fingers),
    h("span", "muted unbroken", time(create_time)),
  ];
}

/** @returns {View} */
export function subjectsView() {
  const listing = new Outlet();
  // The token of each page up to the one that is shown, in this gallery.
  let trail = { gallery: "", tokens: [""] };

  /**
   * @param {string[]} tokens
   * @returns {Promise<Child[]>}
   */
  async function page(tokens) {
    const { gallery } = session;
    const request = { gallery, page_size: PAGE_SIZE, page_token: tokens.at(-1) };
    const [reply] = await Promise.all([call("ListSubjects", request), refreshGalleries()]);
    const { subjects, next_page_token } = reply;
    if (subjects.length === 0) {
      if (tokens.length > 1) return page(tokens.slice(0, -1));
      return [placeholder("Nobody is enrolled here", "Use Enrol, or “whorl enroll” for many.")];
    }
    trail = { gallery, tokens };
    /** @type {(label: string, to: string[] | false, heir: string) => Child} */
    const turner = (label, to, heir) =>
      to && button(label, () => load(to), { "data-key": label, "data-heir": heir });
    const before = PAGE_SIZE * (tokens.length - 1);
    const total = count(galleryNamed(gallery)?.subject_count ?? 0, "subject");
    const range = `${number(before + 1)} to ${number(before + subjects.length)} of ${total}`;
    const pager = h(
      "div",
      "row",
      h("span", { class: "grow muted", role: "status" }, range),
      turner("Previous", tokens.length > 1 && tokens.slice(0, -1), "Next"),
      turner("Next", next_page_token !== "" && [...tokens, next_page_token], "Previous"),
    );
    const headings = ["Subject", "Attributes", "Fingers", "Enrolled"];
    return [h("section", "panel stack", pager, table(headings, subjects.map(row)))];
  }

  /** @param {string[]} tokens */
  function load(tokens = trail.gallery === session.gallery ? trail.tokens : [""]) {
    listing.show(() => page(tokens));
  }

  const id = textInput({ required: true, placeholder: "Subject id", "aria-label": "Subject id" });
  const open = () => openRecord(session.gallery, id.value.trim());
  const finder = form("row finder", open, id, h("button", {}, "Open"));
  const content = h("div", "stack", finder, listing.element);
  on("outdated", () => {
    if (trail.gallery !== session.gallery) listing.clear();
    else if (content.isConnected) load();
  });
  return {
    title: "Subjects",
    summary: "Everyone in this gallery, in the order of their enrolment.",
    role: "read",
    content,
    onShow: () => load(),
  };
}
