// Bringing part of the page up to date in place, so that the focus, the caret and a click under way survive.

/**
 * Make `old` like `fresh`. Children marked `data-own` belong to scripts and stay, at the end of their parent.
 * @param {Element} old @param {Element} fresh @param {(field: Element) => boolean} isBeingTyped
 */
export function morph(old, fresh, isBeingTyped) {
  const isField = old.matches("input, textarea, select");
  const [typed, wanted] = [old.value, fresh.value];
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && name !== "open" && name !== "style") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (isField) {
    if (typed !== wanted && !isBeingTyped(old)) old.value = wanted;
    return;
  }

  const spare = [...old.childNodes].filter((node) => node.dataset?.own === undefined);
  const matches = [...fresh.childNodes].map((child) => {
    const index = spare.findIndex((node) => node.nodeName === child.nodeName && node.id === child.id);
    return [child, index < 0 ? null : spare.splice(index, 1)[0]];
  });
  for (const node of spare) node.remove();
  let next = old.firstChild;
  for (const [child, match] of matches) {
    if (match instanceof Element) morph(match, child, isBeingTyped);
    else if (match && match.nodeValue !== child.nodeValue) match.nodeValue = child.nodeValue;
    if (match && match === next) next = next.nextSibling;
    else old.insertBefore(match ?? child, next);
  }
}
