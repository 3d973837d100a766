import { isRefusal } from "./api.js";
import { fill, h } from "./dom.js";
import { button, notice } from "./widgets.js";

const skeleton = () => h("div.skeleton", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"));

/** A part of the page that shows `draw(await read())`. Only the newest load is ever drawn. */
export function region(read, draw, { refused } = {}) {
  const element = h("div.region", { tabindex: -1 }, skeleton());
  let newest = 0;

  function failed(error) {
    if (isRefusal(error)) return notice("lock", "Not open to this token", refused ?? error.message);
    if (error.code === "not_found") return notice("records", "Not found", error.message);
    return h("div", { role: "alert" }, notice("warning", "That didn't load", error.message, button("Try again", load)));
  }

  async function load() {
    const turn = ++newest;
    element.ariaBusy = "true";
    const content = await Promise.resolve().then(read).then(draw).catch(failed);
    if (turn !== newest) return;
    const focused = element.contains(document.activeElement) && document.activeElement;
    fill(element, content);
    element.ariaBusy = "false";
    if (focused) (twinOf(focused, element) ?? element).focus({ preventScroll: true });
    element.dispatchEvent(new Event("loaded", { bubbles: true }));
  }

  load();
  return { element, load };
}

/** The control that has taken the place of one that was drawn again. */
export const twinOf = (control, within) =>
  control.dataset.key ? within.querySelector(`[data-key="${CSS.escape(control.dataset.key)}"]`) : null;
