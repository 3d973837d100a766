// The changes that ask first. Each calls `done` once it is made.

import { confirm } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { withFacts } from "./facts.js";
import { clipped, counted, formName } from "./format.js";
import { excerpt, statedIn } from "./marks.js";
import { field, inSteps, section, toast } from "./widgets.js";

const SHORT = 240;
const AT_ONCE = 8;

const quoted = (text) => h("blockquote.stored", { dir: "auto" }, text || "(no text)");
const line = (record, text = clipped(record.text, SHORT)) =>
  h("li", {}, h("span.muted", {}, formName(record.form)), h("p.stored", { dir: "auto" }, text));
const listed = (title, items, draw = (record) => line(record)) =>
  items.length > 0 && section(title, inSteps(h("ul.effects"), items, draw, AT_ONCE));

export function correct(page, record, done) {
  const text = h("textarea", { rows: 6, dir: "auto", autofocus: true }, record.text);
  const theirs = h("div.stack", { hidden: true });
  let expected = record.text;

  async function warn() {
    expected = (await page.call("get", { id: record.id })).text;
    fill(theirs, h("p", {}, "It now says:"), quoted(expected)).hidden = false;
    done();
    throw new Error(
      "Someone else changed this memory while you had it open. Save again to replace their text with yours.",
    );
  }

  confirm({
    title: "Correct this memory",
    body: [
      field("Text", text),
      h("p.muted", {}, "The earlier text stays in its history. To erase that, forget it."),
      theirs,
    ],
    verb: "Save",
    async act() {
      if (!text.value.trim()) throw new Error("The text can't be empty. To remove the memory, forget it.");
      await page
        .change("update", { id: record.id, text: text.value, expected_text: expected })
        .catch((error) => (error.code === "conflict" ? warn() : Promise.reject(error)));
      done();
    },
  });
}

/** What forgetting a record would take with it, and what would hold again. */
async function consequences(page, { id }) {
  const going = await page.call("forget", { id, dry_run: true });
  const gone = new Set(going.map((each) => each.id));
  const traced = await withFacts(
    page,
    going.filter((each) => each.id === id || each.form === "fact"),
  );
  const record = traced.find((each) => each.id === id);
  const stating = ["fact", "note"].includes(record?.form) ? record.sources.filter((each) => !gone.has(each)) : [];
  const sources = (await Promise.all(stating.map(page.ifKept))).filter(Boolean);
  const place = (each) => each.details.spans?.[id]?.[0] ?? -1;
  const others = going.filter((each) => each.id !== id && each.text).sort((a, b) => place(a) - place(b));
  const cut = (source) => line(source, excerpt(source.text, statedIn(source, record, "wrong"), SHORT));
  return [
    listed(`Erased with it (${others.length})`, others),
    listed("Its words are cut from", sources, cut),
    listed(
      "Holds again",
      traced.flatMap((each) => each.before).filter((each) => !gone.has(each.id)),
    ),
    others.length + sources.length === 0 && h("p", {}, "No other memory is erased with it."),
  ];
}

async function erase(page, record, { title, verb, warning, outcome }, done = () => {}) {
  confirm({
    title,
    body: [quoted(clipped(record.text, SHORT)), await consequences(page, record), h("p.muted", {}, warning)],
    verb,
    look: "danger",
    async act() {
      toast(outcome(await page.change("forget", { id: record.id })));
      done();
    },
  });
}

const FORGETTING = {
  title: "Forget this memory?",
  verb: "Forget",
  warning: "Its history goes too, and any copy in an agent's saved state or a journal. This can't be undone.",
  outcome: (count) => `Erased ${counted(count, "record")}.`,
};
const REJECTING = {
  title: "Reject this item?",
  verb: "Reject",
  warning: "It is erased, and reaches no context. This can't be undone.",
  outcome: () => "Rejected.",
};

export const forget = (page, record, done) => erase(page, record, FORGETTING, done);
export const reject = (page, record) => erase(page, record, REJECTING);

export function withdraw(page, fact, done) {
  const effect =
    "The fact goes, and is not learned from those words again. What was said stays whole, and can be recalled.";
  confirm({
    title: "Mark this fact as wrong?",
    body: [quoted(clipped(fact.text, SHORT)), listed("Holds again", fact.before), h("p.muted", {}, effect)],
    verb: "Mark as wrong",
    look: "danger",
    async act() {
      await page.change("withdraw", { id: fact.id });
      toast("Marked as wrong.");
      done();
    },
  });
}

export function approve(page, record) {
  const effect =
    record.form === "proposal"
      ? "These become the agent's standing instructions."
      : "From then on it can go into any context, as text that you vouch for.";
  confirm({
    title: "Approve this item?",
    body: [quoted(record.text), h("p.muted", {}, effect)],
    verb: "Approve",
    look: "primary",
    act: () => page.change("approve", { id: record.id, expected_text: record.text }).then(() => toast("Approved.")),
  });
}
