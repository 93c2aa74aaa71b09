/** Seconds of recording so far. It stands still before the start and during a pause. */
export class Clock {
  #source;
  #banked = 0;
  /** @type {number | null} */
  #since = null;

  /** @param {() => number} source in seconds */
  constructor(source = () => performance.now() / 1000) {
    this.#source = source;
  }

  get seconds() {
    return this.#banked + (this.#since === null ? 0 : this.#source() - this.#since);
  }

  run() {
    this.#since ??= this.#source();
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
