// Every time is shown in the reader's own zone, and every day that they pick is read in it, so the two agree.

const formatter = (options) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(new Date(time));
};
export const day = formatter({ dateStyle: "medium" });
export const month = formatter({ month: "long", year: "numeric" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "short" });
export const timeOfDay = formatter({ timeStyle: "short" });
export const days = (first, last) => (day(first) === day(last) ? day(first) : `${day(first)} – ${day(last)}`);

/** With the zone's offset, from which words such as "yesterday" then count. */
function zoned(local) {
  const east = -Math.round(new Date(local).getTimezoneOffset());
  const [hours, minutes] = [Math.abs(east) / 60, Math.abs(east) % 60].map((n) => `${Math.floor(n)}`.padStart(2, "0"));
  return `${local}${east < 0 ? "-" : "+"}${hours}:${minutes}`;
}
export const startOfDay = (date) => zoned(`${date}T00:00:00`);
export const endOfDay = (date) => zoned(`${date}T23:59:59.999`);

export const KINDS = { semantic: "Facts", episodic: "Events", procedural: "Procedures" };
export const kindsFor = (kind) => (Object.hasOwn(KINDS, kind) ? [kind] : null);

const FORMS = { rules: "Instructions", journal: "Journal line", write: "Saved state", item: "Stored item" };
export const formName = (form) => FORMS[form] ?? label(form);
export const threadName = (name) => name || "Messages in no thread";

export const isPast = (time) => Boolean(time) && new Date(time) <= Date.now();
export const number = (value) => value.toLocaleString();
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const label = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export function clipped(text, most) {
  const letters = Array.from(text.slice(0, 2 * most + 1));
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

export function period({ at, valid_from, valid_until }) {
  const start = valid_from ?? at;
  if (valid_until) return `${day(start)} – ${day(valid_until)}`;
  return `${isPast(start) ? "Since" : "From"} ${day(start)}`;
}
