const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const KINDS = { semantic: "Facts", episodic: "Events", procedural: "Procedures" };

/** The day in the zone in which the time was written, as a prompt shows it. */
export const day = (time) => DAY.format(new Date(time.slice(0, 10)));
export const moment = (time) => MOMENT.format(new Date(time));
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
