// The frame around the views. It draws whatever the address says.

import { address, amend, linkTo, reset } from "./address.js";
import { call, session } from "./api.js";
import { closeDialogs } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { label } from "./format.js";
import { icon } from "./icons.js";
import { pageFor } from "./page.js";
import { scrolling } from "./scrolling.js";
import { brand } from "./sign-in.js";
import * as context from "./views/context.js";
import * as conversations from "./views/conversations.js";
import * as entities from "./views/entities.js";
import * as profile from "./views/profile.js";
import * as records from "./views/records.js";
import * as review from "./views/review.js";
import * as search from "./views/search.js";
import * as status from "./views/status.js";
import * as timeline from "./views/timeline.js";
import { badge, button, field, iconButton, select } from "./widgets.js";

const VIEWS = new Map(
  Object.entries({ search, conversations, profile, timeline, entities, context, records, review, status }),
);

const identity = (state) => linkTo(Object.fromEntries(Object.entries(state).sort()));

export function shell({ spaces, usual }) {
  const left = new Map(); // by view and space, the state in which each was left
  const links = new Map([...VIEWS.keys()].map((name) => [name, h("a", {}, icon(name), label(name))]));
  const heldCount = links.get("review").appendChild(h("span.count"));
  const main = h("main", { tabindex: -1 });
  const scroll = scrolling(main);
  const picker = select(
    spaces.map((name) => [name, name]),
    usual,
    (space) => (location.hash = linkTo({ view: page.state.view, space })),
  );
  let page;
  let newestCount = 0;

  /** The view's own fields: the drawer and the scroll position change without its being drawn again. */
  function chosen() {
    const { open, passage, top, ...state } = address();
    return { ...state, view: VIEWS.has(state.view) ? state.view : "search", space: state.space || usual };
  }

  async function countHeld() {
    const turn = ++newestCount;
    const { length } = await call(page.state.space, "held", { limit: review.MOST }).catch(() => []);
    if (turn === newestCount)
      fill(heldCount, length > 0 && badge(length < review.MOST ? length : `${length}+`, "warn"));
  }

  function draw(state) {
    const { view, space } = state;
    amend({ view, space }); // a link must not depend on whose token opens it
    page?.drawer.close();
    page = pageFor(state, scroll, countHeld);
    if (![...picker.options].some((option) => option.value === space))
      picker.append(h("option", { value: space }, space));
    picker.value = space;
    left.set(page.link(view), state);
    for (const [name, link] of links) {
      const href = page.link(name, name === view ? {} : left.get(page.link(name)));
      Object.assign(link, { href, ariaCurrent: name === view ? "page" : null });
    }
    document.title = `${label(view)} · ${space} · Remanent`;
    const { about, draw } = VIEWS.get(view);
    scroll.restore();
    fill(main, h("header", {}, h("h1", {}, label(view)), h("p.muted", {}, about)), draw(page));
    countHeld();
  }

  function onnavigate() {
    closeDialogs(".question");
    if (identity(chosen()) !== identity(page.state)) {
      draw(chosen());
      if (document.activeElement !== picker) main.focus({ preventScroll: true });
    }
    page.drawer.follow();
  }

  function signOut() {
    reset(); // whoever signs in next starts afresh
    session.end();
  }

  draw(chosen());
  page.drawer.follow();
  return h(
    "div.shell",
    { onnavigate, onclick: ({ target }) => target.closest("a") && scroll.save() },
    button("Skip to content", () => main.focus(), { look: "skip" }),
    h(
      "aside.sidebar",
      {},
      brand(),
      field("Space", picker),
      h("nav", { "aria-label": "Views" }, [...links.values()]),
      h(
        "footer",
        {},
        iconButton("theme", "Switch between light and dark", switchTheme),
        iconButton("leave", "Sign out", signOut),
      ),
    ),
    main,
  );
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = next === system ? "" : next;
  localStorage.setItem("remanent.theme", dataset.theme);
}
