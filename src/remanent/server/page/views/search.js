import { calendarDay } from "../address.js";
import { byline, cards, opener, turnLink } from "../cards.js";
import { h } from "../dom.js";
import { withFacts } from "../facts.js";
import { clipped, counted, endOfDay, kindsFor, label, percent } from "../format.js";
import { matchingWords } from "../marks.js";
import { button, dayInput, field, form, kindSelect, notice, searchInput, section } from "../widgets.js";

export const about = "What an agent would recall, and why each memory ranked where it did.";

const HITS = 20;
const ASKED_BY_CATEGORY = ["name", "home", "work"];
const SIGNALS = {
  words: ["Words", "It has the query's words"],
  similar_words: ["Similar words", "It has words close to the query's"],
  meaning: ["Meaning", "As a whole, it means something close to the query"],
  tokens: ["Phrasing", "Its parts match the query's parts in meaning"],
  neighbours: ["Nearby turns", "The turns around it match"],
  session: ["Conversation", "The conversation that it is in matches"],
  speaker: ["Speaker", "The query is about the one who said it"],
  dates: ["Dates", "It was said, or happened, at the time asked about"],
  current: ["Current fact", "It is what holds now on the matter asked about"],
  facts: ["Its facts", "A fact that was drawn from it matches"],
  manner: ["Manner", "It reads like an answer to this kind of question"],
};

export function draw(page) {
  const { state } = page;
  const query = searchInput(state.query, "Ask in plain words");
  const submit = () => page.set({ query: query.value.trim(), kind: kind.value, day: asOf.value });
  const asOf = dayInput(state.day, submit);
  const kind = kindSelect("All kinds", state.kind, submit);

  async function read() {
    if (!state.query)
      return { recent: await withFacts(page, await page.call("records", { limit: 8, newest_first: true })) };
    const as_of = calendarDay(state.day) && endOfDay(state.day);
    const hits = await page.call("recall", { query: state.query, k: HITS, kinds: kindsFor(state.kind), as_of });
    return { hits: await withFacts(page, hits), when: as_of ? Date.parse(as_of) : Date.now() };
  }

  const results = page.region(read, ({ hits, when, recent }) =>
    hits ? found(page, hits, when) : latest(page, recent),
  );
  const go = button("Search", null, { type: "submit", look: "primary", symbol: "search" });
  return [
    form("form.toolbar", submit, field("Query", query), field("Kind", kind), field("As of", asOf), go),
    results.element,
  ];
}

function latest(page, records) {
  if (!records.length)
    return notice("records", "Nothing is stored here yet", "Memories appear as soon as an agent adds them.");
  return section("Stored most recently", cards(page, records));
}

function found(page, hits, when) {
  if (!hits.length) return notice("search", "Nothing matches", "Try other words, another kind, or a later date.");
  const row = (hit) =>
    h(
      "li.row.hit",
      { "data-id": hit.id },
      score(hit),
      h("div", {}, opener(page, hit, matchingWords(hit.text, page.state.query)), byline(hit, turnLink(page, hit))),
      h("div", {}, reasons(hit.why), hit.why.current > 0 && holding(hit, when)),
    );
  return [
    h("h2", { "aria-live": "polite" }, `${counted(hits.length, "memory", "memories")}, best first`),
    h("ol.panel.rows", {}, hits.map(row)),
  ];
}

/** The fact for which a turn was put first: one that replaced another, or one that a question can ask for outright. */
function holding({ facts }, when) {
  const held = facts.filter((fact) => !fact.valid_until || Date.parse(fact.valid_until) > when);
  const likeliest = [
    held.filter((fact) => fact.before.length),
    held.filter((fact) => ASKED_BY_CATEGORY.includes(fact.details.category)),
    held,
  ].find((some) => some.length);
  const quotes = likeliest?.map((fact) => h("q", {}, h("bdi", {}, clipped(fact.text, 120))));
  return quotes && h("p.holding", {}, "It states what holds: ", quotes);
}

const score = ({ score }) => h("p.score", { "--share": score }, h("span.unseen", {}, "Score "), score.toFixed(2));

function reasons(why) {
  const shares = Object.entries(why)
    .filter(([, share]) => share >= 0.005)
    .sort((a, b) => b[1] - a[1]);
  const colour = (name) => ({ "--colour": `var(--signal-${name}, var(--muted))` });
  function reason([name, share]) {
    const [text, title] = SIGNALS[name] ?? [label(name)];
    return h("li", { title, ...colour(name) }, `${text} `, h("b", {}, percent(share)));
  }
  return h(
    "div.why",
    {},
    h(
      "div.shares",
      { "aria-hidden": "true" },
      shares.map(([name, share]) => h("i", { "--share": share, ...colour(name) })),
    ),
    h("ul", { "aria-label": "Why it ranked" }, shares.map(reason)),
  );
}
