// Choosing events and phrases in the run's page, for an excerpt.

import { keepBasket, loadBasket } from "./basket.js";

const bar = document.getElementById("basket");
const quote = document.getElementById("quote-event");
const mark = document.getElementById("mark-selection");
const { run, compose } = bar.dataset;
let basket = loadBasket(run);
let pointedAt = null;

const eventOf = (node) => (node instanceof Element ? node : node?.parentElement)?.closest("[data-event]");

function selected() {
  const selection = getSelection();
  const [event, phrase] = [eventOf(selection.anchorNode), selection.toString().trim()];
  return event && phrase && event === eventOf(selection.focusNode) ? { event, phrase } : null;
}

function show() {
  const refs = Object.keys(basket);
  const selection = selected();
  const link = bar.querySelector("a");
  bar.hidden = !refs.length && !selection;
  mark.hidden = !selection;
  link.hidden = document.getElementById("empty-basket").hidden = !refs.length;
  link.href = `${compose}?${new URLSearchParams(refs.map((ref) => ["event", ref]))}`;
  bar.firstElementChild.textContent = refs.length ? `${refs.length} event${refs.length > 1 ? "s" : ""}` : "";
  quote.ariaPressed = String(pointedAt?.dataset.event in basket);
  for (const event of document.querySelectorAll("[data-event]")) {
    event.classList.toggle("chosen-event", event.dataset.event in basket);
  }
}

function choose(event, phrase) {
  const ref = event.dataset.event;
  if (phrase) (basket[ref] ??= []).push(phrase);
  else if (ref in basket) delete basket[ref];
  else basket[ref] = [];
  keepBasket(run, basket);
  getSelection().removeAllRanges();
  show();
}

document.addEventListener("pointerover", ({ target }) => {
  const event = eventOf(target);
  if (!event || event === pointedAt) return;
  pointedAt = event;
  const { top, right } = event.getBoundingClientRect();
  Object.assign(quote.style, { top: `${top + scrollY}px`, left: `${right + scrollX}px` });
  quote.ariaPressed = String(event.dataset.event in basket);
  quote.hidden = false;
});
document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  if (key !== "x" || ctrlKey || metaKey || altKey || target.matches("input, textarea, select")) return;
  const { event, phrase } = selected() ?? { event: document.querySelector("[data-event].current") ?? pointedAt };
  if (event) choose(event, phrase);
});
quote.addEventListener("click", () => choose(pointedAt));
mark.addEventListener("pointerdown", (press) => press.preventDefault()); // or the selection would end
mark.addEventListener("click", () => choose(selected().event, selected().phrase));
document.getElementById("empty-basket").addEventListener("click", () => {
  keepBasket(run, (basket = {}));
  show();
});
for (const name of ["selectionchange", "htmx:afterSettle"]) document.addEventListener(name, show);
document.body.append(quote); // placed in the page's own coordinates
show();
