// One record in full: where it came from, what became of it, and what can be done to it.

import { correct, forget, withdraw } from "./actions.js";
import { byline, card, opener, turnLink } from "./cards.js";
import { fill, h } from "./dom.js";
import { factMarks, withFacts } from "./facts.js";
import { formName, KINDS, label, moment, period } from "./format.js";
import { history } from "./history.js";
import { marked, matchingWords, statedIn } from "./marks.js";
import { whyNeverShown } from "./pins.js";
import { region } from "./region.js";
import { busy, button, inSteps, properties, section } from "./widgets.js";

const AT_ONCE = 5;
const ONE_PASSAGE = 800;
// The forms that `update` takes. The others are changed through what wrote them.
const CORRECTABLE = ["message", "note", "fact", "reflection", "plan", "file", "block", "passage"];

export async function read(page, id) {
  const stored = await page.call("get", { id });
  const [[record], changes, may, around] = await Promise.all([
    withFacts(page, [stored]),
    page.call("history", { id }),
    page.permission(),
    turnsAround(page, stored),
  ]);
  return { record, changes, may, around };
}

/** The turns before and after a message, or those around a fact's first source. */
async function turnsAround(page, record) {
  const turn = record.form === "fact" ? await page.ifKept(record.sources[0]).catch(() => null) : record;
  if (turn?.form !== "message") return {};
  const thread = turn.thread ?? "";
  const { start } = await page.call("browse", { thread, holding: turn.id, limit: 1 });
  const { records } = await page.call("browse", { thread, start: Math.max(start - 1, 0), limit: 3 });
  const place = records.findIndex(({ id }) => id === turn.id);
  return place < 0 ? {} : { previous: records[place - 1], next: records[place + 1] };
}

export function describe(page, { record, changes, may, around }, { passage, reload, close }) {
  const listed = (title, records) => {
    const distinct = [...new Map(records.filter(Boolean).map((each) => [each.id, each])).values()];
    return (
      distinct.length > 0 &&
      section(
        title,
        inSteps(h("ul.panel.rows"), distinct, (each) => card(page, each), AT_ONCE),
      )
    );
  };
  const stretches = [
    ...factMarks(record),
    ...(passage ? [{ start: passage[0], end: passage[1], look: "passage" }] : []),
    ...matchingWords(record.text, page.state.query, passage ?? [0, ONE_PASSAGE]),
  ];
  const text = h(
    record.text.length > ONE_PASSAGE ? "p.stored.lead.long" : "p.stored.lead",
    { dir: "auto" },
    record.text ? marked(record.text, stretches) : "(no text)",
  );
  const unshown = record.pinned && whyNeverShown(record);
  const sources = () => inSteps(h("ul.panel.rows"), record.sources, (id) => source(page, record, id), AT_ONCE);
  const all = [record, ...record.facts];
  return [
    h(
      "div",
      {},
      text,
      byline(record, turnLink(page, record)),
      unshown && h("p.reason", {}, `Pinned, but left out of every context. ${unshown}`),
      record.withdrawn.length > 0 &&
        h("p.reason", {}, "A fact drawn from the words that are struck out was marked as wrong."),
    ),
    controls(page, record, may, reload, close),
    record.sources.length > 0 && section("Came from", sources()),
    listed("Facts in it", record.facts),
    listed(
      "Replaced by",
      all.map((each) => each.after),
    ),
    listed(
      "May be replaced by",
      all.map((each) => each.perhapsAfter),
    ),
    listed(
      "Replaces",
      all.flatMap((each) => each.before),
    ),
    listed("Previous turn", [around.previous]),
    listed("Next turn", [around.next]),
    section("History", history(changes)),
    section("Details", details(record)),
  ];
}

function controls(page, record, may, reload, close) {
  const problem = h("p.problem", { role: "alert" });
  const report = (message) => fill(problem, message);
  const pin = busy(() => page.change("pin", { id: record.id, pinned: !record.pinned }).then(reload), report);
  const isUnverified = ["tool", "import"].includes(record.origin) && !record.details.approved;
  const buttons = [
    may("write") &&
      CORRECTABLE.includes(record.form) &&
      button("Correct", () => correct(page, record, reload), { symbol: "edit", "data-key": "correct" }),
    may(isUnverified ? "own" : "write") &&
      button(record.pinned ? "Unpin" : "Pin", pin, { symbol: "pin", "data-key": "pin" }),
    may("erase") &&
      record.form === "fact" &&
      button("Mark as wrong", () => withdraw(page, record, close), { symbol: "close" }),
    may("erase") &&
      button(
        "Forget",
        busy(() => forget(page, record, close), report),
        { symbol: "forget", look: "wary" },
      ),
  ];
  return buttons.some(Boolean) && h("div", {}, h("div.actions", {}, buttons), problem);
}

function source(page, derived, id) {
  const draw = (record) =>
    record
      ? [opener(page, record, statedIn(record, derived)), byline(record, turnLink(page, record))]
      : h("p.muted", {}, "This source is no longer stored.");
  return h("li.row", {}, region(() => page.ifKept(id), draw).element);
}

function details(record) {
  const hasMetadata = Object.keys(record.metadata).length > 0;
  return properties([
    ["Stored as", formName(record.form)],
    ["Kind", KINDS[record.kind]],
    ["Origin", label(record.origin)],
    ["Said", moment(record.at)],
    ["Holds", (record.valid_from || record.valid_until) && period(record)],
    ["Expires", record.expires_at && moment(record.expires_at)],
    ["Importance", record.importance.toFixed(2)],
    ["Id", h("code", {}, record.id)],
    ["Metadata", hasMetadata && h("pre", {}, JSON.stringify(record.metadata, null, 2))],
  ]);
}
