// Small parts that several views use.

import { fill, h } from "./dom.js";
import { KINDS } from "./format.js";
import { icon } from "./icons.js";

const TOAST_MS = 5000;
let toastTimer;

export const button = (text, onclick, { symbol, look = "plain", ...attributes } = {}) =>
  h(`button.button.${look}`, { type: "button", onclick, ...attributes }, symbol && icon(symbol), text);

export const iconButton = (symbol, name, onclick) =>
  button("", onclick, { symbol, look: "quiet", "aria-label": name, title: name });

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, {}, text);

export const field = (name, control) => h("label.field", {}, h("span", {}, name), control);

export const section = (title, ...children) => h("section", { "aria-label": title }, h("h2", {}, title), children);

export const notice = (symbol, title, text, action) =>
  h("div.notice", {}, icon(symbol), h("strong", {}, title), h("p", {}, text), action);

/** Rows of [name, value]. A row with no value is left out. */
export const properties = (rows) =>
  h(
    "dl.properties",
    {},
    rows.filter(([, value]) => value).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );

export function form(selector, submit, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    submit();
  }
  return h(selector, { onsubmit }, children);
}

/** Rows of [value, text]. */
export function select(options, chosen, onchange) {
  const choices = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { onchange: (event) => onchange(event.target.value) }, choices);
}

export const kindSelect = (all, chosen, onchange) => select([["", all], ...Object.entries(KINDS)], chosen, onchange);

export function toast(message) {
  const element = document.getElementById("toast");
  fill(element, h("p", {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), TOAST_MS);
}

/** A handler that ignores presses while it runs. Disabling the button would take the keyboard's focus away. */
export function busy(work, report = toast) {
  return async ({ currentTarget: control }) => {
    if (control.ariaBusy === "true") return;
    control.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      report(error.message);
    } finally {
      control.ariaBusy = "false";
    }
  };
}

export function copyButton(name, text) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."));
  return navigator.clipboard && button(name, busy(copy), { symbol: "copy" }); // there is none over plain HTTP
}

/** A list of `first`, which grows by what `next(shown)` gives until that is less than `step`. */
export function growing(list, first, draw, step, next) {
  const shown = [];
  const more = button("Show more", busy(grow), { look: "more" });

  function add(items) {
    shown.push(...items);
    list.append(...items.map(draw));
    more.hidden = items.length < step;
  }

  async function grow() {
    const before = shown.length;
    add(await next(shown));
    list.children[Math.min(before, shown.length - 1)].querySelector("button")?.focus();
  }

  add(first);
  return [list, more];
}

/** The same, for items that are all at hand. */
export function inSteps(list, items, draw, step = 50) {
  const next = (shown) => items.slice(shown.length, shown.length + step);
  return growing(list, next([]), draw, items.length > step ? step : Infinity, next);
}
