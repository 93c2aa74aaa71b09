/**
 * The key of a shortcut, or nothing while the user types or holds a modifier.
 * @param {KeyboardEvent} event
 */
export function plainKey(event) {
  const isTyping = event.target.closest("input, textarea, select, [contenteditable], dialog");
  return isTyping || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented ? "" : event.key;
}
