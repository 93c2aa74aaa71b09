// The events chosen in a run, each with the phrases that were selected in it. They last as long as the tab.

/** @typedef {Record<string, string[]>} Basket */

const key = (run) => `excerpt:${run}`;

/** @returns {Basket} */
export const loadBasket = (run) => JSON.parse(sessionStorage.getItem(key(run)) ?? "{}");

/** @param {string} run @param {Basket} basket */
export const keepBasket = (run, basket) => sessionStorage.setItem(key(run), JSON.stringify(basket));
