// The drawer that shows the record which the address names as `open`. Each opening is a step that Back undoes.

import { address, advance, amend } from "./address.js";
import { describe, read } from "./detail.js";
import { show } from "./dialogs.js";
import { h } from "./dom.js";
import { region } from "./region.js";
import { iconButton } from "./widgets.js";

const depth = () => history.state?.depth ?? 0;

export function drawer(page) {
  let shown = null;
  let passage;

  function open(id, matched) {
    passage = matched;
    // A drawer that came with a link has no step of ours before it to go back to.
    advance({ open: id, passage: null }, { depth: depth() + 1, isLinked: shown && (history.state?.isLinked ?? true) });
    follow();
  }

  function leave() {
    if (!shown || shown.isLeaving) return;
    shown.isLeaving = true;
    if (depth() && !history.state.isLinked) return history.go(-depth());
    advance({ open: null, passage: null });
    follow();
  }

  /** Where in a long text the hit lay. Only the offsets go in the address. */
  function locate({ text }) {
    const start = passage && passage !== text ? text.indexOf(passage) : -1;
    if (start >= 0) amend({ passage: `${start}-${start + passage.length}` });
    passage = undefined;
    return address()
      .passage?.match(/^(\d+)-(\d+)$/)
      ?.slice(1)
      .map(Number);
  }

  function create() {
    const back = iconButton("back", "Back", () => history.back());
    const body = region(
      () => read(page, address().open),
      (found) => describe(page, found, { passage: locate(found.record), reload: body.load, close: leave }),
    );
    const oncancel = (event) => {
      event.preventDefault(); // it closes when the address has changed
      leave();
    };
    const header = h("header", {}, back, h("h2", {}, "Memory"), iconButton("close", "Close", leave));
    const dialog = h("dialog.drawer", { "aria-label": "Memory", closedby: "any", oncancel }, header, body.element);
    body.element.addEventListener("loaded", ({ target }) => target === body.element && revealMatch(target));
    return { dialog, body, back };
  }

  function close() {
    shown?.dialog.close();
    shown = null;
  }

  /** Show what the address says. */
  function follow() {
    const id = address().open;
    if (!id) return close();
    const isNew = !shown?.dialog.open;
    if (isNew) shown = create();
    shown.back.hidden = depth() < (history.state?.isLinked ? 1 : 2);
    shown.isLeaving = false;
    if (isNew) return void show(shown.dialog);
    shown.body.element.focus();
    shown.body.element.scrollTop = 0;
    shown.body.load();
  }

  return { open, follow, close };
}

function revealMatch(body) {
  const text = body.querySelector(".lead");
  const match = text?.querySelector("mark.word") ?? text?.querySelector("mark.passage");
  if (match) text.scrollTop = match.offsetTop - text.clientHeight / 3;
}
