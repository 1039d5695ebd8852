import { CallError, ShutOut } from "./api.js";
import { fill, h, refill, verbatim } from "./dom.js";
import { notice, paragraph } from "./widgets.js";
import { withStop } from "./words.js";

/**
 * What happened and what to do next, by gRPC's code.
 * @type {Record<number, [string, string]>}
 */
const ADVICE = {
  3: ["That cannot be used", "Correct it and try again. Nothing was stored."],
  4: ["The server took too long", "It is safe to try again."],
  5: ["Not found", "Check the gallery and the id. Capitals and spaces count."],
  6: ["That id is taken", "Choose another id, or another answer to “If the id is taken”."],
  7: [
    "You may not do that",
    "Ask whoever runs the server for the role, or choose another gallery.",
  ],
  8: ["The server cannot take this now", "Wait a moment and try again."],
  9: ["That does not fit the record", "Open the subject’s record to see which fingers it has."],
  10: ["The record has changed meanwhile", "Open it again, and check it before you go on."],
  14: ["The server is not available", "Check that whorld is running. It is safe to try again."],
  16: ["The server refuses your credentials", "Start “whorl console” again with valid ones."],
};

/** @param {unknown} error */
export function describeError(error) {
  if (error instanceof ShutOut) {
    const advice =
      "Run “whorl console” if it is not running, and open the last link that it printed.";
    return notice("bad", error.message, paragraph(advice));
  }
  const [title, advice] = (error instanceof CallError && ADVICE[error.code]) || [
    "Something went wrong",
    "Try again. If it keeps happening, look in the server’s log.",
  ];
  const cause = withStop(error instanceof Error ? error.message : String(error));
  return notice("bad", title, paragraph(verbatim(cause)), paragraph(advice));
}

/** A place for the outcome of the latest task. That of an earlier one is never shown over it. */
export class Outlet {
  element = h("div", { class: "outlet", tabindex: -1 });
  #turn = 0;

  /** @param {Child} idle what it shows when it is clear */
  constructor(idle = undefined) {
    this.idle = idle;
    this.clear();
  }

  clear() {
    this.#turn++;
    this.element.removeAttribute("aria-busy");
    fill(this.element, this.idle);
  }

  /** @param {() => Promise<Child[]>} task */
  async show(task) {
    const turn = ++this.#turn;
    this.element.setAttribute("aria-busy", "true");
    const outcome = await task().catch((error) => [describeError(error)]);
    if (turn !== this.#turn) return;
    this.element.removeAttribute("aria-busy");
    refill(this.element, ...outcome);
  }
}
