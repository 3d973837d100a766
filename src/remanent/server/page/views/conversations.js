import { calendarDay } from "../address.js";
import { phrases } from "../cards.js";
import { h } from "../dom.js";
import { clipped, counted, day, days, endOfDay, month, startOfDay, threadName } from "../format.js";
import { inPages } from "../paging.js";
import { dayInput, field, notice, orderSelect, section } from "../widgets.js";
import * as thread from "./thread.js";

export const about = "What was said, with the facts that were drawn from it.";

export function draw(page) {
  const { state } = page;
  if (state.thread !== undefined || state.turn) return thread.draw(page);
  const read = async () => (await Promise.all([page.call("threads"), unthreaded(page)])).flat();
  const date = dayInput(state.day, (value) => page.set({ day: value, page: null }));
  const order = orderSelect(state.order, (value) => page.set({ order: value, page: null }));
  return [
    h("div.filters", {}, field("Go to date", date), field("Order", order)),
    page.region(read, (threads) => list(page, threads)).element,
  ];
}

/** The messages that are in no thread, summed up as if they were one. */
async function unthreaded(page) {
  const end = (newest_first) => page.call("browse", { thread: "", limit: 1, newest_first });
  const ends = await Promise.all([end(false), end(true)]);
  const [first, last] = ends.map(({ records }) => records[0]);
  if (!first || !last) return [];
  const [first_at, last_at] = [first.at, last.at].sort((a, b) => Date.parse(a) - Date.parse(b));
  return [{ name: "", first_at, last_at, messages: ends[0].total, opening: first.text }];
}

/** In the order asked for, from the chosen day on. A thread that runs over that day is listed under it. */
function ordered(threads, chosen, isOldestFirst) {
  const [from, to] = chosen ? [startOfDay(chosen), endOfDay(chosen)].map(Date.parse) : [-Infinity, Infinity];
  const timed = threads.map((each) => ({ ...each, first: Date.parse(each.first_at), last: Date.parse(each.last_at) }));
  if (isOldestFirst)
    return timed
      .filter(({ last }) => last >= from)
      .map((each) => ({ ...each, time: Math.max(each.first, from) }))
      .reverse()
      .sort((a, b) => a.time - b.time);
  return timed
    .filter(({ first }) => first <= to)
    .map((each) => ({ ...each, time: Math.min(each.last, to) }))
    .sort((a, b) => b.time - a.time);
}

function list(page, threads) {
  if (!threads.length) return notice("conversations", "No conversations yet", "They appear as an agent adds messages.");
  const [chosen, isOldestFirst] = [calendarDay(page.state.day), page.state.order === "oldest"];
  const shown = ordered(threads, chosen, isOldestFirst);
  if (!shown.length) {
    const times = ordered(threads, null, !isOldestFirst);
    const hint = `The ${isOldestFirst ? "last" : "first"} was on ${day(times[0].time)}.`;
    return notice("conversations", `No conversation on or ${isOldestFirst ? "after" : "before"} that day`, hint);
  }

  function row({ name, first_at, last_at, messages, opening }) {
    const isUnderWay =
      chosen && Date.parse(first_at) < Date.parse(startOfDay(chosen)) && day(first_at) !== day(last_at);
    const href = page.link("conversations", { thread: name, day: isUnderWay ? chosen : null });
    return h(
      "li.row.thread",
      { "data-id": `thread ${name}` },
      h("a.opener", { href }, h("bdi", {}, threadName(name))),
      h("p.stored.muted", { dir: "auto" }, clipped(opening.replace(/\s+/g, " "), 160)),
      h("p.byline", {}, phrases(days(first_at, last_at), counted(messages, "turn"))),
    );
  }

  const byMonth = (some) =>
    h(
      "div.months",
      {},
      [...Map.groupBy(some, ({ time }) => month(time))].map(([title, each]) =>
        section(title, h("ul.panel.rows", {}, each.map(row))),
      ),
    );
  return inPages(page, shown, byMonth);
}
