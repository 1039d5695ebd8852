// What the views share: the server's galleries, and the one that the operator has chosen.

import { call } from "./api.js";

export const session = {
  address: "",
  gallery: "",
  /** @type {Gallery[]} */
  galleries: [],
};

// "galleries": the list was read again. "outdated": results on the screen may no longer hold,
// since another gallery was chosen or a subject was deleted.
const events = new EventTarget();

/**
 * @param {"galleries" | "outdated"} name
 * @param {() => void} listener
 */
export function on(name, listener) {
  events.addEventListener(name, listener);
}

export function outdate() {
  events.dispatchEvent(new Event("outdated"));
}

export async function refreshGalleries() {
  session.galleries = (await call("ListGalleries")).galleries;
  events.dispatchEvent(new Event("galleries"));
}

export function galleryNamed(name = session.gallery) {
  return session.galleries.find((gallery) => gallery.name === name);
}

/**
 * Only for leaving out what would be refused: the server decides.
 * @param {string} role
 */
export function may(role, gallery = session.gallery) {
  return galleryNamed(gallery)?.roles.includes(role) ?? false;
}
