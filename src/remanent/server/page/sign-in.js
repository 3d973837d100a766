import { session } from "./api.js";
import { fill, h } from "./dom.js";
import { button, field, form } from "./widgets.js";

export const brand = () => h("p.brand", {}, h("img", { src: "page/icon.svg", alt: "" }), h("span", {}, "Remanent"));

export function signIn(reason, start) {
  const token = h("input", { type: "password", required: true, autocomplete: "off", placeholder: "rmnt_…" });
  const problem = h("p.problem", { role: "alert" }, reason);
  const submit = () => (session.begin(token.value) ? start() : fill(problem, "A token begins with rmnt_."));
  const code = (text) => h("code", {}, text);
  return h(
    "main.sign-in",
    {},
    brand(),
    form(
      "form.panel",
      submit,
      h("h1", {}, "Sign in"),
      h(
        "p.muted",
        {},
        "Paste the token that ",
        code("remanent serve"),
        " printed, or one from ",
        code("remanent grant"),
        ".",
      ),
      field("Token", token),
      problem,
      button("Sign in", null, { type: "submit", look: "primary" }),
    ),
    h("p.muted", {}, "Lost the owner's token? Start the server with ", code("--new-token"), "."),
  );
}
