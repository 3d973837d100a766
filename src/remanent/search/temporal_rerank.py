"""The last stage of ranking: a fact that holds goes before those that it replaced, and outdated hits are marked."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from remanent import clock
from remanent.search import outdated
from remanent.search.index import bits, tags
from remanent.search.index.arrays import Array
from remanent.search.index.passage_table import category_codes
from remanent.search.index.space_index import SpaceIndex
from remanent.search.picks import Pick, at_places, by_id, each_once
from remanent.search.question import Question
from remanent.search.request import Request
from remanent.store.database import Transaction
from remanent.text.words import figures, terms

_STRONG = 3.0  # a margin within which a hit is likely to be what was asked for
_RIVALS, _RIVAL_MARGIN = 8, 5.5
_RIVAL_COVER = 0.7
_RIVAL_DISTANCE = 0.38  # the share of signs that may differ
_BEHIND_THE_ANSWER = 2.0
_CENTRAL = 75  # in hundredths of importance
_LONGEST_CHAIN = 1000
_WHY = {"current": 1.0}


def _as_current(pick: Pick) -> Pick:
    """Put first as the fact that holds. That is half of its `why`, and the signals that ranked it are the rest."""
    ranked = {name: share / 2 for name, share in pick.why.items() if name != "current"}
    return replace(pick, margin=0.0, why={"current": round(1 - sum(ranked.values()), 5)} | ranked)


@dataclass(frozen=True, slots=True)
class TemporalReranker:
    question: Question
    request: Request
    index: SpaceIndex
    transaction: Transaction
    allowed: Array
    """Shadowed facts included."""

    def apply(self, picks: list[Pick]) -> tuple[list[Pick], bool]:
        """Also returns whether a fact is of the very category that was asked for."""
        when = self._time_asked_about()
        outdating = outdated.outdating(picks, self.index, self.transaction)
        picks = [self._marked(pick, outdating) for pick in picks]
        if not (self.question.periods or self.question.asks_of_earlier):
            picks = self._newest_rival_first(picks)
        if when is None:
            return each_once(picks), False
        answers = [self._as_it_was_said(fact, picks) for fact in self._category_asked_for(when)]
        ordered = list(answers)
        if answers and picks and answers[0].fields["id"] != picks[0].fields["id"]:
            picks = [replace(pick, margin=pick.margin + _BEHIND_THE_ANSWER) for pick in picks]
        strong = [pick for pick in picks if pick.margin < _STRONG]
        linked = outdated.outdating(strong, self.index, self.transaction, tags.may_outdate)
        for pick in picks:
            if pick.margin < _STRONG and not pick.is_filler:
                facts = outdating.get(pick.fields["id"]) or linked.get(pick.fields["id"])
                its_fact = outdated.asked_about(facts, pick, self.question, self.index) if facts else None
                # A question that names order 48231 is about that one, and not about a later order.
                named = self.question.figures and self.question.figures & figures(pick.fields["text"])
                successors = self._successors(pick, its_fact, when)
                alike = (fact for fact in successors if not named or named <= figures(fact.fields["text"]))
                ordered += [self._as_it_was_said(fact, picks) for fact in alike]
            ordered.append(pick)
        return each_once(ordered), bool(answers)

    def _marked(self, pick: Pick, outdating: dict[str, list[Pick]]) -> Pick:
        """Unless it can go without what is outdated in it, and is then taken out of `outdating`."""
        if facts := outdating.get(pick.fields["id"]):
            is_beside_the_point = not outdated.asked_about(facts, pick, self.question, self.index)
            if is_beside_the_point and (rest := outdated.still_holding(pick, facts, self.question, self.index)):
                del outdating[pick.fields["id"]]
                return rest
            outdated.mark(pick, facts, self.request.as_of)
        return pick

    def _as_it_was_said(self, fact: Pick, picks: list[Pick]) -> Pick:
        """A fact's one source stands for it, unless that also tells of something that no longer holds."""
        fields, ranked = fact.fields, {pick.fields["id"]: pick for pick in picks}
        details, sources = fields.get("details", {}), fields.get("sources", ())
        is_plain = fields["form"] == "fact" and len(sources) == 1 and not details.get("standalone")
        if not is_plain or "prompt" in details:
            return _as_current(ranked.get(fields["id"], fact))
        source = ranked.get(sources[0]) or self._by_id(sources[0])
        if not source or outdated.outdating([source], self.index, self.transaction):
            return fact
        return _as_current(source) if outdated.is_stated_in(fact, source, self.index) else fact

    def _by_id(self, id: str) -> Pick | None:
        return by_id(id, self.index, self.transaction, self.allowed, dict(_WHY))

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
        rows = self.index.rows.take(places)
        holding: Array = places[self.allowed[places] & (rows["valid_from"] <= when) & (rows["valid_until"] > when)]
        return holding

    def _picks(self, places: list[int]) -> list[Pick]:
        return at_places(places, self.index, self.transaction, [0.0] * len(places), [dict(_WHY) for _ in places])

    def _category_asked_for(self, when: int) -> list[Pick]:
        """The speaker's name, home or work: their own word before any import, one with a name in it, the newest."""
        if not (category := self.question.category):
            return []
        rows, names = self.index.rows, self.question.speakers
        places = self._holding((rows["category"] == category_codes(category)[0]).nonzero()[0], when)
        for name in names:
            places = places[np.isin(places, self.index.holding(tags.name_facet(name)))]
        unnamed = places[rows["has_name"][places] == 0]
        if not names and len(places) and (len(unnamed) or np.ptp(rows["speaker"][places])):
            places = unnamed  # "I" is a named speaker only where there is no other
        newest = places[np.lexsort((rows["valid_from"][places], rows["in_profile"][places]))[::-1][:_RIVALS]]

        def rank(pick: Pick) -> tuple[bool, ...]:
            row = rows[pick.place]
            return not row["in_profile"], row["importance"] < _CENTRAL, not pick.fields["details"].get("names")

        return sorted(self._picks(newest.tolist()), key=rank)[:1]

    def _successors(self, pick: Pick, its_fact: Pick | None, when: int) -> list[Pick]:
        """What held at that time in the place of an outdated or corrected pick, after any that may have replaced it."""
        found: list[Pick] = []
        fact: Pick | None = its_fact or pick
        for _ in range(_LONGEST_CHAIN):
            if fact is None or len(found) == _RIVALS:
                break
            details, until = fact.fields.get("details", {}), fact.fields.get("valid_until")
            if "closed_by" in details and until and clock.micros(until) <= when:
                fact = self._by_id(details["closed_by"])
                continue
            is_news = fact is not pick and (fact is not its_fact or "corrected" in details)
            found = [fact] * (is_news and bool(self.allowed[fact.place])) + found
            fact = self._by_id(details["related"]) if "related" in details else None
            fact = fact if fact and self.index.rows["valid_from"][fact.place] <= when else None
        return found

    def _newest_rival_first(self, picks: list[Pick]) -> list[Pick]:
        """Where the user said much the same thing on different days, the later word is the likelier to hold."""
        index, leaders = self.index, [pick for pick in picks[:_RIVALS] if pick.margin < _RIVAL_MARGIN]
        if len(leaders) < 2 or not self.question.about_user or self.question.figures or not len(index.signs):
            return picks
        places = np.array([pick.place for pick in leaders])
        rows = index.rows.take(places)
        differing = bits.distances(index.signs[:, places], index.signs[:, places[0]]) / (64 * len(index.signs))
        is_alike = (differing < _RIVAL_DISTANCE) & index.has_vector[places] & (rows["origin"] == rows["origin"][0])
        numbers = (is_alike & (rows["is_message"] > 0) & ~index.asks[places]).nonzero()[0].tolist()
        if len(set(rows["day"][numbers].tolist())) < 2:
            return picks
        # The dog's name is no rival to the cat's, however alike the two sentences are.
        asked = {term.id for term in self.question.terms}
        held = [len(asked.intersection(term.id for term in terms(pick.fields["text"]))) for pick in leaders]
        numbers = [number for number in numbers if held[number] >= _RIVAL_COVER * held[0]]
        reordered = list(picks)
        for number, newest in zip(numbers, sorted(numbers, key=lambda each: -rows["day"][each]), strict=True):
            reordered[number] = picks[newest]
        return reordered
