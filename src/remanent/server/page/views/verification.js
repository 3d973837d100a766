// Check every space that the credential can read against its signed log.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, number } from "../format.js";
import { badge, busy, button, inSteps, problemList, properties, verdict } from "../widgets.js";

const NAMED = 10;

export function verification(page) {
  const progress = h("p.muted", { role: "status", hidden: true });
  let newest = 0;

  async function read() {
    const turn = ++newest;
    const spaces = [...new Set([page.state.space, ...(await call(null, "spaces"))])];
    const results = [];
    // One at a time, and no further once the view is left: each reads a whole log.
    for (const space of spaces) {
      if (turn !== newest || !progress.isConnected) return results;
      fill(progress, `Checking space ${number(results.length + 1)} of ${number(spaces.length)}…`).hidden = false;
      const unchecked = (error) => ({ ok: false, entries: 0, problems: [`It couldn't be checked. ${error.message}`] });
      results.push({
        space,
        ...(await call(space, "verify").catch((error) => ({ isUnchecked: true, ...unchecked(error) }))),
      });
    }
    progress.hidden = true;
    return results;
  }

  const log = page.region(read, (results) => report(results, log.load));
  return [progress, log.element];
}

function titleOf(results) {
  const spaces = (some) => counted(some.length, "space");
  const failed = results.filter(({ ok, isUnchecked }) => !ok && !isUnchecked);
  const unchecked = results.filter(({ isUnchecked }) => isUnchecked);
  if (failed.length) return `Records in ${spaces(failed)} of ${number(results.length)} don't match the signed log`;
  if (unchecked.length) return `${spaces(unchecked)} of ${number(results.length)} couldn't be checked`;
  return `Every record in ${results.length === 1 ? "this space" : `these ${spaces(results)}`} matches the signed log`;
}

function report(results, again) {
  const [{ head, owner }] = results;
  const entries = results.reduce((sum, each) => sum + each.entries, 0);
  const advice = `${counted(entries, "entry", "entries")} checked. Keep the head elsewhere to expose a later rollback.`;
  const check = button("Check again", busy(again), { "data-key": "verify" });
  const row = ({ space, ok, isUnchecked, problems }) =>
    h(
      "li.stack",
      {},
      h(
        "p.actions",
        {},
        h("bdi", {}, space),
        ok ? badge("Matches", "accent") : badge(isUnchecked ? "Not checked" : "Altered", "warn"),
      ),
      problemList(problems),
    );
  return h(
    "div.panel.report",
    {},
    verdict(
      results.every(({ ok }) => ok),
      titleOf(results),
      advice,
      check,
    ),
    inSteps(
      h("ul.spaces"),
      results.toSorted((a, b) => a.ok - b.ok),
      row,
      NAMED,
    ),
    properties([
      ["This space's head", head && h("code", {}, head)],
      ["Owner's key", owner && h("code", {}, owner)],
    ]),
  );
}
