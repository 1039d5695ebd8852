import { CallError, call } from "./api.js";
import { AttributeEditor } from "./attribute_editor.js";
import { Captures } from "./captures.js";
import { fill, h, refill, verbatim } from "./dom.js";
import { acceptDrops, chooser } from "./files.js";
import { describeError, Outlet } from "./outlet.js";
import { recordButton } from "./record.js";
import { describeRefusal } from "./refusal.js";
import { galleryNamed, may, on, session } from "./session.js";
import { tenPrintCard } from "./tiles.js";
import { button, checkbox, field, form, notice, paragraph, select, textInput } from "./widgets.js";
import { count, grade, positionName, UNKNOWN_POSITION } from "./words.js";

/** @typedef {import("./files.js").Source} Source */

/**
 * The card, and below it the fingers whose place is not known.
 * @param {Captures} captures
 */
function drawCard(captures) {
  const card = tenPrintCard((slot, position) => {
    const add = (/** @type {Source[]} */ sources) => captures.add(sources, position);
    const tiles = captures.tiles(position, position);
    const label = `Add the ${positionName(position).toLowerCase()}`;
    const properties = { "data-key": position, "aria-label": label };
    const adder =
      tiles.length === 0
        ? chooser("dropzone vacant", properties, add, "+")
        : chooser("another", properties, add, "Add an impression");
    acceptDrops(slot, add).append(...tiles, adder);
  });
  const invitation = chooser(
    "dropzone",
    { "data-key": "add" },
    (sources) => captures.add(sources),
    h("strong", {}, "Drop files on their fingers, or all of them here"),
    h("span", {}, "Cards, and files named like left-thumb.png, find their own places."),
  );
  const unplaced = captures.tiles("add", UNKNOWN_POSITION);
  return [h("div", "tray", ...unplaced, h("div", "tray-end", invitation)), card];
}

/**
 * What is worth a second look before the card is sent.
 * @param {Picture[]} pictures
 */
function cardSummary(pictures) {
  const fingers = pictures.map(({ finger }) => finger);
  const positions = fingers.map(({ position }) => position);
  const known = positions.filter((position) => position !== UNKNOWN_POSITION);
  const unplaced = fingers.length - known.length;
  const poor = fingers.filter((each) => each.stripe_count === 0 && grade(each).tone === "bad");
  return [
    paragraph(`${new Set(known).size} of 10 fingers`, unplaced > 0 && `, and ${unplaced} unplaced`),
    poor.length > 0 &&
      h("p", "grade bad", `${count(poor.length, "poor print")} may not be found again.`),
  ];
}

/** @param {Replies["Enroll"]} reply */
function describeSuccess({ subject, overridden }) {
  const { gallery, subject_id, fingers } = subject;
  const text = `The record in “${gallery}” has ${count(fingers.length, "impression")}.`;
  const audit = overridden && " The duplicate check was overridden.";
  return notice(
    "good",
    ["Enrolled ", verbatim(subject_id)],
    h("div", "row spread", paragraph(text, audit), recordButton(gallery, subject_id)),
  );
}

class EnrolForm {
  #outcome = new Outlet();
  #card = h("div", "stack");
  #summary = h("div", { class: "small muted", role: "status" });
  #captures = new Captures(() => this.#redraw());
  #id = textInput({ required: true, pattern: ".*\\S.*" });
  #attributes = new AttributeEditor();
  #check = checkbox("Refuse fingers that are here under another id", true);
  #mode = select([
    ["ENROLL_MODE_UNSPECIFIED", "Refuse"],
    ["ENROLL_MODE_ADD", "Add these fingers"],
    ["ENROLL_MODE_REPLACE_FINGERS", "Replace these fingers"],
    ["ENROLL_MODE_REPLACE", "Replace all its fingers"],
  ]);
  #modeField = field("If the id is taken", this.#mode);

  constructor() {
    const details = form(
      "panel stack",
      () => this.#submit(),
      field("Subject id", this.#id),
      this.#attributes.element,
      this.#modeField,
      this.#check.label,
      this.#summary,
      h(
        "div",
        "row",
        h("button", "primary grow", "Enrol"),
        button("Clear", () => this.#clear()),
      ),
    );
    // A refusal, and its override, are of the form as it was sent.
    details.addEventListener("input", () => this.#outcome.clear());
    on("outdated", () => this.#outcome.clear());
    const { messages, options } = this.#captures;
    const fingers = h("section", "panel stack", messages, this.#card, options);
    acceptDrops(fingers, (sources) => this.#captures.add(sources));
    this.element = h("div", "stack", this.#outcome.element, h("div", "enrol", fingers, details));
    this.#redraw();
  }

  /** Offers what the operator may do in the chosen gallery. */
  fitGallery() {
    const isRequired = galleryNamed()?.settings.require_duplicate_check ?? false;
    const { input, label } = this.#check;
    const isFixed = isRequired || !may("search");
    if (isFixed || input.disabled) input.checked = isRequired || may("search");
    input.disabled = isFixed;
    label.title = isRequired ? "This gallery requires it" : "";
    this.#modeField.hidden = !may("change");
    if (this.#modeField.hidden) this.#mode.selectedIndex = 0;
  }

  #redraw() {
    this.#outcome.clear();
    refill(this.#card, ...drawCard(this.#captures));
    fill(this.#summary, ...cardSummary(this.#captures.snapshot().pictures));
  }

  #clear() {
    this.#id.value = "";
    this.#mode.selectedIndex = 0;
    this.#attributes.clear();
    this.#captures.clear();
  }

  async #submit(override_reason = "") {
    const hindrance = this.#captures.hindrance();
    // An edit would clear the outcome of the write, so none is possible until that is in.
    document.body.toggleAttribute("inert", true);
    const outcome = hindrance
      ? [hindrance]
      : await this.#send(override_reason).catch((error) => [describeError(error)]);
    document.body.toggleAttribute("inert", false);
    await this.#outcome.show(async () => outcome);
    this.#outcome.element.focus();
  }

  /** @param {string} override_reason */
  async #send(override_reason) {
    const fingers = this.#captures.snapshot();
    const request = {
      gallery: session.gallery,
      subject_id: this.#id.value.trim(),
      samples: fingers.samples,
      attributes: this.#attributes.values(),
      mode: this.#mode.value,
      // A gallery that requires the check makes it unasked, and asking takes the role to search.
      check_duplicates: this.#check.input.checked && !this.#check.input.disabled,
      override_reason,
    };
    try {
      const reply = await call("Enroll", request);
      // Nothing of one person may be left over for the next.
      this.#clear();
      return [describeSuccess(reply), ...fingers.warnings(reply.notices)];
    } catch (error) {
      if (!(error instanceof CallError && error.refusal)) return fingers.blameFile(error);
      return describeRefusal(error.refusal, request, fingers, (reason) => this.#submit(reason));
    }
  }
}

/** @returns {View} */
export function enrolView() {
  const enrolment = new EnrolForm();
  return {
    title: "Enrol",
    summary: "Put one person’s fingers on the card, and give them an id.",
    role: "enroll",
    content: enrolment.element,
    onShow: () => enrolment.fitGallery(),
  };
}
