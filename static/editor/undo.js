// Taking back changes to marks, spans, cuts and blocks. Text fields have the browser's own undo.

import { save } from "./saving.js";

const inverses = [];

/** @param {object} edit @param {object} before the fields that make the same edit put things back */
export async function saveUndoable(edit, before) {
  const saved = await save(edit);
  if (saved) inverses.push({ ...edit, ...before });
  return saved;
}

export function undo() {
  if (inverses.length) save(inverses.pop());
}
