// Whether two frames show the same thing to a person: a cursor, a clock or a typed line is no new picture.

const [WIDTH, HEIGHT] = [96, 54];
const VISIBLE_STEP = 8;
const NEW_SHARE = 0.35;
const LEAST_DETAIL = 60;

const context = new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d", { willReadFrequently: false }); // scale on the GPU
context.imageSmoothingQuality = "medium";

/** A frame as a few thousand RGBA cells. @param {CanvasImageSource} frame */
export function cellsOf(frame) {
  context.drawImage(frame, 0, 0, WIDTH, HEIGHT);
  return context.getImageData(0, 0, WIDTH, HEIGHT).data;
}

/** The same cells in grey. @param {CanvasImageSource} frame */
export function sketchOf(frame) {
  const data = cellsOf(frame);
  return Uint8Array.from({ length: WIDTH * HEIGHT }, (_, cell) => (data[4 * cell] + data[4 * cell + 1] + data[4 * cell + 2]) / 3);
}

/** Change is weighed against detail, not area, since much of a screen is blank. @param {Uint8Array} one @param {Uint8Array} other */
export function alike(one, other) {
  const differ = (/** @type {number} */ a, /** @type {number} */ b) => Math.abs(a - b) > VISIBLE_STEP;
  let [changed, detail] = [0, 0];
  for (let cell = 1; cell < one.length; cell++) {
    if (differ(one[cell], other[cell])) changed++;
    if (differ(one[cell], one[cell - 1]) || differ(other[cell], other[cell - 1])) detail++;
  }
  return changed <= NEW_SHARE * Math.max(detail, LEAST_DETAIL);
}
