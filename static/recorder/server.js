// One upload's trip to annotations/views/recorder.py.

/** @typedef {{caption?: string, message?: string, progress?: number | null, error?: string}} News */
/** @typedef {{status: number, news?: News, reason?: string}} Reply The status is 0 when the server was not reached. */

const PATIENCE_MS = 20_000;
const SLOWEST_BYTES_PER_MS = 10;

/** @param {Document} page */
const tokenOn = (page) => page.querySelector('meta[name="csrf-token"]')?.getAttribute("content") ?? "";
let token = tokenOn(document);

/** Signing in again, in any tab, changes the token. */
async function renewToken() {
  const page = await fetch("/record/", { signal: AbortSignal.timeout(PATIENCE_MS) });
  token = tokenOn(new DOMParser().parseFromString(await page.text(), "text/html"));
}

/** @param {import("./store.js").Upload} upload @returns {Promise<Reply>} */
export async function send({ recording, path, fields, file }) {
  const body = new FormData();
  body.set("fields", JSON.stringify(fields));
  if (file) body.set("file", file);
  const signal = AbortSignal.timeout(PATIENCE_MS + Math.round((file?.size ?? 0) / SLOWEST_BYTES_PER_MS));
  try {
    const url = `/record/${recording}/${path}`;
    const response = await fetch(url, { method: "POST", body, headers: { "X-CSRFToken": token }, redirect: "error", signal });
    if (response.ok) return { status: response.status, news: await response.json() };
    if (response.status === 403) await renewToken();
    const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
    return { status: response.status, reason: ours ? await response.text() : `The server answered ${response.status}.` };
  } catch {
    return { status: 0, reason: "The server cannot be reached." };
  }
}
