import { cards } from "../cards.js";
import { leftOut } from "../pins.js";
import { notice, section } from "../widgets.js";

export const about = "What a new session is told before anything is asked.";

const BUDGET = 4000;

export function draw(page) {
  const read = () =>
    Promise.all([page.call("context", { budget: BUDGET }), page.call("reflections", { limit: 50 }), page.call("pins")]);

  function groups([{ hits }, reflections, pins]) {
    const others = hits.filter((hit) => hit.form !== "reflection");
    const group = (title, records) => records.length > 0 && section(title, cards(page, records));
    const filled = [
      group(
        "In every context",
        others.filter((hit) => hit.why.standing),
      ),
      leftOut(page, pins, hits, BUDGET),
      group(
        "Current facts",
        others.filter((hit) => !hit.why.standing),
      ),
      group("Reflections", reflections),
    ];
    if (filled.some(Boolean)) return filled;
    return notice("profile", "No profile yet", "It grows from the facts that come up in conversation.");
  }

  return page.region(read, groups).element;
}
