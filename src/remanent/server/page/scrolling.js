// Keep the scroll position in the address, as `top`: a row and a distance from it, which holds at any width.

import { address, amend } from "./address.js";

const QUIET_MS = 150; // browsers limit how often the address may change

export function scrolling(main) {
  let timer;
  let isWaiting = false;
  const rows = () => [...main.querySelectorAll("[data-id]")];

  function save() {
    clearTimeout(timer);
    if (isWaiting || !main.isConnected) return;
    const row = rows().find((each) => each.getBoundingClientRect().bottom > 0);
    const distance = Math.round(row ? -row.getBoundingClientRect().top : scrollY);
    const isAtStart = scrollY === 0 && !main.querySelector("[aria-current]");
    amend({ top: isAtStart ? null : `${distance}~${row?.dataset.id ?? ""}` });
  }

  /** Once all has loaded, go to where the address says, or else to the chosen row. */
  function restore() {
    clearTimeout(timer);
    isWaiting = true;
  }

  main.addEventListener("loaded", () => {
    if (!isWaiting || main.querySelector(".region[aria-busy=true]")) return;
    isWaiting = false;
    const [, distance, id] = address().top?.match(/^(-?\d+)~(.*)$/s) ?? [];
    const row = rows().find((each) => each.dataset.id === id);
    const chosen = main.querySelector("[aria-current]");
    if (row) scrollBy(0, row.getBoundingClientRect().top + Number(distance));
    else if (chosen) chosen.scrollIntoView({ block: chosen.offsetHeight < innerHeight ? "center" : "start" });
    else scrollTo(0, id === "" ? Number(distance) : 0);
  });

  history.scrollRestoration = "manual";
  window.onscroll = () => {
    clearTimeout(timer);
    timer = setTimeout(save, QUIET_MS);
  };
  return { save, restore };
}
