// Recorded audio is stamped by this clock. An AudioContext's own falls behind whenever the machine stalls.
const now = () => performance.now() / 1000;

/** Seconds of recording so far. It stands still before the start and during a pause. */
export class Clock {
  #banked = 0;
  /** @type {number | null} */
  #since = null;

  get seconds() {
    return this.#banked + (this.#since === null ? 0 : now() - this.#since);
  }

  run() {
    this.#since ??= now();
  }

  hold() {
    this.#banked = this.seconds;
    this.#since = null;
  }
}

/** @param {number} seconds */
export function clockFace(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}
