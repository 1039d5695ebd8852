// Getting files from the operator, by a chooser or by dropping, and having the console read them.

import { call } from "./api.js";
import { h } from "./dom.js";
import { field, select } from "./widgets.js";

// What the server keeps for one subject.
const MAX_MIB = 56;

/** @typedef {File | {name: string, frames: File[]}} Source a file, or a folder of a sweep's frames */

/** @param {FileSystemDirectoryEntry} folder */
async function framesIn(folder) {
  const reader = folder.createReader();
  /** @type {Promise<File>[]} */
  const frames = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return { name: folder.name, frames: await Promise.all(frames) };
    for (const entry of /** @type {FileSystemFileEntry[]} */ (batch)) {
      if (entry.isFile) frames.push(new Promise((resolve, reject) => entry.file(resolve, reject)));
    }
  }
}

/**
 * @template {HTMLElement} E
 * @param {E} target
 * @param {(sources: Source[]) => void} receive
 */
export function acceptDrops(target, receive) {
  target.addEventListener("dragover", (event) => {
    event.preventDefault();
    event.stopPropagation();
    target.classList.add("dragged-over");
  });
  target.addEventListener("dragleave", () => target.classList.remove("dragged-over"));
  target.addEventListener("drop", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    target.classList.remove("dragged-over");
    const sources = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = /** @type {FileSystemDirectoryEntry | null} */ (item.webkitGetAsEntry());
      return entry?.isDirectory ? framesIn(entry) : item.getAsFile();
    });
    receive((await Promise.all(sources)).flatMap((source) => source ?? []));
  });
  return target;
}

/**
 * A label around a hidden file input, which the keyboard reaches like any other.
 * @param {string} className
 * @param {import("./dom.js").Properties} properties of the input
 * @param {(sources: Source[]) => void} receive
 * @param {Child[]} children
 */
export function chooser(className, properties, receive, ...children) {
  const input = h("input", { type: "file", class: "unseen", multiple: true, ...properties });
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    const folder = files[0]?.webkitRelativePath.split("/")[0];
    if (!folder) return receive(files);
    const frames = files.filter((file) => file.webkitRelativePath.split("/").length === 2);
    receive([{ name: folder, frames }]);
  });
  return h("label", `chooser ${className}`, input, ...children);
}

/** @param {File} file */
async function encode(file) {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`${file.name}: the browser cannot read it`));
    reader.readAsDataURL(file);
  });
  return { name: file.name, content: String(reader.result).split(",")[1] };
}

/** What files cannot say for themselves. These are the command line's flags. */
export class FileOptions {
  #dpi = h("input", { type: "number", min: 1, max: 100_000, placeholder: "As the file says" });
  #rawWidth = h("input", { type: "number", min: 1, max: 100_000 });
  #stripeHeight = h("input", { type: "number", min: 1, max: 100_000, placeholder: "Not a sweep" });
  #xyt = select([
    ["", "Not chosen"],
    ["nbis", "mindtct"],
    ["m1", "mindtct -m1"],
  ]);

  /** @param {(sources: Source[]) => void} receive */
  constructor(receive) {
    const fields = h(
      "div",
      "fields",
      field("Resolution, dpi", this.#dpi),
      field("Lines in a sweep’s stripe", this.#stripeHeight),
      field("Width of .raw files", this.#rawWidth),
      field(".xyt files are from", this.#xyt),
      chooser("button", { webkitdirectory: true }, receive, "Add a folder of frames"),
    );
    const hint = h("p", "muted small", "These hold for the files that you add next.");
    this.element = h("details", {}, h("summary", {}, "File options"), hint, fields);
  }

  /** @param {Source} source */
  async read(source) {
    const isFile = source instanceof File;
    const files = isFile ? [source] : source.frames;
    if (files.length === 0) throw new Error("the folder has no files");
    if (files.reduce((bytes, file) => bytes + file.size, 0) > MAX_MIB * 2 ** 20) {
      throw new Error(`it is larger than ${MAX_MIB} MiB`);
    }
    const numbers = [this.#dpi, this.#rawWidth, this.#stripeHeight];
    if (!numbers.every((input) => input.validity.valid)) {
      throw new Error("File options takes whole numbers from 1 to 100,000");
    }
    const [dpi, raw_width, stripe_height] = numbers.map((input) => Number(input.value));
    const encoded = await Promise.all(files.map(encode));
    const content = isFile
      ? { file: encoded[0] }
      : { file: { name: source.name }, frames: encoded };
    return call("ReadFile", { ...content, dpi, raw_width, stripe_height, xyt: this.#xyt.value });
  }

  /**
   * What to do about a source that could not be read. Unfolds the options if they would help.
   * @param {Source} source
   * @param {string} cause
   */
  advise(source, cause) {
    if (/--xyt|--raw-width|\bdpi\b|File options/.test(cause)) {
      this.element.open = true;
      return "Set that under File options, and add the file again.";
    }
    return source instanceof File
      ? "Capture the finger again, or choose another file."
      : "A folder is read as the frames of one sweep. For several fingers, add the files in it.";
  }
}
