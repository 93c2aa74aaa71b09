// Sending edits to the server, one at a time and in order, until each is confirmed. They are listed in guides/edits.py.

import { morph } from "./morph.js";

const editor = document.getElementById("editor");
const status = document.getElementById("saving");
const token = document.querySelector("meta[name=csrf-token]").content;
const PAUSE_IN_TYPING = 500;

/** @type {{edit: object, field?: Element, settle: (saved: boolean) => void}[]} */
const queue = [];
/** Edits held back until the typing pauses. @type {Map<Element, {edit: object, timer: number}>} */
const held = new Map();
/** Fields whose text the server refused, with its reason. @type {Map<Element, string>} */
const refused = new Map();
let sending = Promise.resolve();
let typedInto = null;

const isBeingTyped = (field) =>
  (field === typedInto && field === document.activeElement) ||
  held.has(field) || refused.has(field) || queue.some((entry) => entry.field === field);

function showStatus(trouble = "") {
  trouble ||= [...refused.values()].map((reason) => `Not saved: ${reason}`)[0];
  status.textContent = trouble || (queue.length || held.size ? "Saving…" : "Saved");
  status.classList.toggle("trouble", Boolean(trouble));
  for (const field of refused.keys()) field.ariaInvalid = "true";
}

function post(edit) {
  const body = JSON.stringify(edit);
  const keepalive = body.length < 16_000; // it outlives the tab, but only up to 64 KiB
  return fetch(editor.dataset.editUrl, { method: "POST", headers: { "X-CSRFToken": token }, body, keepalive });
}

async function answerTo(edit) {
  for (;;) {
    try {
      const response = await post(edit);
      if (response.status <= 500) return { ok: response.ok, text: await response.text() };
    } catch {
      // The server is away. The edit stays first in the queue.
    }
    showStatus("Not saved yet: the server does not answer. Keep this page open.");
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

function show(html) {
  const focused = document.activeElement;
  const parts = document.createElement("template");
  parts.innerHTML = html;
  for (const fresh of [...parts.content.children]) {
    const old = document.getElementById(fresh.id);
    if (old) morph(old, fresh, isBeingTyped);
  }
  if (focused.isConnected && document.activeElement !== focused) focused.focus(); // its block was moved
}

async function sendFirst() {
  const { ok, text } = await answerTo(queue[0].edit);
  const { field, settle } = queue.shift();
  if (ok) refused.delete(field);
  else if (field) refused.set(field, text);
  if (ok) show(text);
  for (const each of refused.keys()) if (!each.isConnected) refused.delete(each);
  showStatus();
  document.body.dispatchEvent(new CustomEvent(ok ? "saved" : "refused", { bubbles: true, detail: text }));
  settle(ok);
}

function enqueue(edit, field) {
  return new Promise((settle) => {
    queue.push({ edit, field, settle });
    sending = sending.then(sendFirst);
    showStatus();
  });
}

function release() {
  for (const [source, { edit, timer }] of held) {
    clearTimeout(timer);
    held.delete(source);
    enqueue(edit, source.matches("[data-edit]") ? source : undefined);
  }
}

/** @returns {Promise<boolean>} whether the server took it */
export function save(edit) {
  release();
  return enqueue(edit);
}

/** Save once `source`, a field or a mark, has stopped changing. */
export function saveSoon(edit, source) {
  clearTimeout(held.get(source)?.timer);
  held.set(source, { edit, timer: setTimeout(release, PAUSE_IN_TYPING) });
  typedInto = source;
  showStatus();
}

export const isUnsaved = () => queue.length + held.size + refused.size > 0;

/** @returns {Promise<boolean>} whether all that is on the page is now on the server */
export async function allSaved() {
  while (queue.length || held.size) {
    release();
    await sending;
  }
  return refused.size === 0;
}

editor.addEventListener("focusout", release);
document.addEventListener("visibilitychange", release);
addEventListener("beforeunload", (event) => {
  release();
  if (queue.length || refused.size) event.preventDefault();
});
