// Why a pinned record is missing from a context.

import { card } from "./cards.js";
import { h } from "./dom.js";
import { day, isPast, number } from "./format.js";
import { inSteps, section } from "./widgets.js";

/** What keeps it out of every context, if anything does. */
export function whyNeverShown(record) {
  if (record.details.held) return "It waits in Review, and stays out until it is approved.";
  if (isPast(record.valid_until)) return `It stopped holding on ${day(record.valid_until)}.`;
  return record.text.trim() ? undefined : "It has no text.";
}

const wording = ({ text }) => text.trim().replace(/\s+/g, " ").toLowerCase();

function whyLeftOut(record, hits, budget) {
  const saysIt = (hit) =>
    wording(hit) === wording(record) ||
    (record.form === "fact" && record.sources.includes(hit.id)) ||
    (hit.form === "fact" && hit.sources.includes(record.id));
  if (hits.some(saysIt)) return "Another memory in the context stands for it.";
  return `There was no room for it within ${number(budget)} tokens.`;
}

/** The section that lists them, or nothing. */
export function leftOut(page, pins, hits, budget) {
  const shown = new Set(hits.map(({ id }) => id));
  const missing = pins.filter(({ id }) => !shown.has(id));
  const row = (record) =>
    card(page, record, h("p.reason", {}, whyNeverShown(record) ?? whyLeftOut(record, hits, budget)));
  return missing.length > 0 && section("Pinned, but left out", inSteps(h("ul.panel.rows"), missing, row));
}
