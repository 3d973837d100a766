import { phrases } from "../cards.js";
import { confirm } from "../dialogs.js";
import { h } from "../dom.js";
import { counted, isPast, moment, number } from "../format.js";
import { badge, busy, button, inSteps, problemList, section, toast, verdict } from "../widgets.js";
import { verification } from "./verification.js";

export const about = "Background work, the signed log, and who has access.";

const FLUSH_SECONDS = 30;

export function draw(page) {
  const work = page.region(
    () => page.call("status"),
    (status) => summary(page, status),
  );
  const refused = "Only the owner of the whole store can see its delegates.";
  const delegates = page.region(
    () => page.call("grants"),
    (grants) => grantList(page, grants),
    { refused },
  );
  return [work.element, section("Verification", verification(page)), section("Delegates", delegates.element)];
}

function summary(page, status) {
  const tile = (name, value, note) =>
    h("div.panel", {}, h("dt", {}, name), h("dd", {}, value), note && h("dd.muted", {}, note));
  const usage = `${counted(status.llm_calls, "call")}, ${counted(status.llm_input_tokens + status.llm_output_tokens, "token")}`;
  const flush = busy(() => page.change("flush", { timeout: FLUSH_SECONDS }));
  const waiting = verdict(
    false,
    status.pending ? `${counted(status.pending, "job")} to do` : "The last call to a model failed",
    "Records are already found by their words. Vectors and facts follow.",
    status.pending > 0 && button("Finish now", flush),
  );
  return [
    h(
      "dl.tiles",
      {},
      tile("Records", number(status.records)),
      tile("Pending jobs", number(status.pending)),
      tile("Embedder", status.embedder),
      tile("Language model", status.llm ?? "None", status.llm_calls > 0 && usage),
    ),
    status.pending + status.failures.length > 0 && h("div.panel.report", {}, waiting, problemList(status.failures)),
  ];
}

function grantList(page, grants) {
  const ending = (grant) => (grant.revoked ? "Revoked" : isPast(grant.expires_at) && "Expired");

  function row(grant) {
    const terms = [
      grant.spaces?.join(", ") ?? "All spaces",
      grant.public_key ? "Signed requests" : "Token",
      grant.expires_at && `Until ${moment(grant.expires_at)}`,
    ];
    return h(
      "li.row.delegate",
      {},
      h(
        "div",
        {},
        h(
          "p.actions",
          {},
          h("strong", {}, grant.name),
          grant.access.map((access) => badge(access, ending(grant) ? "plain" : "accent")),
        ),
        h("p.byline", {}, phrases(...terms)),
      ),
      ending(grant)
        ? badge(ending(grant))
        : button("Revoke", () => revoke(page, grant), { look: "wary", "aria-label": `Revoke ${grant.name}` }),
    );
  }

  return inSteps(
    h("ul.panel.rows"),
    grants.toSorted((a, b) => Boolean(ending(a)) - Boolean(ending(b))),
    row,
  );
}

function revoke(page, { id, name, access }) {
  const warning = access.includes("own") && " If you signed in with it, you are signed out.";
  confirm({
    title: `Revoke ${name}?`,
    body: h("p.muted", {}, "Its next request is refused. What it wrote stays.", warning),
    verb: "Revoke",
    look: "danger",
    act: () => page.change("revoke", { name: id }).then(() => toast(`Revoked ${name}.`)),
  });
}
