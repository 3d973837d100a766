import { fill, h } from "./dom.js";
import { twinOf } from "./region.js";
import { busy, button } from "./widgets.js";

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

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** Ask before doing `act`. If that fails, the dialog stays, with the reason and all that was typed. */
export function confirm({ title, body, verb, isDangerous = false, act }) {
  const problem = h("p.problem", { role: "alert" });
  const agree = busy(
    () => act().then(() => dialog.close()),
    (message) => fill(problem, message),
  );
  const choices = [
    button("Cancel", () => dialog.close(), { autofocus: isDangerous }),
    button(verb, agree, { look: isDangerous ? "danger" : "primary" }),
  ];
  const dialog = h(
    "dialog.question",
    { role: isDangerous && "alertdialog", "aria-label": title },
    h("h2", {}, title),
    body,
    problem,
    h("div.actions", {}, choices),
  );
  show(dialog);
}
