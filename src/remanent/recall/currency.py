"""The last stage: what holds now comes before what once did, and what is outdated says so."""

import os
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from remanent import clock
from remanent.claims import tags
from remanent.index import bits, facets
from remanent.index.arrays import Array
from remanent.index.space_index import SpaceIndex
from remanent.recall.picks import Pick, at_places
from remanent.recall.question import Question
from remanent.recall.request import Request
from remanent.store import queries
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS

_STRONG = 3.0  # a margin within which a hit is likely to be what was asked for
_RIVALS, _RIVAL_MARGIN, _RIVAL_DISTANCE = 4, float(os.environ.get("RM", 6)), float(os.environ.get("RD", 0.38))
_LONGEST_CHAIN = 1000
_WHY = {"current": 1.0}


@dataclass(frozen=True, slots=True)
class Currency:
    question: Question
    request: Request
    index: SpaceIndex
    transaction: Transaction
    allowed: Array
    """Shadowed facts included."""

    def apply(self, picks: list[Pick]) -> tuple[list[Pick], bool]:
        """Also returns whether a fact gives the very attribute that was asked for."""
        when = self._time_asked_about()
        outdating = self._outdating(picks)
        if when and not self.question.periods:
            picks = self._newest_rival_first(picks)
        answers = self._attribute_asked_for(when) if when else []
        ordered = list(answers)
        for pick in picks:
            fact = outdating.get(pick.fields["id"])
            if fact:
                self._mark(pick, fact)
            if when and pick.margin < _STRONG:
                ordered += self._successor(fact or pick, when, is_a_fact_of=pick if fact else None)
            ordered.append(pick)
        if self.question.is_about_the_present and any("valid_until" in pick.fields for pick in ordered[:1]):
            ordered.sort(key=lambda pick: "valid_until" in pick.fields or (pick.margin > 0 and pick not in answers))
        return _each_once(ordered), bool(answers)

    def _time_asked_about(self) -> int | None:
        """None for some time or other in the past."""
        if self.request.as_of:
            return clock.micros(self.request.as_of)
        now = clock.micros(self.request.now)
        if self.question.periods:
            period = self.question.periods[0]
            middle = datetime.combine(
                period.start + (period.end - period.start) / 2, datetime.max.time(), self.request.now.tzinfo
            )
            return min(clock.micros(middle), now)
        return None if self.question.asks_of_the_past else max(now, clock.now())

    def _holding(self, places: Array, when: int) -> Array:
        rows = self.index.rows[places]
        holding: Array = places[self.allowed[places] & (rows["valid_from"] <= when) & (rows["valid_until"] > when)]
        return holding

    def _picks(self, places: list[int]) -> list[Pick]:
        return at_places(places, self.index, self.transaction, [0.0] * len(places), [dict(_WHY) for _ in places])

    def _attribute_asked_for(self, when: int) -> list[Pick]:
        if not (name := self.question.attribute):
            return []
        for who in self.question.subjects:
            places = self._holding(self.index.tagged(tags.attribute(who, name)), when)
            if len(places) and (who or not np.ptp(self.index.rows["speaker"][places])):
                return self._picks([int(places[self.index.rows["valid_from"][places].argsort(kind="stable")[-1]])])
        return []

    def _outdating(self, picks: list[Pick]) -> dict[str, Pick]:
        """For the episodes among the picks, a fact of theirs that has since been closed or corrected."""
        ids = [pick.fields["id"] for pick in picks]
        found = self.index.postings.find(np.array([facets.tag_facet(tags.outdates(id)) for id in ids], np.int64))
        live = self.index.alive[found.passages]
        if not live.any():
            return {}
        facts = {fact.place: fact for fact in self._picks(list(set(found.passages[live].tolist())))}
        pairs = zip(found.wanted[live].tolist(), found.passages[live].tolist(), strict=True)
        return {
            ids[number]: facts[place]
            for number, place in pairs
            if place in facts and self._overlaps(facts[place], picks[number])
        }

    def _overlaps(self, fact: Pick, pick: Pick) -> bool:
        start, end = fact.fields["details"].get("spans", {}).get(pick.fields["id"], (0, 0))
        row = self.index.rows[pick.place]
        return bool(start < row["end"] and row["start"] < end)

    def _mark(self, pick: Pick, fact: Pick) -> None:
        until = fact.fields.get("valid_until") or datetime.fromisoformat(fact.fields["details"]["corrected"])
        if not self.request.as_of or until <= self.request.as_of:
            pick.fields["valid_until"] = until

    def _successor(self, fact: Pick, when: int, is_a_fact_of: Pick | None) -> list[Pick]:
        """The fact that held at that time in this one's place."""
        details, until = fact.fields.get("details", {}), fact.fields.get("valid_until")
        if not until or clock.micros(until) > when:
            return [fact] if is_a_fact_of and details.get("corrected") and self.allowed[fact.place] else []
        version, id = None, details.get("closed_by")
        for _ in range(_LONGEST_CHAIN):
            if not id or not (version := queries.latest(self.transaction, self.index.space, [id]).get(id)):
                return []
            ended = version.record.valid_until
            if not ended or clock.micros(ended) > when or not (id := version.record.details.get("closed_by")):
                break
        assert version
        if version.record.details.get("retracts"):  # it holds nothing, so the words that were said stand in for it
            version = next(
                iter(queries.latest(self.transaction, self.index.space, version.record.sources[:1]).values()), version
            )
        place = min(int(self.index.column["key"].searchsorted(version.seq << PASSAGE_BITS)), self.index.size - 1)
        return (
            self._picks([place])
            if self.allowed[place] and self.index.column["key"][place] >> PASSAGE_BITS == version.seq
            else []
        )

    def _newest_rival_first(self, picks: list[Pick]) -> list[Pick]:
        """Where the user said much the same thing on different days, the later word is the likelier to hold."""
        index, leaders = self.index, [pick for pick in picks[:_RIVALS] if pick.margin < _RIVAL_MARGIN]
        if len(leaders) < 2 or not self.question.about_user or self.question.proper_or_coded or not len(index.signs):
            return picks
        places = np.array([pick.place for pick in leaders])
        rows = index.rows[places]
        near = bits.distances(index.signs[:, places], index.signs[:, places[0]]) < _RIVAL_DISTANCE * 64 * len(
            index.signs
        )
        rivals = near & index.has_vector[places] & (rows["origin"] == rows["origin"][0]) & (rows["is_message"] > 0)
        numbers = rivals.nonzero()[0].tolist()
        reordered = list(picks)
        for number, newest in zip(numbers, sorted(numbers, key=lambda each: -rows["day"][each]), strict=True):
            reordered[number] = picks[newest]
        return reordered


def _each_once(picks: list[Pick]) -> list[Pick]:
    """A fact and the record that it came from never take two places."""
    shown: set[str] = set()
    cited: set[str] = set()
    kept = []
    for pick in picks:
        id, is_derived = pick.fields["id"], pick.fields["form"] in ("fact", "note")
        sources = pick.fields.get("sources", ()) if is_derived else ()
        if id not in shown and id not in cited and shown.isdisjoint(sources):
            kept.append(pick)
            shown.add(id)
            cited.update(sources)
    return kept
