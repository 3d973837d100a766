// One conversation, from top to bottom, with its facts marked where they were said.

import { calendarDay } from "../address.js";
import { badges, phrases } from "../cards.js";
import { h } from "../dom.js";
import { factMarks, isReplaced, withFacts } from "../facts.js";
import { clipped, counted, day, endOfDay, startOfDay, threadName, timeOfDay } from "../format.js";
import { icon } from "../icons.js";
import { marked, statedIn } from "../marks.js";
import { PAGE_SIZE, paged, startOf } from "../paging.js";
import { button, dayInput, field, notice } from "../widgets.js";

const MOST_LETTERS = 4000;

export function draw(page) {
  const { state } = page;
  let name = state.thread;

  async function read() {
    const turn = state.turn && (await page.ifKept(state.turn));
    if (name === undefined && !turn) return { records: [] };
    // Kept in the address, so that the view outlasts the turn.
    if (name === undefined) page.amend({ thread: (name = turn.thread ?? "") });
    const from = calendarDay(state.day);
    const chosen = state.turn || (from && (await firstSince(page, name, from)));
    const place = chosen ? { holding: chosen } : { start: startOf(state.page) };
    const [found, threads] = await Promise.all([
      page.call("browse", { thread: name, limit: PAGE_SIZE, ...place }),
      page.call("threads"),
    ]);
    return { ...found, records: await withFacts(page, found.records), chosen, threads };
  }

  function conversation({ records, start, total, chosen, threads }) {
    if (!records.length) return notice("conversations", "This is no longer stored", "It may have been forgotten.");
    const rows = records.map((turn, index) => [
      day(turn.at) !== (index && day(records[index - 1].at)) && h("li.day", {}, day(turn.at)),
      row(page, turn, turn.id === chosen),
    ]);
    const key = h(
      "p.byline",
      {},
      counted(total, "turn"),
      h("mark.fact", {}, "Fact"),
      h("mark.past", {}, "No longer holds"),
      records.some(({ withdrawn }) => withdrawn.length) && h("mark.wrong", {}, "Marked as wrong"),
    );
    return [
      h("div", {}, h("h2.title", {}, h("bdi", {}, threadName(name))), key),
      paged(h("ol.panel.rows.turns", {}, rows), { start, total }, (to) =>
        page.set({ page: to, turn: null, day: null }),
      ),
      neighbours(page, threads, name),
    ];
  }

  const date = dayInput(state.day, (value) => page.set({ day: value, turn: null, page: null }));
  const all = h("a.button", { href: page.link("conversations") }, icon("back"), "All conversations");
  return [h("div.filters", {}, all, field("Go to date", date)), page.region(read, conversation).element];
}

/** The id of the first turn on or after a day, or else of the last. The store keeps no index of times, so this bisects. */
async function firstSince(page, thread, chosen) {
  const at = (start) => page.call("browse", { thread, start, limit: 1 });
  const [$gte, $lte] = [startOfDay(chosen), endOfDay(chosen)];
  let [low, high] = [0, Math.max((await at(0)).total - 1, 0)];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (Date.parse((await at(middle)).records[0]?.at) < Date.parse($gte)) low = middle + 1;
    else high = middle;
  }
  const [found] = (await at(low)).records;
  if (!found || day(found.at) === day($gte)) return found?.id;
  // Turns that were stored out of order are found only by reading them all.
  const where = { at: { $gte, $lte } };
  const thatDay = await page.call("records", { form: "message", thread: thread || null, where, limit: PAGE_SIZE });
  return (thatDay.find((turn) => (turn.thread ?? "") === thread) ?? found).id;
}

function row(page, turn, isChosen) {
  const link = (id, content, attributes) => {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      page.open(id);
    };
    const href = page.link("conversations", { turn: turn.id, open: id });
    return h("a", { href, onclick, "data-key": `${turn.id} ${id}`, ...attributes }, content);
  };
  const linked = (mark, [{ fact, look }]) =>
    look === "wrong"
      ? Object.assign(mark, { title: "Marked as wrong" })
      : link(fact.id, mark, { title: "Open this fact" });
  const words = (fact) =>
    statedIn(turn, fact).map(({ start, end }) => end <= MOST_LETTERS && turn.text.slice(start, end));
  const inline = (record) => link(record.id, h("bdi", {}, clipped(record.text, 200)));
  // The mark says all of a fact that is in the speaker's own words.
  const notes = turn.facts.flatMap((fact) => [
    words(fact)[0] !== fact.text && h("li", {}, fact.details.corrected ? "Corrected to: " : "Fact: ", inline(fact)),
    isReplaced(fact) && fact.after && h("li", {}, "Replaced by: ", inline(fact.after)),
  ]);
  const speaker = clipped(turn.speaker ?? turn.origin, 60);
  return h(
    `li.row.turn.${turn.origin}`,
    { "data-id": turn.id, "aria-current": isChosen && "true" },
    h(
      "p.byline",
      {},
      h("strong", {}, h("bdi", {}, speaker)),
      phrases(timeOfDay(turn.at)),
      badges(turn),
      button("Open", () => page.open(turn.id), { look: "link", "data-key": turn.id }),
    ),
    h(
      "p.stored",
      { dir: "auto" },
      turn.text ? marked(turn.text.slice(0, MOST_LETTERS), factMarks(turn), linked) : "(no text)",
    ),
    turn.text.length > MOST_LETTERS && h("p.muted", {}, "Open it to read the rest."),
    notes.some(Boolean) && h("ul.notes", {}, notes),
  );
}

function neighbours(page, threads, name) {
  const place = threads.findIndex((each) => each.name === name);
  const link = (text, other) =>
    other && h("a.button", { href: page.link("conversations", { thread: other.name }) }, text);
  const links =
    place < 0 ? [] : [link("Earlier conversation", threads[place + 1]), link("Later conversation", threads[place - 1])];
  return links.some(Boolean) && h("div.actions", {}, links);
}
