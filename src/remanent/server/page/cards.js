// A record as a row of a list.

import { h } from "./dom.js";
import { isReplaced, outdatedSince } from "./facts.js";
import { clipped, day, formName, isPast } from "./format.js";
import { excerpt } from "./marks.js";
import { badge } from "./widgets.js";

const MOST_LETTERS = 400;

function validity(record) {
  if (isPast(record.valid_until)) {
    const hasLapsed = record.kind === "semantic" && !isReplaced(record);
    return badge(hasLapsed ? "Its date has passed" : `Outdated since ${day(record.valid_until)}`, "warn");
  }
  // A hit says for itself whether it was outdated at the time asked about.
  const since = !record.why && outdatedSince(record);
  if (!since) return record.details.related && !record.details.closed_by && badge("May be outdated");
  const isPartly = record.facts.some((fact) => !outdatedSince({ facts: [fact] }));
  return badge(`${isPartly ? "Partly outdated" : "Outdated"} since ${day(since)}`, "warn");
}

export const badges = (record) => [
  record.pinned && badge("Pinned", "accent"),
  record.details.held && badge("Held", "warn"),
  validity(record),
  ["tool", "import"].includes(record.origin) && badge(record.origin === "tool" ? "From a tool" : "Imported"),
];

/** Short phrases with dots between. Each has its own direction. */
export const phrases = (...parts) =>
  h(
    "span.phrases",
    {},
    parts.filter(Boolean).map((part) => h("span", {}, h("bdi", {}, part))),
  );

export function byline(record, ...more) {
  const what = record.form === "message" && record.speaker ? null : formName(record.form);
  const parts = [what, record.speaker, record.thread, day(record.at)].map((part) => part && clipped(part, 60));
  return h("p.byline", {}, phrases(...parts), badges(record), more);
}

export const turnLink = (page, record) =>
  record.form === "message" &&
  h("a.over", { href: page.link("conversations", { turn: record.id }) }, "Read in conversation");

/** The record's text, as the button that opens it. It covers the nearest row. A hit's text may be only a passage. */
export const opener = (page, record, stretches = []) =>
  h(
    "button.opener.stored",
    {
      type: "button",
      dir: "auto",
      "data-key": record.id,
      onclick: () => page.open(record.id, record.why && record.text),
    },
    record.text ? excerpt(record.text, stretches, MOST_LETTERS) : "(no text)",
  );

export const card = (page, record, ...more) =>
  h("li.row", { "data-id": record.id }, opener(page, record), byline(record, turnLink(page, record)), more);

export const cards = (page, records) =>
  h(
    "ul.panel.rows",
    {},
    records.map((record) => card(page, record)),
  );
