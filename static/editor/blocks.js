// Typing into fields, and adding, moving and deleting blocks.

import { save, saveSoon } from "./saving.js";
import { blockOf } from "./selection.js";
import { tell } from "./toast.js";
import { saveUndoable, undo } from "./undo.js";

/** @param {HTMLInputElement} field */
export function typeInto(field) {
  const type = field.dataset.edit;
  let { value } = field;
  if (field.type === "checkbox") value = field.checked;
  if (type === "pairs") {
    const rows = [...field.closest(".pairs").querySelectorAll(".pair")];
    value = rows.map((row) => [...row.children].map((input) => input.value));
  }
  const [block, mark] = [blockOf(field)?.dataset.block, field.closest("[data-id]")?.dataset.id];
  saveSoon({ type, name: field.name, value, block, mark, secret: Number(field.dataset.secret) }, field);
}

const idOf = (slot) => slot?.dataset.block ?? null;
const move = (slot, after) =>
  saveUndoable({ type: "move-block", block: idOf(slot), after: idOf(after) }, { after: idOf(slot.previousElementSibling) });

export const blockActions = {
  async "add-markdown"(button) {
    const block = crypto.randomUUID();
    await save({ type: "add-markdown", block, after: idOf(blockOf(button)) });
    document.getElementById(`markdown-${block}`)?.focus();
  },
  async "move-up"(button) {
    await move(blockOf(button), blockOf(button).previousElementSibling.previousElementSibling);
    button.scrollIntoView({ block: "nearest" });
  },
  async "move-down"(button) {
    const next = blockOf(button).nextElementSibling;
    if (next) await move(blockOf(button), next);
    button.scrollIntoView({ block: "nearest" });
  },
  restore: ({ dataset: { type, id } }) => save({ type, block: id, mark: id, trashed: false }),
  async "trash-block"(button) {
    const edit = { type: "trash-block", block: idOf(blockOf(button)), trashed: true };
    if (await saveUndoable(edit, { trashed: false })) tell("Deleted.", undo);
  },
};
