// The panel beside the conversation: its tabs, its search, and the prompt that the reader is under.

import { here } from "./stream.js";

const panel = document.getElementById("panel");
const tabs = [...document.querySelectorAll(".panel-tabs button")];
export const field = document.querySelector("#find input");

export function refreshPanel() {
  tabs.find((tab) => tab.ariaPressed === "true")?.dispatchEvent(new Event("show"));
}

function press(pressed) {
  for (const tab of tabs) tab.ariaPressed = String(tab === pressed);
  panel.scrollTop = 0;
  panel.classList.add("asked");
}

for (const tab of tabs) {
  tab.addEventListener("click", () => press(tab));
}
field.addEventListener("input", () => press(null));
if (field.value) press(null);

field.addEventListener("keydown", (event) => {
  if (event.key === "Escape") field.blur();
  const hits = [...panel.querySelectorAll(".hit a")];
  if (event.key !== "Enter" || !hits.length) return;
  event.preventDefault();
  const at = hits.findIndex((hit) => hit.ariaCurrent);
  hits.at((at + (event.shiftKey ? -1 : 1)) % hits.length).click();
});

/** @param {Element | undefined} link */
export function markLink(link) {
  if (!link || link.ariaCurrent) return;
  panel.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.ariaCurrent = "true";
  const top = link.offsetTop - panel.scrollTop;
  if (top < 0 || top + link.offsetHeight > panel.clientHeight) panel.scrollTop += top - panel.clientHeight / 2;
}

function followReader() {
  const line = parseInt(here()?.dataset.event);
  markLink([...panel.querySelectorAll("[data-ref]")].findLast((link) => parseInt(link.dataset.ref) <= line));
}

addEventListener("scrollend", followReader);
panel.addEventListener("htmx:afterSettle", (event) => event.target === panel && followReader());

/** Colours the words searched for wherever the conversation shows them. */
export function highlightMatches() {
  const words = field.value.match(/[\p{L}\p{N}]+/gu);
  const ranges = [];
  const walker = document.createTreeWalker(document.getElementById("stream"), NodeFilter.SHOW_TEXT);
  const pattern = words && new RegExp(`(?<![a-z0-9])(?:${words.join("|")})`, "giu");
  while (pattern && ranges.length < 2000 && walker.nextNode()) {
    for (const { index, 0: word } of walker.currentNode.data.matchAll(pattern)) {
      const node = walker.currentNode;
      ranges.push(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + word.length }));
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges));
}
