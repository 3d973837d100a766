import { opener, phrases } from "../cards.js";
import { h } from "../dom.js";
import { clipped, counted, day, isPast, number, period } from "../format.js";
import { inPages } from "../paging.js";
import { badge, button, field, form, notice, searchInput, section } from "../widgets.js";

export const about = "How facts changed. Open one to see the turn that it came from.";

const MOST = 2000;
const start = (fact) => Date.parse(fact.valid_from ?? fact.at);

export function draw(page) {
  const { state } = page;
  const name = searchInput(state.about, "A person, place or system");
  const submit = () => page.set({ about: name.value.trim(), changed: null, other: null });

  /** A filter or the limit may cut a chain, so its other links are fetched too. */
  async function read() {
    const facts = await page.call("facts", { past_too: true, about: state.about || null, limit: MOST });
    const ids = new Set(facts.map(({ id }) => id));
    const isCut = facts.length === MOST;
    const linked = state.about || isCut ? await page.call("trace", { ids: [...ids] }) : [];
    const all = chains([...facts, ...linked.filter(({ id }) => !ids.has(id))]);
    return { all: all.filter((chain) => chain.some(({ id }) => ids.has(id))), isCut };
  }

  return [
    form("form.toolbar", submit, field("About", name), button("Filter", null, { type: "submit" })),
    page.region(read, (found) => timeline(page, found)).element,
  ];
}

/** Facts that replaced one another, as lists with the newest first. */
function chains(facts) {
  const byId = new Map(facts.map((fact) => [fact.id, fact]));
  const chainOf = new Map();
  for (const fact of facts) {
    const passed = new Set();
    let next = fact;
    for (; next && !chainOf.has(next) && !passed.has(next); next = byId.get(next.details.closed_by)) passed.add(next);
    const chain = chainOf.get(next) ?? [];
    for (const each of passed) chainOf.set(each, chain);
    chain.push(...[...passed].reverse());
  }
  return [...new Set(chainOf.values())].map((chain) => chain.sort((a, b) => start(b) - start(a)));
}

function timeline(page, { all, isCut }) {
  if (!all.length) {
    const hint = page.state.about
      ? "No fact names that. Entities lists the names that are known."
      : "They are learned from what the user says.";
    return notice("timeline", "No facts", hint);
  }
  const changed = all.filter((chain) => chain.length > 1);
  const single = all.filter((chain) => chain.length === 1).flat();
  const starts = all.flat().map(start);
  const axis = { from: Math.min(...starts), to: Math.max(Date.now(), ...starts) };
  const steps = (selector, facts) => {
    const byId = new Map(facts.map((fact) => [fact.id, fact]));
    return h(
      selector,
      {},
      facts.map((fact) => stepOf(page, fact, byId.get(fact.details.closed_by), axis)),
    );
  };
  const scale = () =>
    h(
      "p.scale",
      { "aria-hidden": "true" },
      [axis.from, axis.to].map((time) => h("span", {}, day(time))),
    );
  const stories = (some) => [
    scale(),
    h(
      "ul.stack",
      {},
      some.map((chain) => h("li.panel", {}, steps("ol.rows.chain", chain))),
    ),
  ];
  const others = (some) => [scale(), steps("ul.panel.rows", some)];
  return [
    changed.length > 0 &&
      section(
        `Changed over time (${number(changed.length)})`,
        inPages(page, changed, stories, { key: "changed", size: 20 }),
      ),
    single.length > 0 &&
      section(`Other facts (${number(single.length)})`, inPages(page, single, others, { key: "other" })),
    isCut && h("p.muted", {}, `These are the newest ${counted(MOST, "fact")}. Filter by a name to see older ones.`),
  ];
}

function stepOf(page, fact, successor, { from, to }) {
  const place = (time) => Math.min(Math.max((time - from) / (to - from || 1), 0), 1);
  const hasEnded = isPast(fact.valid_until);
  const bar = h("i", {
    "--from": place(start(fact)),
    "--to": fact.valid_until ? place(Date.parse(fact.valid_until)) : 1,
  });
  const ending = successor
    ? h("span", {}, "Ended by ", h("q", {}, h("bdi", {}, clipped(successor.text, 60))))
    : hasEnded && badge(fact.details.closed_by ? "Replaced" : "Its date has passed");
  return h(
    `li.row.period.${hasEnded ? "ended" : "holds"}`,
    { "data-id": fact.id },
    h(
      "div",
      {},
      opener(page, fact),
      h(
        "p.byline",
        {},
        phrases(fact.speaker !== "user" && fact.speaker, period(fact)),
        ending,
        fact.pinned && badge("Pinned", "accent"),
      ),
    ),
    h("div.track", { "aria-hidden": "true" }, bar),
  );
}
