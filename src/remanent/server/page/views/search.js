import { byline, cards, opener } from "../cards.js";
import { h } from "../dom.js";
import { counted, label, percent } from "../format.js";
import { button, field, form, kindSelect, notice, section } from "../widgets.js";

export const about = "What an agent would recall, and why each memory ranked where it did.";

const HITS = 20;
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
  manner: ["Manner", "It reads like an answer to this kind of question"],
};

export function draw(page) {
  const { state } = page;
  const query = h("input", { type: "search", placeholder: "Ask in plain words", value: state.query });
  const asOf = h("input", { type: "date", max: "9999-12-31", value: state.asOf });

  function submit() {
    Object.assign(state, { query: query.value.trim(), asOf: asOf.value });
    results.load();
  }

  async function read() {
    if (!state.query) return { recent: await page.call("records", { limit: 8, newest_first: true }) };
    const as_of = state.asOf ? new Date(`${state.asOf}T23:59:59.999`).toISOString() : null;
    return {
      hits: await page.call("recall", { query: state.query, k: HITS, kinds: state.kind ? [state.kind] : null, as_of }),
    };
  }

  const results = page.region(read, ({ hits, recent }) => (hits ? found(page, hits) : latest(page, recent)));
  const kind = kindSelect("All kinds", state.kind, (value) => {
    state.kind = value;
    submit();
  });
  const go = button("Search", null, { type: "submit", look: "primary", symbol: "search" });
  return [
    form("form.toolbar", submit, field("Query", query), field("Kind", kind), field("As of", asOf), go),
    results.element,
  ];
}

function latest(page, records) {
  if (!records.length)
    return notice("records", "Nothing is stored here yet", "Memories appear as soon as an agent adds them.");
  return section("Stored most recently", cards(records, page.open));
}

function found(page, hits) {
  if (!hits.length) return notice("search", "Nothing matches", "Try other words, another kind, or a later date.");
  const row = (hit) =>
    h("li.row.hit", {}, score(hit), h("div", {}, opener(hit, page.open), byline(hit)), reasons(hit.why));
  return [
    h("h2", { "aria-live": "polite" }, `${counted(hits.length, "memory", "memories")}, best first`),
    h("ol.panel.rows", {}, hits.map(row)),
  ];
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
