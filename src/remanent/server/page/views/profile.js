import { cards } from "../cards.js";
import { notice, section } from "../widgets.js";

export const about = "What a new session is told before anything is asked.";

const BUDGET = 4000;

export function draw(page) {
  const read = () => Promise.all([page.call("context", { budget: BUDGET }), page.call("reflections", { limit: 50 })]);

  function groups([{ hits }, reflections]) {
    const others = hits.filter((hit) => hit.form !== "reflection");
    const filled = [
      ["In every context", others.filter((hit) => hit.why.standing)],
      ["Current facts", others.filter((hit) => !hit.why.standing)],
      ["Reflections", reflections],
    ].filter(([, records]) => records.length);
    if (!filled.length)
      return notice("profile", "No profile yet", "It grows from the facts that come up in conversation.");
    return filled.map(([title, records]) => section(title, cards(records, page.open)));
  }

  return page.region(read, groups).element;
}
