import { CallError, ShutOut } from "./api.js";
import { fill, h, verbatim } from "./dom.js";
import { FileOptions } from "./files.js";
import { describeError } from "./outlet.js";
import { tile } from "./tiles.js";
import { button, notice, paragraph, select } from "./widgets.js";
import {
  capitalised,
  DIGITS,
  HANDS,
  positionName,
  positionOf,
  UNKNOWN_POSITION,
  withStop,
} from "./words.js";

/** @typedef {import("./files.js").Source} Source */
/** @typedef {Replies["ReadFile"] & {name: string, key: number, content: string, stated: string}} Capture */

// What the server keeps for one subject.
const MAX_FILES = 100;
const POSITIONS = HANDS.flatMap((hand) => DIGITS.map((digit) => positionOf(hand, digit)));
// Whole words only: "Wright thumb" names no hand.
const NAMED_POSITION = new RegExp(
  `(?<![a-z])(${HANDS.join("|")})[-_. ]?(${DIGITS.join("|")})(finger)?(?![a-z])`,
  "i",
);

/** @param {string} name such as "ann_left-thumb.png" */
function positionInName(name) {
  const found = name.match(NAMED_POSITION);
  return found ? positionOf(found[1], found[2]) : UNKNOWN_POSITION;
}

/**
 * Whether it is of one finger, which the operator may then name. A card names its own.
 * @param {Capture} capture
 */
function isOneFinger({ pictures }) {
  return new Set(pictures.map(({ finger }) => finger.position)).size === 1;
}

/**
 * @param {Capture} capture
 * @param {string} position
 */
function place(capture, position) {
  capture.sample.position = position;
  for (const { finger } of capture.pictures) finger.position = position;
}

/** The files that an operator has put in for one person. */
export class Captures {
  /** @type {Capture[]} */
  #all = [];
  #nextKey = 0;
  #reading = 0;
  #onChange;
  #options = new FileOptions((sources) => this.add(sources));
  #problems = h("div", "stack");

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.options = this.#options.element;
    this.messages = h("div", "outlet", this.#problems);
  }

