// What the recorder has to tell the user about things that happened.

/** @typedef {{key: string, text: string, caution: boolean, until?: number}} Notice */

const BRIEF_MS = 4000;

export class Notices {
  /** @type {Map<string, Notice>} */
  #notices = new Map();

  get current() {
    return [...this.#notices.values()].filter(({ until = Infinity }) => until > performance.now());
  }

  /** Shown for a moment. @param {string} key replaces an earlier notice with the same key @param {string} text */
  say(key, text) {
    this.dismiss(key); // so that it becomes the newest
    this.#notices.set(key, { key, text, caution: false, until: performance.now() + BRIEF_MS });
  }

  /** Shown until it is dismissed. @param {string} key @param {string} text */
  warn(key, text) {
    this.dismiss(key);
    this.#notices.set(key, { key, text, caution: true });
  }

  /** @param {string} key */
  dismiss(key) {
    this.#notices.delete(key);
  }
}
