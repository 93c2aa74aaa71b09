// The page's three lists: pictures, notices and microphones.

import { copyOf } from "./images.js";

/** @typedef {import("./take.js").Take} Take */

const THUMBNAIL_WIDTH = 192;
/** @type {WeakMap<Element, Map<object, Element>>} */
const rows = new WeakMap();

/**
 * Keep one child for each item. Children are reused, so focus and a click in progress survive.
 * @template {object} T @param {Element} list @param {T[]} items @param {(item: T) => Element} make
 */
function reconcile(list, items, make) {
  const before = rows.get(list) ?? new Map();
  const now = new Map(items.map((item) => [item, before.get(item) ?? list.appendChild(make(item))]));
  for (const [item, row] of before) if (!now.has(item)) row.remove();
  rows.set(list, now);
  return now;
}

/** @param {string} id */
export const fromTemplate = (id) => document.importNode(document.getElementById(id).content.firstElementChild, true);

/** @param {Take} take */
function renderPictures(take) {
  const { pictures, current } = take.reel;
  const tiles = reconcile(document.getElementById("pictures"), pictures, (picture) => {
    const tile = fromTemplate("picture");
    const { width, height } = picture.image;
    const scale = THUMBNAIL_WIDTH / Math.max(width, height);
    copyOf(picture.image, Math.ceil(width * scale), Math.ceil(height * scale), tile.querySelector("canvas"));
    tile.querySelector(".tile").onclick = () => take.show(picture);
    tile.querySelector(".remove").onclick = () => take.removeScreenshot(picture);
    return tile;
  });
  pictures.forEach((picture, index) => {
    const [show, remove] = tiles.get(picture).querySelectorAll("button");
    if (picture === current && show.ariaCurrent !== "true") show.scrollIntoView({ block: "nearest", inline: "nearest" });
    show.ariaCurrent = String(picture === current);
    show.ariaLabel = `Screen ${index + 1}`;
    remove.ariaLabel = `Remove screen ${index + 1}`;
    remove.hidden = picture.kept || Boolean(picture.sketch);
  });
}

/** @param {Take} take */
function renderNotices({ notices }) {
  reconcile(document.getElementById("notices"), notices.current, ({ key, text, caution }) => {
    const notice = fromTemplate("notice");
    notice.classList.toggle("caution", caution);
    notice.querySelector("p").textContent = text;
    Object.assign(notice.querySelector("button"), { hidden: !caution, onclick: () => notices.dismiss(key) });
    return notice;
  });
}

/** @param {Take} take */
function renderMicrophones({ microphone }) {
  const menu = /** @type {HTMLSelectElement} */ (document.getElementById("microphone"));
  const inUse = microphone.devices.find(({ deviceId }) => deviceId === microphone.track?.getSettings().deviceId)?.deviceId ?? "";
  reconcile(menu, microphone.devices, ({ label, deviceId }) => new Option(label, deviceId));
  // A browser may open a microphone and still not list it.
  const [unlisted, label] = [menu.options[0], microphone.track?.label ?? "None"];
  if (unlisted.text !== label) unlisted.text = label;
  unlisted.hidden = Boolean(inUse);
  if (!menu.matches(":focus") && menu.value !== inUse) menu.value = inUse;
}

/** @param {Take} take */
export function renderLists(take) {
  renderPictures(take);
  renderNotices(take);
  renderMicrophones(take);
}
