// A plot's marks are plain links. This walks them with the arrow keys, says what each is, and traces a rule's arrows.

/** @param {Element} lane */
const marksOf = (lane) => [...lane.querySelectorAll("a")];

/** @param {Element} mark */
const placeOf = (mark) => mark.getBoundingClientRect().left;

/** @param {Element} mark @param {string} key @returns {Element | undefined} */
function neighbour(mark, key) {
  const lane = mark.closest("[data-marks]");
  const marks = marksOf(lane);
  const along = { ArrowLeft: marks.indexOf(mark) - 1, ArrowRight: marks.indexOf(mark) + 1, Home: 0, End: marks.length - 1 };
  if (key in along) return marks[along[key]] ?? mark;
  const across = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (!across) return undefined;
  const lanes = [...mark.closest(".plot").querySelectorAll("[data-marks]")];
  const distance = (other) => Math.abs(placeOf(other) - placeOf(mark));
  return marksOf(lanes[lanes.indexOf(lane) + across] ?? lane).sort((a, b) => distance(a) - distance(b))[0];
}

document.addEventListener("keydown", (event) => {
  const mark = event.target.closest?.("[data-marks] a");
  const next = mark && !event.altKey && !event.metaKey && neighbour(mark, event.key);
  if (!next) return;
  event.preventDefault();
  for (const other of marksOf(next.closest("[data-marks]"))) other.tabIndex = other === next ? 0 : -1;
  next.focus();
});

/** @param {Event} event */
function point(event) {
  const plot = event.target.closest?.(".plot");
  if (!plot) return;
  const focused = plot.querySelector(":focus") ?? plot;
  const target = event.type === "pointermove" ? event.target : focused;
  const mark = target.closest("[data-marks] a");
  const output = plot.querySelector(".readout output");
  if (output) output.textContent = mark ? `${mark.dataset.when} · ${mark.querySelector("title").textContent}` : "";
  const row = target.closest("[data-row]")?.dataset.row;
  for (const arc of plot.querySelectorAll(".arc")) arc.classList.toggle("traced", arc.dataset.rows.split(" ").includes(row));
}

// Not pointerover: that also fires when a key scrolls the plot under a resting pointer.
for (const type of ["pointermove", "pointerout", "focusin", "focusout"]) document.addEventListener(type, point);
