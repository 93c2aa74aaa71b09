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

/** The offer to undo is about the last change, so it ends with the next. */
export function withdrawOffer() {
  if (!button.hidden) toast.hidden = true;
}
