import { cards } from "../cards.js";
import { h } from "../dom.js";
import { withFacts } from "../facts.js";
import { kindsFor } from "../format.js";
import { PAGE_SIZE, paged, startOf } from "../paging.js";
import { field, kindSelect, notice, orderSelect } from "../widgets.js";

export const about = "What this space holds, in the order in which it was stored.";

export function draw(page) {
  const { state } = page;

  async function read() {
    const found = await page.call("browse", {
      kinds: kindsFor(state.kind),
      start: startOf(state.page),
      limit: PAGE_SIZE,
      newest_first: state.order !== "oldest",
    });
    return { ...found, records: await withFacts(page, found.records) };
  }

  function list({ records, start, total }) {
    if (!total) return notice("records", "No records", state.kind ? "None is of this kind." : "This space is empty.");
    return paged(cards(page, records), { start, total }, (to) => page.set({ page: to }));
  }

  const kind = kindSelect("All but derived facts", state.kind, (value) => page.set({ kind: value, page: null }));
  const order = orderSelect(state.order, (value) => page.set({ order: value, page: null }));
  return [h("div.filters", {}, field("Kind", kind), field("Order", order)), page.region(read, list).element];
}
