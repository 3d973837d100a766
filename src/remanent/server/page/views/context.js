import { cards } from "../cards.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { button, copyButton, field, form, notice, section } from "../widgets.js";

export const about = "The exact text that a prompt would get, within a budget of tokens.";

export function draw(page) {
  const { state } = page;
  state.budget ??= 1000;
  const query = h("input", { type: "search", placeholder: "Leave empty for a new session", value: state.query });
  const budget = h("input", { type: "number", min: 1, required: true, value: state.budget });
  const read = async () => [
    state.budget,
    await page.call("context", { query: state.query || null, budget: state.budget }),
  ];
  const results = page.region(read, (reply) => preview(page, ...reply));

  function submit() {
    Object.assign(state, { query: query.value.trim(), budget: budget.valueAsNumber });
    results.load();
  }

  const go = button("Preview", null, { type: "submit", look: "primary" });
  return [form("form.toolbar", submit, field("Prompt", query), field("Budget", budget), go), results.element];
}

function preview(page, budget, { text, tokens, hits }) {
  if (!text)
    return notice("context", "The prompt would get nothing", "No memory bears on it, or none fits the budget.");
  const used = h("p", {}, h("b", {}, number(tokens)), ` of ${number(budget)} tokens`);
  const gauge = h("div.track", { "aria-hidden": "true" }, h("i", { "--from": 0, "--to": tokens / budget }));
  return [
    h("div.panel.prompt", {}, h("header", {}, used, gauge, copyButton("Copy", text)), h("pre", {}, text)),
    section(`Memories in it (${number(hits.length)})`, cards(hits, page.open)),
  ];
}
