// The facts that records state, and what became of them.

import { isPast } from "./format.js";
import { statedIn } from "./marks.js";

export const isReplaced = (fact) => Boolean(fact.details.closed_by) && isPast(fact.valid_until);

/** The records, each with its `facts`, its `withdrawn` marks, and the facts `before` and `after` it. */
export async function withFacts(page, records) {
  const found = records.length ? await page.call("trace", { ids: records.map(({ id }) => id) }) : [];
  const byId = new Map(found.map((each) => [each.id, each]));
  const closedBy = Map.groupBy(found, (each) => each.details.closed_by);
  const bySource = Map.groupBy(
    found.flatMap((each) => each.sources.map((source) => [source, each])),
    ([source]) => source,
  );
  const linked = (record) => ({
    ...record,
    before: closedBy.get(record.id) ?? [],
    after: byId.get(record.details.closed_by),
    perhapsAfter: record.details.closed_by ? undefined : byId.get(record.details.related),
  });
  return records.map((record) => {
    const stated = (bySource.get(record.id) ?? []).map(([, each]) => each);
    return {
      ...linked(record),
      facts: stated.filter((each) => each.form !== "withdrawal").map(linked),
      withdrawn: stated.filter((each) => each.form === "withdrawal"),
    };
  });
}

/** When the first of a record's facts was replaced or corrected, if any was. */
export function outdatedSince({ facts = [] }) {
  const times = facts.map((fact) => (isReplaced(fact) ? fact.valid_until : fact.details.corrected)).filter(Boolean);
  return times.sort((a, b) => Date.parse(a) - Date.parse(b))[0];
}

/** The stretches of a record's text that state its facts. */
export const factMarks = (record) => [
  ...record.facts.flatMap((fact) => statedIn(record, fact, isPast(fact.valid_until) ? "past" : "fact")),
  ...record.withdrawn.flatMap((mark) => statedIn(record, mark, "wrong")),
];
