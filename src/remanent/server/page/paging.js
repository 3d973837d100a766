// Long lists are shown a page at a time, and any page can be gone to at once.

import { wholeNumber } from "./address.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { button, form } from "./widgets.js";

export const PAGE_SIZE = 100;

/** How many items come before the page that a field of the address names. */
export const startOf = (field, size = PAGE_SIZE) => ((wholeNumber(field) ?? 1) - 1) * size;

/** A list between two pagers, or alone if it is all there is. `turn` is given a page's number. */
export function paged(list, { start, total, size = PAGE_SIZE, key = "page" }, turn) {
  const [current, last] = [Math.floor(start / size) + 1, Math.ceil(total / size)];
  const step = (symbol, name, to) =>
    button("", () => turn(to), {
      symbol,
      disabled: to < 1 || to > last,
      "aria-label": name,
      title: name,
      "data-key": `${key} ${symbol}`,
    });

  function pager() {
    const input = h("input", { type: "number", min: 1, max: last, required: true, value: current, "data-key": key });
    const go = () => input.reportValidity() && turn(input.valueAsNumber);
    input.addEventListener("change", go);
    return form(
      "form.pager",
      () => {}, // Enter has changed the field
      h("span.muted", {}, `${number(start + 1)}–${number(Math.min(start + size, total))} of ${number(total)}`),
      step("previous", "Previous page", current - 1),
      h("label", {}, h("span.unseen", {}, "Page"), input),
      h("span.muted", {}, `of ${number(last)}`),
      step("next", "Next page", current + 1),
    );
  }

  return last > 1 ? h("div.stack", {}, pager(), list, pager()) : list;
}

/** The same for items that are all at hand, with the page's number in the address as `key`. */
export function inPages(page, items, draw, { key = "page", size = PAGE_SIZE } = {}) {
  const start = Math.min(startOf(page.state[key], size), Math.floor(Math.max(items.length - 1, 0) / size) * size);
  const list = draw(items.slice(start, start + size));
  return paged(list, { start, total: items.length, size, key }, (to) => page.set({ [key]: to }));
}
