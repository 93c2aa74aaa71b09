// The board's keys and the count in its tab, and the forms of the pages around it.

import { plainKey } from "./keys.js";

document.addEventListener("keydown", (event) => {
  const key = plainKey(event);
  const step = { j: 1, k: -1 }[key];
  if (key === "/") {
    event.preventDefault();
    document.querySelector("input[type=search]")?.focus();
  } else if (step) {
    const titles = [...document.querySelectorAll("a.title")];
    titles[titles.indexOf(document.activeElement) + step]?.focus();
  }
});

document.addEventListener("htmx:afterSettle", () => {
  const { waiting, hasRuns } = document.getElementById("board").dataset;
  document.title = document.title.replace(/^(\(\d+\) )?/, waiting === "0" ? "" : `(${waiting}) `);
  if (hasRuns === "yes" && !document.querySelector(".board-head")) location.reload();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  event.target.querySelector("progress")?.removeAttribute("hidden");
});

const upload = document.getElementById("upload");
upload?.addEventListener("change", ({ target }) => {
  const largest = Number(upload.dataset.largest);
  const size = [...target.files].reduce((sum, file) => sum + file.size + 1000, 0);
  const advice = `An upload holds at most ${largest >> 20} MiB. Choose fewer files, or run: optionos runs import PATH`;
  target.setCustomValidity(size > largest ? advice : "");
  target.reportValidity();
});
