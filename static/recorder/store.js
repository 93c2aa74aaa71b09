// Uploads that the server has not confirmed, kept in IndexedDB so that they outlive the tab.

/**
 * @typedef {object} Upload
 * @property {string} recording
 * @property {number} number its place in the recording's queue
 * @property {number} madeAt milliseconds since 1970
 * @property {string} path under /record/<recording>/
 * @property {Record<string, any>} fields
 * @property {Blob} [file]
 */

const VERSION = 1;
/** @type {Promise<IDBDatabase> | undefined} */
let opened;

function database() {
  return (opened ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("optionos-recorder", VERSION);
    request.onupgradeneeded = () => request.result.createObjectStore("uploads", { keyPath: ["recording", "number"] });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  }));
}

/** @template T @param {IDBTransactionMode} mode @param {(uploads: IDBObjectStore) => IDBRequest<T>} ask @returns {Promise<T>} */
async function transact(mode, ask) {
  const transaction = (await database()).transaction("uploads", mode);
  const request = ask(transaction.objectStore("uploads"));
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {string} recording */
const between = (recording, first = 0, last = Infinity) => IDBKeyRange.bound([recording, first], [recording, last]);

/** @param {Upload} upload */
export const keep = (upload) => transact("readwrite", (uploads) => uploads.put(upload));

/** @param {string} recording @param {number} [first] @param {number} [last] */
export const forget = (recording, first, last) => transact("readwrite", (uploads) => uploads.delete(between(recording, first, last)));

/** @param {string} recording @returns {Promise<Upload[]>} */
export const uploadsOf = (recording) => transact("readonly", (uploads) => uploads.getAll(between(recording)));

/** @returns {Promise<string[]>} */
export async function recordingsWithUploads() {
  const keys = /** @type {[string, number][]} */ (await transact("readonly", (uploads) => uploads.getAllKeys()));
  return [...new Set(keys.map(([recording]) => recording))];
}

/** The Web Lock held by the tab that is sending a recording's uploads. @param {string} recording */
export const lockName = (recording) => `optionos-recording-${recording}`;
