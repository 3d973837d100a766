// Small parts that several views use.

import { calendarDay } from "./address.js";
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

export const orderSelect = (chosen, onchange) =>
  select(Object.entries({ "": "Newest first", oldest: "Oldest first" }), chosen, onchange);

export const searchInput = (value, placeholder) => h("input", { type: "search", dir: "auto", placeholder, value });

/** While a year is typed, the field passes through 0002, 0020 and 0202, which `onchange` is not told of. */
export function dayInput(chosen, onchange) {
  const changed = ({ target: { value } }) => (!value || calendarDay(value)) && onchange(value);
  return h("input", { type: "date", max: "9999-12-31", value: calendarDay(chosen), onchange: changed });
}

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

/** A list that grows by `step` items at each press. For what is seldom long: a view's own lists are paged. */
export function inSteps(list, items, draw, step = 50) {
  const more = button("Show more", () => add().querySelector("button")?.focus(), { look: "more" });

  function add() {
    const rows = items.slice(list.children.length, list.children.length + step).map((item) => draw(item));
    list.append(...rows);
    more.hidden = list.children.length === items.length;
    return rows[0];
  }

  add();
  return [list, more];
}

export const problemList = (problems) =>
  problems.length > 0 && inSteps(h("ul.problems"), problems, (text) => h("li", {}, text), 20);

export function verdict(isGood, title, text, action) {
  return h(
    `div.verdict.${isGood ? "good" : "bad"}`,
    {},
    icon(isGood ? "check" : "warning"),
    h("div", {}, h("strong", {}, title), h("p.muted", {}, text)),
    action,
  );
}
