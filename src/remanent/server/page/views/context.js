import { wholeNumber } from "../address.js";
import { cards } from "../cards.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { leftOut } from "../pins.js";
import { button, copyButton, field, form, notice, searchInput, section } from "../widgets.js";

export const about = "The exact text that a prompt would get, within a budget of tokens.";

export function draw(page) {
  const { state } = page;
  const tokens = () => wholeNumber(state.budget) ?? 1000;
  const query = searchInput(state.query, "Leave empty for a new session");
  const budget = h("input", { type: "number", min: 1, required: true, value: tokens() });
  const read = () =>
    Promise.all([tokens(), page.call("context", { query: state.query || null, budget: tokens() }), page.call("pins")]);
  const results = page.region(read, (reply) => preview(page, ...reply));
  const submit = () => page.set({ query: query.value.trim(), budget: budget.valueAsNumber });
  const go = button("Preview", null, { type: "submit", look: "primary" });
  return [form("form.toolbar", submit, field("Prompt", query), field("Budget", budget), go), results.element];
}

function preview(page, budget, { text, tokens, hits }, pins) {
  const missing = leftOut(page, pins, hits, budget);
  if (!text)
    return [
      notice("context", "The prompt would get nothing", "No memory bears on it, or none fits the budget."),
      missing,
    ];
  const used = h("p", {}, h("b", {}, number(tokens)), ` of ${number(budget)} tokens`);
  const gauge = h("div.track", { "aria-hidden": "true" }, h("i", { "--from": 0, "--to": tokens / budget }));
  return [
    h("div.panel.prompt", {}, h("header", {}, used, gauge, copyButton("Copy", text)), h("pre", {}, text)),
    missing,
    section(`Memories in it (${number(hits.length)})`, cards(page, hits)),
  ];
}
