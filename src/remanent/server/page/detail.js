// One record in full: where it came from, what replaced it, its history, and what can be done to it.

import { correct, forget } from "./actions.js";
import { byline, cards, opener } from "./cards.js";
import { show } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { clipped, label, moment, period } from "./format.js";
import { region } from "./region.js";
import { busy, button, iconButton, inSteps, properties, section } from "./widgets.js";

const AROUND_SPAN = 240;
const SOURCES_AT_ONCE = 5;
// The forms that `update` takes. The others are changed through what wrote them.
const CORRECTABLE = ["message", "note", "fact", "reflection", "plan", "file", "block", "passage"];
const OPERATIONS = {
  add: "Stored",
  learn: "Learned",
  update: "Corrected",
  close: "Ended",
  repeat: "Said again",
  pin: "Pinned",
  unpin: "Unpinned",
  approve: "Approved",
  reopen: "Holds again",
  redact: "Partly forgotten",
};

export function openRecord(page, first) {
  const trail = [first];
  const back = iconButton("back", "Back", () => move(() => trail.pop()));
  const body = region(() => read(page, trail.at(-1)), draw);
  const drawer = h(
    "dialog.drawer",
    { "aria-label": "Memory", closedby: "any" },
    h(
      "header",
      {},
      back,
      h("h2", {}, "Memory"),
      iconButton("close", "Close", () => drawer.close()),
    ),
    body.element,
  );

  function move(changeTrail) {
    changeTrail();
    back.hidden = trail.length === 1;
    body.element.focus();
    body.element.scrollTop = 0;
    body.load();
  }

  function draw({ record, history, successor, may }) {
    const open = (id) => move(() => trail.push(id));
    const sources = () =>
      inSteps(h("ul.panel.rows"), record.sources, (id) => source(page, record, id, open), SOURCES_AT_ONCE);
    return [
      h("div", {}, h("p.stored.lead", { dir: "auto" }, record.text), byline(record)),
      controls(page, record, may, body.load, () => drawer.close()),
      record.sources.length > 0 && section("Came from", sources()),
      successor && section("Replaced by", cards([successor], open)),
      section("History", inSteps(h("ol.steps"), history, step)),
      section("Details", details(record)),
    ];
  }

  back.hidden = true;
  show(drawer);
}

async function read(page, id) {
  const asked = [page.call("get", { id }), page.call("history", { id }), page.permission()];
  const [record, history, may] = await Promise.all(asked);
  const next = record.details.closed_by;
  const changes = history.map((change, place) => ({ ...change, before: history[place - 1]?.record?.text }));
  return { record, history: changes.reverse(), successor: next && (await ifKept(page, next)), may };
}

const ifKept = (page, id) =>
  page.call("get", { id }).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

function controls(page, record, may, reload, close) {
  const problem = h("p.problem", { role: "alert" });
  const pin = busy(
    () => page.change("pin", { id: record.id, pinned: !record.pinned }).then(reload),
    (message) => fill(problem, message),
  );
  const isUnverified = ["tool", "import"].includes(record.origin) && !record.details.approved;
  const buttons = [
    may("write") &&
      CORRECTABLE.includes(record.form) &&
      button("Correct", () => correct(page, record, reload), { symbol: "edit", "data-key": "correct" }),
    may(isUnverified ? "own" : "write") &&
      button(record.pinned ? "Unpin" : "Pin", pin, { symbol: "pin", "data-key": "pin" }),
    may("erase") && button("Forget", () => forget(page, record, close), { symbol: "forget", look: "wary" }),
  ];
  return buttons.some(Boolean) && h("div", {}, h("div.actions", {}, buttons), problem);
}

function source(page, derived, id, open) {
  function draw(record) {
    if (!record) return h("p.muted", {}, "This source is no longer stored.");
    const text = opener(record, open);
    const span = derived.details.spans?.[id];
    return [span ? fill(text, marked(record.text, span)) : text, byline(record)];
  }
  return h("li.row", {}, region(() => ifKept(page, id), draw).element);
}

function marked(text, [start, end]) {
  const letters = Array.from(text); // spans count code points, and JavaScript's strings don't
  const part = (from, to) => letters.slice(Math.max(from, 0), to).join("");
  return [
    start > AROUND_SPAN && "…",
    part(start - AROUND_SPAN, start),
    h("mark", {}, part(start, end)),
    part(end, end + AROUND_SPAN),
    end + AROUND_SPAN < letters.length && "…",
  ];
}

function step({ operation, at, author, record, before }) {
  const delegate = author.split("/")[1];
  const isReworded = record && before !== undefined && before !== record.text;
  return h(
    "li",
    {},
    h("p", {}, OPERATIONS[operation] ?? label(operation), delegate && ` by ${delegate}`),
    h("p.byline", {}, moment(at)),
    isReworded && h("p.stored.muted", { dir: "auto" }, "Was: ", h("del", {}, clipped(before, 2000))),
  );
}

function details(record) {
  const hasMetadata = Object.keys(record.metadata).length > 0;
  return properties([
    ["Kind", `${label(record.kind)} ${record.form}`],
    ["Origin", label(record.origin)],
    ["Said", moment(record.at)],
    ["Holds", (record.valid_from || record.valid_until) && period(record)],
    ["Expires", record.expires_at && moment(record.expires_at)],
    ["Importance", record.importance.toFixed(2)],
    ["Id", h("code", {}, record.id)],
    ["Metadata", hasMetadata && h("pre", {}, JSON.stringify(record.metadata, null, 2))],
  ]);
}
