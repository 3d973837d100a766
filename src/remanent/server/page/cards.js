// A record as a row of a list.

import { h } from "./dom.js";
import { clipped, day, isPast, label } from "./format.js";
import { badge, inSteps } from "./widgets.js";

const MOST_LETTERS = 400;

export function marks(record) {
  return [
    record.pinned && badge("Pinned", "accent"),
    record.details.held && badge("Held", "warn"),
    isPast(record.valid_until) && badge(`Outdated since ${day(record.valid_until)}`, "warn"),
    ["tool", "import"].includes(record.origin) && badge(record.origin === "tool" ? "From a tool" : "Imported"),
  ];
}

export function byline(record) {
  const what = record.form === "message" && record.speaker ? null : label(record.form);
  const parts = [what, record.speaker, record.thread, day(record.at)].filter(Boolean);
  return h(
    "p.byline",
    {},
    h(
      "span",
      {},
      parts.map((part) => h("bdi", {}, clipped(part, 60))),
    ),
    marks(record),
  );
}

/** The record's text, as the button that opens it. It covers the nearest row. */
export const opener = (record, open) =>
  h(
    "button.opener.stored",
    { type: "button", dir: "auto", "data-key": record.id, onclick: () => open(record.id) },
    clipped(record.text, MOST_LETTERS) || "(no text)",
  );

export const card = (record, open) => h("li.row", {}, opener(record, open), byline(record));

export const cards = (records, open) => inSteps(h("ul.panel.rows"), records, (record) => card(record, open));
