// The frame around the views, and the choice of view and space, which the address holds.

import { call, isRefusal, session } from "./api.js";
import { openRecord } from "./detail.js";
import { closeDialogs } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { label } from "./format.js";
import { icon } from "./icons.js";
import { region } from "./region.js";
import { brand } from "./sign-in.js";
import * as context from "./views/context.js";
import * as entities from "./views/entities.js";
import * as profile from "./views/profile.js";
import * as records from "./views/records.js";
import * as review from "./views/review.js";
import * as search from "./views/search.js";
import * as status from "./views/status.js";
import * as timeline from "./views/timeline.js";
import { badge, button, field, iconButton, select } from "./widgets.js";

const VIEWS = new Map(Object.entries({ search, profile, timeline, entities, context, records, review, status }));

export const address = () => new URLSearchParams(location.hash.slice(1));
const linkTo = (view, space) => `#${new URLSearchParams({ view, space })}`;

export function shell({ spaces, usual }) {
  const typed = new Map(); // by view and space. Queries stay out of the address, and so out of the browser's history
  const links = new Map([...VIEWS.keys()].map((name) => [name, h("a", {}, icon(name), label(name))]));
  const heldCount = links.get("review").appendChild(h("span.count"));
  const main = h("main", { tabindex: -1 });
  const picker = select(
    spaces.map((name) => [name, name]),
    usual,
    (space) => (location.hash = linkTo(chosen().view, space)),
  );
  let newestCount = 0;

  function chosen() {
    const fields = address();
    return { view: VIEWS.has(fields.get("view")) ? fields.get("view") : "search", space: fields.get("space") || usual };
  }

  async function countHeld() {
    const turn = ++newestCount;
    const { length } = await call(chosen().space, "held", { limit: review.MOST }).catch(() => []);
    if (turn === newestCount)
      fill(heldCount, length > 0 && badge(length < review.MOST ? length : `${length}+`, "warn"));
  }

  function draw() {
    const { view, space } = chosen();
    const here = linkTo(view, space);
    if (!typed.has(here)) typed.set(here, {});
    if (![...picker.options].some((option) => option.value === space))
      picker.append(h("option", { value: space }, space));
    picker.value = space;
    for (const [name, link] of links)
      Object.assign(link, { href: linkTo(name, space), ariaCurrent: name === view ? "page" : null });
    document.title = `${label(view)} · ${space} · Remanent`;
    const { about, draw } = VIEWS.get(view);
    const heading = h("header", {}, h("h1", {}, label(view)), h("p.muted", {}, about));
    fill(main, heading, draw(pageFor(space, typed.get(here), countHeld)));
    countHeld();
  }

  function onnavigate() {
    closeDialogs();
    draw();
    scrollTo(0, 0);
    if (document.activeElement !== picker) main.focus({ preventScroll: true });
  }

  draw();
  return h(
    "div.shell",
    { onnavigate },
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
        iconButton("leave", "Sign out", () => session.end()),
      ),
    ),
    main,
  );
}

/** What a view works with. It is bound to one space, so nothing that it began can reach another. */
function pageFor(space, state, onChange) {
  const regions = [];
  const page = {
    state,
    call: (operation, fields) => call(space, operation, fields),
    open: (id) => openRecord(page, id),

    /** Resolves to a test of whether the credential has this access to the space. */
    permission: () => page.call("rights").then((rights) => (access) => rights.includes(access)),

    /** A region that is loaded again after each change. */
    region(read, draw, options) {
      regions.push(region(read, draw, options));
      return regions.at(-1);
    },

    async change(operation, fields) {
      const result = await page.call(operation, fields).catch((error) => {
        throw isRefusal(error) ? new Error(`Nothing was changed. ${error.message}`) : error;
      });
      for (const each of regions) each.load();
      onChange();
      return result;
    },
  };
  return page;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = next === system ? "" : next;
  localStorage.setItem("remanent.theme", dataset.theme);
}
