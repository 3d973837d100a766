// The page's state is the address's fragment, which the browser sends to no server.

import { TOKEN } from "./api.js";

export const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Empty fields are left out, but an empty `thread` stands for the messages in none. No token is ever written. */
export function linkTo(fields) {
  const kept = Object.entries(fields)
    .filter(([name, value]) => value != null && (value !== "" || name === "thread"))
    .map(([name, value]) => [name, String(value).replace(new RegExp(TOKEN, "g"), "")]);
  return kept.length ? `#${new URLSearchParams(kept)}` : location.pathname;
}

/** Add a step to the browser's history. `note` comes back as `history.state`. */
export function advance(changes, note = null) {
  const link = linkTo({ ...address(), ...changes });
  if (link !== location.hash) history.pushState(note, "", link);
}

export const amend = (changes) => history.replaceState(history.state, "", linkTo({ ...address(), ...changes }));

export const reset = () => history.replaceState(null, "", location.pathname);

/** Anyone can edit a link, so a field that makes no sense is read as absent. */
export const wholeNumber = (field) => (/^[1-9]\d{0,8}$/.test(field) ? Number(field) : undefined);
export const calendarDay = (field) =>
  /^[1-9]\d{3}-\d\d-\d\d$/.test(field) && new Date(field).toJSON()?.startsWith(field) ? field : undefined;
