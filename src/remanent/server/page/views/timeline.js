import { opener } from "../cards.js";
import { h } from "../dom.js";
import { counted, day, isPast, number, period } from "../format.js";
import { badge, button, field, form, inSteps, notice, section } from "../widgets.js";

export const about = "How facts changed. Open one to see the turn that it came from.";

const MOST = 2000;
const start = (fact) => Date.parse(fact.valid_from ?? fact.at);

export function draw(page) {
  const { state } = page;
  const name = h("input", { type: "search", placeholder: "A person, place or system", value: state.about });
  const read = () => page.call("facts", { past_too: true, about: state.about || null, limit: MOST });
  const results = page.region(read, (facts) => timeline(page, facts));

  function submit() {
    state.about = name.value.trim();
    results.load();
  }

  return [
    form("form.toolbar", submit, field("About", name), button("Filter", null, { type: "submit" })),
    results.element,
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

function timeline(page, facts) {
  if (!facts.length) {
    const hint = page.state.about
      ? "No fact names that. Entities lists the names that are known."
      : "They are learned from what the user says.";
    return notice("timeline", "No facts", hint);
  }
  const all = chains(facts);
  const changed = all.filter((chain) => chain.length > 1);
  const single = all.filter((chain) => chain.length === 1).flat();
  const axis = { from: start(facts.at(-1)), to: Math.max(Date.now(), start(facts[0])) };
  const step = (fact) => stepOf(page, fact, axis);
  const story = (chain) => h("li.panel", {}, inSteps(h("ol.rows.chain"), chain, step, 10));
  const scale = () =>
    h(
      "p.scale",
      { "aria-hidden": "true" },
      [axis.from, axis.to].map((time) => h("span", {}, day(new Date(time).toISOString()))),
    );
  return [
    changed.length > 0 &&
      section(`Changed over time (${number(changed.length)})`, scale(), inSteps(h("ul.stack"), changed, story, 20)),
    single.length > 0 &&
      section(`Other facts (${number(single.length)})`, scale(), inSteps(h("ul.panel.rows"), single, step)),
    facts.length === MOST &&
      h("p.muted", {}, `These are the newest ${counted(MOST, "fact")}. Filter by a name to see older ones.`),
  ];
}

function stepOf(page, fact, { from, to }) {
  const place = (time) => Math.min(Math.max((time - from) / (to - from || 1), 0), 1);
  const hasEnded = isPast(fact.valid_until);
  const bar = h("i", {
    "--from": place(start(fact)),
    "--to": fact.valid_until ? place(Date.parse(fact.valid_until)) : 1,
  });
  const ending = hasEnded && badge(fact.details.closed_by ? "Replaced" : "Ended");
  return h(
    `li.row.period.${hasEnded ? "ended" : "holds"}`,
    {},
    h(
      "div",
      {},
      opener(fact, page.open),
      h("p.byline", {}, period(fact), ending, fact.pinned && badge("Pinned", "accent")),
    ),
    h("div.track", { "aria-hidden": "true" }, bar),
  );
}
