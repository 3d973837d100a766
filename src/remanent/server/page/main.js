// Start the page: take the token, then show the inspector or the sign-in form.

import { call, session } from "./api.js";
import { closeDialogs } from "./dialogs.js";
import { fill } from "./dom.js";
import { region } from "./region.js";
import { address, shell } from "./shell.js";
import { signIn } from "./sign-in.js";

const app = document.getElementById("app");

function tookToken() {
  const fields = address();
  const token = fields.get("token");
  if (token === null) return false;
  fields.delete("token");
  history.replaceState(null, "", location.pathname + (fields.size ? `#${fields}` : ""));
  return session.begin(token);
}

async function readSpaces() {
  // A delegate may have no access to the server's own space.
  const [spaces, status] = await Promise.all([call(null, "spaces"), call(null, "status").catch(() => null)]);
  const usual = status?.space ?? "default";
  return { spaces, usual: spaces.includes(usual) ? usual : (spaces[0] ?? usual) };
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