  /**
   * @param {Source[]} sources
   * @param {string} position that the operator chose for them
   */
  async add(sources, position = UNKNOWN_POSITION) {
    if (this.#reading === 0) fill(this.#problems);
    if (this.#all.length + sources.length > MAX_FILES) {
      const advice = paragraph("Add one person’s files. For many people, use “whorl enroll”.");
      this.#problems.append(notice("bad", `That is more than ${MAX_FILES} files`, advice));
      return;
    }
    this.#countReading(+1);
    const reads = await Promise.allSettled(sources.map((source) => this.#options.read(source)));
    for (const [i, read] of reads.entries()) {
      if (read.status === "fulfilled") this.#keep(sources[i].name, read.value, position);
      else this.#problems.append(this.#describe(sources[i], read.reason));
    }
    this.#countReading(-1);
    this.#onChange();
  }

  clear() {
    this.#all = [];
    fill(this.#problems);
    this.#onChange();
  }

  /** Why they cannot be sent yet, if so. */
  hindrance() {
    if (this.#reading > 0) return notice("warn", "The files are still being read. Try again.");
    return this.#all.length === 0 && notice("warn", "Add a file with a finger first.");
  }

  /** What to send, as it is now. */
  snapshot() {
    const names = this.#all.map(({ name }) => name);
    const pictures = structuredClone(this.#all.flatMap((capture) => capture.pictures));
    /** @param {string} message of the server, which numbers the samples */
    const named = (message) => message.replace(/^sample (\d+)/, (all, n) => names[n - 1] ?? all);
    const told = this.#all.flatMap(({ name, notices }) => notices.map((n) => `${name}: ${n}`));
    return {
      samples: this.#all.map(({ sample }) => ({ ...sample })),
      /** @param {Finger[]} fingers that the server read; no pictures fit if it found others */
      picturesOf: (fingers) => (fingers.length === pictures.length ? pictures : []),
      pictures,
      /** @param {string[]} notices of the server, less those shown when the files were added */
      warnings: (notices) =>
        notices
          .map(named)
          .filter((text) => !told.includes(text))
          .map((text) => notice("warn", verbatim(text))),
      /** @type {(error: unknown) => never} */
      blameFile: (error) => {
        if (error instanceof CallError) error.message = named(error.message);
        throw error;
      },
    };
  }

  /**
   * @param {string} heir the data-key of what gets the focus when a tile is removed
   * @param {string} [position] of the only fingers to show
   */
  tiles(heir, position) {
    return this.#all.flatMap((capture) =>
      capture.pictures
        .filter(({ finger }) => position === undefined || finger.position === position)
        .map((picture) =>
          tile(
            picture,
            h("span", { class: "file", title: capture.format }, verbatim(capture.name)),
            this.#positionChooser(capture, picture, heir),
            this.#remover(capture, heir),
          ),
        ),
    );
  }

  /** @param {number} change */
  #countReading(change) {
    this.#reading += change;
    this.messages.setAttribute("aria-busy", String(this.#reading > 0));
  }

  /**
   * @param {string} name
   * @param {Replies["ReadFile"]} read
   * @param {string} chosen
   */
  #keep(name, read, chosen) {
    const warn = (/** @type {Child[]} */ ...text) =>
      this.#problems.append(notice("warn", verbatim(name), paragraph(...text)));
    const content = JSON.stringify(read.sample);
    const twin = this.#all.find((capture) => capture.content === content);
    if (twin) return warn("It is the same as ", verbatim(twin.name), ", and was not added.");

    const stated = read.pictures[0].finger.position;
    const capture = { ...read, name, content, stated, key: this.#nextKey++ };
    this.#all.push(capture);
    for (const text of read.notices) warn(withStop(capitalised(text)));
    if (!isOneFinger(capture)) return;
    const claimed = stated === UNKNOWN_POSITION ? positionInName(name) : stated;
    const position = chosen === UNKNOWN_POSITION ? claimed : chosen;
    if (position !== stated) place(capture, position);
    if (claimed !== UNKNOWN_POSITION && claimed !== position) {
      const [said, put] = [claimed, position].map((each) => positionName(each).toLowerCase());
      warn(`It says ${said}, but is taken as the ${put}. Remove it if that is wrong.`);
    }
  }

  /**
   * @param {Source} source
   * @param {Error} error
   */
  #describe(source, error) {
    if (error instanceof ShutOut) return describeError(error);
    const advice = this.#options.advise(source, error.message);
    // The command line's flags mean nothing here.
    const cause = error.message.replace(/: --xyt .*/, "").replace("--raw-width", "a width");
    const sentence = withStop(capitalised(cause.replace(`${source.name}: `, "")));
    const title = [verbatim(source.name), " was not added"];
    return notice("bad", title, paragraph(verbatim(sentence), " ", advice));
  }

  /**
   * @param {Capture} capture
   * @param {Picture} picture
   * @param {string} heir
   */
  #positionChooser(capture, { finger }, heir) {
    if (!isOneFinger(capture)) return h("span", {}, positionName(finger.position));
    // The server cannot be told to forget a position that the file states.
    const choices =
      capture.stated === UNKNOWN_POSITION ? [capture.stated, ...POSITIONS] : POSITIONS;
    const chooser = select(choices.map((position) => [position, positionName(position)]));
    chooser.value = finger.position;
    chooser.setAttribute("aria-label", `Finger in ${capture.name}`);
    Object.assign(chooser.dataset, { key: `position-${capture.key}`, heir });
    chooser.addEventListener("change", () => {
      place(capture, chooser.value);
      this.#onChange();
    });
    return chooser;
  }

  /**
   * @param {Capture} capture
   * @param {string} heir
   */
  #remover(capture, heir) {
    const remove = () => {
      this.#all = this.#all.filter((other) => other !== capture);
      fill(this.#problems);
      this.#onChange();
    };
    const label = `Remove ${capture.name}`;
    const properties = { class: "remove", title: label, "aria-label": label, "data-heir": heir };
    return button("×", remove, properties);
  }
}

/** @typedef {ReturnType<Captures["snapshot"]>} Snapshot */
