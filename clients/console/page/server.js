import { call } from "./api.js";
import { h } from "./dom.js";
import { Outlet } from "./outlet.js";
import { refreshGalleries, session } from "./session.js";
import { facts, notice, paragraph, table } from "./widgets.js";
import { bytes, count, number } from "./words.js";

const REFRESH_MS = 5000;

/** @param {Gallery} gallery */
function galleryRow({ name, subject_count, print_count, sweep_count, settings, roles }) {
  return [
    h("strong", {}, name),
    ...[subject_count, print_count, sweep_count].map(number),
    settings.require_duplicate_check ? "Always" : "On request",
    h("span", "chips", ...roles.map((role) => h("span", "chip", role))),
  ];
}

async function state() {
  const [stats] = await Promise.all([call("GetStats"), refreshGalleries()]);
  /** @type {[string, string][]} */
  const figures = [
    ["Subjects", number(stats.subject_count)],
    ["Prints", number(stats.print_count)],
    ["Sweeps", number(stats.sweep_count)],
    ["Index memory", bytes(stats.index_memory_bytes)],
  ];
  const stale = Number(stats.stale_subject_count);
  const headings = ["Gallery", "Subjects", "Prints", "Sweeps", "Duplicate check", "Your roles"];
  return [
    facts(figures, "figures"),
    stale > 0 &&
      notice(
        "plain",
        `${count(stale, "subject")} to be read again by a newer extractor`,
        paragraph("The server does this by itself, and finds them meanwhile."),
      ),
    h(
      "section",
      "panel stack",
      h("div", "row", h("h2", {}, session.address), h("span", "chip good", "Serving")),
      facts([
        ["Version", stats.version],
        ["Index", stats.index],
        ["Sweep matcher", stats.sweep_matcher],
      ]),
    ),
    h(
      "section",
      "panel stack",
      h("h2", {}, "Galleries"),
      table(headings, session.galleries.map(galleryRow)),
    ),
  ];
}

/** @returns {View} */
export function serverView() {
  const outlet = new Outlet();
  const { element } = outlet;
  const refresh = () => outlet.show(state);
  setInterval(() => {
    // Redrawing would drop the text that the operator has selected to copy.
    const isInUse = element.hasAttribute("aria-busy") || getSelection()?.type === "Range";
    if (element.isConnected && !document.hidden && !isInUse) refresh();
  }, REFRESH_MS);
  return {
    title: "Server",
    summary: "Its state, and the galleries in which you have a role.",
    content: element,
    onShow: refresh,
  };
}
