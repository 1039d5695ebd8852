// The frame of the page: the way in, the tabs and the choice of gallery.

import { call, redeemTicket } from "./api.js";
import { fill, h } from "./dom.js";
import { enrolView } from "./enrol.js";
import { identifyView } from "./identify.js";
import { describeError } from "./outlet.js";
import { serverView } from "./server.js";
import { galleryNamed, may, on, outdate, refreshGalleries, session } from "./session.js";
import { subjectsView } from "./subjects.js";
import { verifyView } from "./verify.js";
import { button, notice, paragraph } from "./widgets.js";

function brand() {
  return h("span", "brand", h("img", { src: "icon.svg", alt: "" }), "Whorl");
}

/** @param {() => void} onChosen */
function galleryChooser(onChosen) {
  const chooser = h("select");
  const list = () => {
    // A gallery that is gone stays listed while it is chosen, so that no other takes its place.
    const names = new Set([...session.galleries.map(({ name }) => name), session.gallery]);
    // Filling it again would close it under the operator's hand.
    if ([...names].join() === [...chooser.options].map(({ value }) => value).join()) return;
    fill(chooser, ...[...names].map((name) => h("option", {}, name)));
    chooser.value = session.gallery;
  };
  chooser.addEventListener("change", () => {
    session.gallery = chooser.value;
    outdate();
    onChosen();
  });
  on("galleries", list);
  list();
  return h("label", "gallery", h("span", {}, "Gallery"), chooser);
}

/** @param {string} role */
function lackOf(role) {
  const title = galleryNamed()
    ? `You lack the “${role}” role in the gallery “${session.gallery}”`
    : `There is no gallery “${session.gallery}” in which you have a role`;
  return notice(
    "warn",
    title,
    paragraph("Choose another gallery, or ask whoever runs the server."),
  );
}

/** @param {View[]} views */
function showFrame(views) {
  const hashOf = (/** @type {View} */ view) => `#${view.title.toLowerCase()}`;
  const links = views.map((view) => h("a", { href: hashOf(view) }, view.title));
  const main = h("main");

  const route = () => {
    const view =
      views.find((each) => hashOf(each) === location.hash) ??
      views.find(({ role }) => !role || may(role)) ??
      views[0];
    for (const [i, link] of links.entries()) {
      link.setAttribute("aria-current", views[i] === view ? "page" : "false");
    }
    document.title = `${view.title} · Whorl console`;
    const heading = h("h1", { tabindex: -1 }, view.title);
    const lack = view.role !== undefined && !may(view.role) && lackOf(view.role);
    fill(main, h("div", "heading", heading, h("p", "muted", view.summary)), lack || view.content);
    if (!lack) view.onShow?.();
    return heading;
  };

  const address = h("span", { class: "address", title: "The server" }, session.address);
  const tabs = h("nav", { "aria-label": "Tasks" }, ...links);
  fill(document.body, h("header", {}, brand(), tabs, galleryChooser(route), address), main);
  addEventListener("hashchange", () => route().focus());
  route();
}

async function start() {
  await redeemTicket();
  const connection = await call("GetConnection");
  await refreshGalleries();
  const usual = galleryNamed("default") ?? session.galleries.at(0);
  session.address = connection.address;
  session.gallery = connection.gallery || (usual?.name ?? "default");
  showFrame([identifyView(), verifyView(), enrolView(), subjectsView(), serverView()]);
}

// A file that misses its target must not replace the page.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => event.preventDefault());
// A new link to the same port changes only the fragment, which loads nothing.
addEventListener("hashchange", (event) => {
  if (!location.hash.startsWith("#ticket=")) return;
  event.stopImmediatePropagation();
  location.reload();
});

start().catch((error) => {
  const retry = button("Try again", () => location.reload());
  fill(document.body, h("main", "door", h("h1", {}, brand()), describeError(error), retry));
});
