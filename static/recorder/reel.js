// A recording's pictures and their marks. A picture becomes a screen, on the server, once it is kept.

import { newId } from "./ids.js";
import { imageOf, pngOf } from "./images.js";

/** @typedef {import("../marks/shapes.js").Shape} Shape */
/**
 * @typedef {object} Picture
 * @property {string} id
 * @property {import("./images.js").Still} image
 * @property {{id: string, shape: Shape}[]} marks
 * @property {Blob} [file]
 * @property {Uint8Array} [sketch] only on a frozen frame
 * @property {number} at when it came up
 * @property {boolean} kept
 */

const LEAST_GAP = 0.001; // screens are ordered by their times, so no two may be equal

export class Reel {
  /** @type {Picture[]} */
  pictures = [];
  /** The picture on the stage; null for the live view. @type {Picture | null} */
  current = null;
  /** @type {(() => void)[]} */
  #undos = [];
  /** No later picture can have come up before this second. */
  #floor = 0;
  #posted = Promise.resolve();
  #outbox;
  #failed;

  /** @param {import("./outbox.js").Outbox} outbox @param {(reason: string) => void} failed */
  constructor(outbox, failed) {
    this.#outbox = outbox;
    this.#failed = failed;
  }

  get canUndo() {
    return this.#undos.length > 0;
  }

  /** Resolves when all that was kept is in the outbox. */
  get posted() {
    return this.#posted;
  }

  /** @param {Pick<Picture, "image" | "file" | "sketch">} source */
  add({ image, file, sketch }) {
    const picture = { id: newId(), image, file, sketch, marks: [], at: 0, kept: false };
    this.pictures.push(picture);
    return picture;
  }

  /** @param {Picture | null} picture @param {number} at */
  show(picture, at) {
    if (picture === this.current) return;
    if (!picture) this.#floor = Math.max(this.#floor, at);
    else if (!picture.kept) picture.at = Math.max(this.#floor, at);
    this.current = picture;
  }

  /** @param {Picture} picture */
  remove(picture) {
    const place = this.pictures.indexOf(picture);
    if (place < 0) return;
    this.pictures.splice(place, 1);
    if (this.current !== picture) return;
    this.current = null;
    if (!picture.sketch) this.show(this.pictures[place] ?? this.pictures.at(-1) ?? null, picture.at);
  }

  /** @param {Picture} picture */
  keep(picture) {
    if (picture.kept) return;
    const floor = this.#floor;
    picture.kept = true;
    picture.at = Math.max(floor, picture.at);
    this.#floor = picture.at + LEAST_GAP;
    this.#inOrder(async () => {
      picture.file ??= await pngOf(picture.image);
      this.#outbox.add({ path: `screens/${picture.id}`, fields: { at: picture.at }, file: picture.file });
      this.#outbox.reserve(null);
      // A canvas holds its pixels for good, which for an hour of retina frames is gigabytes.
      if (picture.sketch) imageOf(picture.file).then((image) => (picture.image = image));
    });
    if (!picture.sketch) return;
    this.#undos.push(() => {
      this.#post(`screens/${picture.id}/undo`);
      this.remove(picture);
      this.#floor = Math.max(floor, ...this.pictures.filter(({ kept }) => kept).map(({ at }) => at + LEAST_GAP));
    });
  }

  /** @param {Picture} picture @param {Shape} shape @param {number} start @param {number} end */
  mark(picture, shape, start, end) {
    const undosBefore = this.#undos.length;
    this.keep(picture);
    // A frame frozen by this stroke goes when the stroke is undone.
    const [thaw] = this.#undos.splice(undosBefore);
    const id = newId();
    picture.marks.push({ id, shape });
    this.#floor = Math.max(this.#floor, end);
    this.#post(`marks/${id}`, { screen: picture.id, shape, start, end });
    this.#undos.push(() => {
      picture.marks.pop();
      this.#post(`marks/${id}/undo`);
      thaw?.();
    });
  }

  undo() {
    this.#undos.pop()?.();
  }

  /** Leave a frame for a recovery to use, should the tab close before any screen is kept. @param {HTMLCanvasElement} image */
  reserve(image) {
    this.#inOrder(async () => this.#outbox.reserve({ path: `screens/${newId()}`, fields: { at: 0 }, file: await pngOf(image) }));
  }

  /** @param {string} path */
  #post(path, fields = {}) {
    this.#inOrder(async () => this.#outbox.add({ path, fields }));
  }

  /** Encoding a frame takes a moment, and its marks must not overtake it. @param {() => Promise<void>} step */
  #inOrder(step) {
    this.#posted = this.#posted.then(step).catch((error) => this.#failed(`A screen could not be saved. ${error.message}`));
  }
}
