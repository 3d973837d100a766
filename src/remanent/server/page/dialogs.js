import { fill, h } from "./dom.js";
import { twinOf } from "./region.js";
import { busy, button } from "./widgets.js";

const DOUBLE_CLICK_MS = 600;

/** Show a dialog, and take it off the page when it closes. The browser holds the focus in it, and heeds Escape. */
export function show(dialog) {
  const opener = document.activeElement;
  dialog.addEventListener("close", () => {
    dialog.remove();
    const within = document.querySelector("dialog[open]") ?? document.querySelector("main");
    if (within && !opener.isConnected) (twinOf(opener, within) ?? within).focus({ preventScroll: true });
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs(selector = "dialog") {
  for (const dialog of document.querySelectorAll(selector)) dialog.close();
}

/**
 * Ask before doing `act`. If that fails, the dialog stays, with the reason and all that was typed.
 * With a `look`, the act is grave: Cancel has the focus, and the second half of a double click does nothing.
 */
export function confirm({ title, body, verb, look, act }) {
  const problem = h("p.problem", { role: "alert" });
  const run = busy(
    () => act().then(() => dialog.close()),
    (message) => {
      fill(problem, message);
      hesitate();
    },
  );
  const onclick = (event) => agree.ariaDisabled !== "true" && event.detail < 2 && run(event);
  const agree = button(verb, onclick, { look: look ?? "primary" });
  const cancel = button("Cancel", (event) => event.detail < 2 && dialog.close(), { autofocus: Boolean(look) });

  function hesitate() {
    agree.ariaDisabled = "true";
    setTimeout(() => (agree.ariaDisabled = null), DOUBLE_CLICK_MS);
  }

  const dialog = h(
    "dialog.question",
    { role: look && "alertdialog", "aria-label": title },
    h("h2", {}, title),
    h("div.body", {}, body),
    problem,
    h("div.actions", {}, cancel, agree),
  );
  if (look) hesitate();
  show(dialog);
}
