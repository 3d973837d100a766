// A record's log entries, in plain words.

import { h } from "./dom.js";
import { clipped, moment } from "./format.js";
import { inSteps } from "./widgets.js";

const ASKED_FOR = {
  add: "Stored",
  update: "Corrected",
  pin: "Pinned",
  unpin: "Unpinned",
  approve: "Approved",
  forget: "Forgotten",
  delete: "Deleted",
  withdraw: "Marked as wrong",
  redacted: "Some of its words were forgotten",
  configure: "Settings changed",
  revise: "Revised",
  rollback: "Rolled back",
};
// These follow from other changes, so they name no author.
const AUTOMATIC = {
  learn: "Learned",
  reflect: "Concluded from other facts",
  close: "Replaced by a later fact",
  link: "Linked to a later fact that may replace it",
  repeat: "Said again",
  reopen: "Holds again",
  date: "Its dates were worked out",
  outlive: "Kept when its source went",
  redact: "Earlier versions were erased",
  cascade: "Removed when something that it came from was forgotten",
  rebuild: "Removed when something that it came from changed",
  relearn: "Removed, to be learned again",
  evict: "Removed to make room",
  expire: "Expired",
};

export function history(changes) {
  const steps = changes.map((change, place) => ({ ...change, before: changes[place - 1]?.record?.text }));
  return inSteps(h("ol.steps"), steps.reverse(), step);
}

function step({ operation, at, author, record, before }) {
  const delegate = operation in ASKED_FOR && author.split("/").slice(1).join("/");
  const by = delegate && [" by ", delegate === "owner" ? "the owner" : h("bdi", {}, delegate)];
  const isReworded = record && before !== undefined && before !== record.text;
  return h(
    "li",
    {},
    h("p", {}, ASKED_FOR[operation] ?? AUTOMATIC[operation] ?? "Changed", by),
    h("p.byline", {}, moment(at), isReworded && ". It used to say:"),
    isReworded && h("p.stored.muted", { dir: "auto" }, h("del", {}, clipped(before, 2000))),
  );
}
