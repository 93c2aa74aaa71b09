// Stepping through the words and ties that the pipeline was unsure of, playing each.

import { play } from "./playing.js";
import { blockOf, select, selection, spanOf } from "./selection.js";
import { selectWords } from "./words.js";

const button = document.getElementById("next-doubt");
const CONTEXT = 1; // seconds heard to either side of a doubtful word

/** A run of doubtful words is one doubt. */
const doubts = () => [...document.querySelectorAll(".label-row.doubtful, .word.doubtful:not(.word.doubtful + *)")];

export function showDoubts() {
  const { length } = doubts();
  button.hidden = !length;
  button.innerHTML = `${length} to check <kbd>N</kbd>`;
}

export function nextDoubt() {
  const here = selection.words[0] ?? selection.label;
  const after = (doubt) => here?.compareDocumentPosition(doubt) & Node.DOCUMENT_POSITION_FOLLOWING;
  const doubt = doubts().find(after) ?? doubts()[0];
  if (!doubt) return;
  doubt.scrollIntoView({ block: "center" });
  if (doubt.matches(".label-row")) {
    select({ label: doubt, words: [] });
    doubt.querySelector(".sure").focus({ preventScroll: true });
    doubt.querySelector(".play")?.click();
    return;
  }
  let last = doubt;
  while (last.nextElementSibling?.matches(".doubtful")) last = last.nextElementSibling;
  selectWords(doubt, last);
  doubt.parentElement.focus({ preventScroll: true });
  play(blockOf(doubt), { start: spanOf(doubt).start - CONTEXT, end: spanOf(last).end + CONTEXT });
}

button.addEventListener("click", nextDoubt);
