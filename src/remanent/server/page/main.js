// Start the page: take the token, then show the inspector or the sign-in form.

import { address, amend, reset } from "./address.js";
import { call, session } from "./api.js";
import { closeDialogs } from "./dialogs.js";
import { fill } from "./dom.js";
import { region } from "./region.js";
import { shell } from "./shell.js";
import { signIn } from "./sign-in.js";
import { toast } from "./widgets.js";

const app = document.getElementById("app");

function tookToken() {
  const { token } = address();
  if (token === undefined) return false;
  amend({ token: null });
  return session.begin(token);
}

async function readSpaces() {
  const asked = address().space;
  const [stored, status, rights] = await Promise.all([
    call(null, "spaces"),
    call(null, "status").catch(() => null), // a delegate may have no access to the server's own space
    asked && call(asked, "rights").catch((error) => (error.status === 400 ? [] : Promise.reject(error))),
  ]);
  if (asked && !rights.includes("read")) {
    reset();
    toast(`This token can't read the space ${asked}, so one of its own is shown.`);
  }
  // The server's space is shown even while it is empty, unless nobody chose it and the memories are in another.
  const served = status?.space;
  const isUnused = served === undefined || (served === "default" && !stored.includes(served));
  const usual = isUnused ? (stored[0] ?? "default") : served;
  return { spaces: stored.includes(usual) ? stored : [usual, ...stored], usual };
}

function start(problem) {
  closeDialogs();
  document.title = "Remanent";
  fill(app, session.token() ? region(readSpaces, shell).element : signIn(problem, start));
  app.querySelector("input")?.focus();
}

session.addEventListener("end", (event) => start(event.detail));
addEventListener("hashchange", () => {
  if (tookToken()) start();
  else app.querySelector(".shell")?.dispatchEvent(new Event("navigate"));
});
document.documentElement.dataset.theme = localStorage.getItem("remanent.theme") ?? "";
tookToken();
start();
