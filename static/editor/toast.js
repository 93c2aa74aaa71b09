const toast = document.getElementById("toast");
const [text, button] = toast.children;
let timer = 0;

/** Say what just happened, with a way back if there is one. @param {string} message @param {() => void} [undo] */
export function tell(message, undo) {
  text.textContent = message;
  button.hidden = !undo;
  button.onclick = () => {
    toast.hidden = true;
    undo();
  };
  toast.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => (toast.hidden = true), 15_000);
}

export function undoLast() {
  if (!toast.hidden && !button.hidden) button.click();
}
