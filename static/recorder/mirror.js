// Finds the recorder and its floating control in a frame of the shared display.

import { cellsOf } from "./likeness.js";

const TOLERANCE = 7;
const MOSTLY_UNCOVERED = 0.7;
const MARGIN = 0.05; // of the display’s height, for a shadow and a menu bar

/**
 * Focus alone cannot tell: the address bar, a permission prompt or the browser's "sharing" bar takes it while the
 * recorder stays in plain view. So the recorder's floor is tinted, and the tint is counted.
 * @param {HTMLVideoElement} video on that floor
 */
export function showsRecorder(video) {
  if (document.hidden) return false;
  const floor = video.closest(".floor");
  const tint = getComputedStyle(floor).backgroundColor.match(/\d+/g).slice(0, 3).map(Number);
  const cells = cellsOf(video);
  let tinted = 0;
  for (let at = 0; at < cells.length; at += 4) {
    if (tint.every((level, channel) => Math.abs(cells[at + channel] - level) <= TOLERANCE)) tinted++;
  }
  const uncovered = (floor.clientWidth * floor.clientHeight * devicePixelRatio ** 2) / (video.videoWidth * video.videoHeight);
  return tinted / (cells.length / 4) > MOSTLY_UNCOVERED * uncovered;
}

/** The larger part of the display above or below the floating control, as shares of its height. @returns {[number, number] | undefined} */
export function rowsClearOfFloating() {
  const floating = window.documentPictureInPicture?.window;
  if (!floating) return undefined;
  const { screenY, outerHeight, screen } = floating;
  const top = (screenY - screen.availTop) / screen.height - MARGIN;
  const bottom = top + outerHeight / screen.height + 2 * MARGIN;
  return top > 1 - bottom ? [0, Math.min(top, 1)] : [Math.max(bottom, 0), 1];
}
