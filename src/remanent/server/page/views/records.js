import { card } from "../cards.js";
import { h } from "../dom.js";
import { field, growing, kindSelect, notice } from "../widgets.js";

export const about = "What this space holds, newest first.";

const STEP = 50;

export function draw(page) {
  const { state } = page;
  let wanted = STEP; // so that the list is as long after a change as it was before
  const read = (after, limit) =>
    page.call("records", { kinds: state.kind ? [state.kind] : null, after, limit, newest_first: true });

  function list(first) {
    if (!first.length)
      return notice("records", "No records", state.kind ? "None is of this kind." : "This space is empty.");
    return growing(h("ul.panel.rows"), first, (record) => card(record, page.open), STEP, next);
  }

  function next(shown) {
    wanted = shown.length + STEP;
    return read(shown.at(-1).id, STEP);
  }

  const results = page.region(() => read(null, wanted), list);
  const kind = kindSelect("All but derived facts", state.kind, (value) => {
    state.kind = value;
    results.load();
  });
  return [h("div.actions", {}, field("Kind", kind)), results.element];
}
