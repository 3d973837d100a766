import { approve, reject } from "../actions.js";
import { byline } from "../cards.js";
import { h } from "../dom.js";
import { busy, button, notice } from "../widgets.js";

export const about = "Held items stay out of every context until the owner approves them.";
export const MOST = 100;

export function draw(page) {
  function list([records, may]) {
    if (!records.length)
      return notice(
        "check",
        "Nothing to review",
        "An agent's proposals wait here, as does outside text that reads as an order.",
      );
    return [
      h(
        "ul.stack",
        {},
        records.map((record) => item(page, record, may)),
      ),
      records.length === MOST && h("p.muted", {}, `These are the oldest ${MOST}. More appear as you deal with them.`),
    ];
  }
  return page.region(() => Promise.all([page.call("held", { limit: MOST }), page.permission()]), list).element;
}

function item(page, record, may) {
  const reason =
    record.form === "proposal"
      ? `An agent proposes new “${record.details.name}” instructions`
      : "Outside text that reads as an order";
  return h(
    "li.panel.held",
    { "data-id": record.id },
    h("div", {}, h("h2", {}, reason), byline(record)),
    h("blockquote.stored", { dir: "auto" }, record.text), // whole, for an order may hide anywhere in it
    may("erase") &&
      h(
        "div.actions",
        {},
        may("own") && button("Approve", () => approve(page, record), { symbol: "check" }),
        button(
          "Reject",
          busy(() => reject(page, record)),
          { symbol: "forget", look: "wary" },
        ),
      ),
  );
}
