"""The parts of a hit that no longer hold, and whether those are what the question is about."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from remanent.search.index import tags
from remanent.search.index.space_index import SpaceIndex
from remanent.search.picks import Pick, at_places
from remanent.search.question import Question
from remanent.store.database import Transaction
from remanent.text.words import term_ids

_JOINER = "and|but|so|also"
_LOOSE_ENDS = re.compile(rf"^[.,;:!]*\s+(?:(?:{_JOINER})\s+)?|[,;:]?\s+(?:{_JOINER})$|[,;:]$")


def outdating(
    picks: list[Pick], index: SpaceIndex, transaction: Transaction, tag_for: Callable[[str], str] = tags.outdates
) -> dict[str, list[Pick]]:
    """For the episodes among the picks, by id, the facts of theirs that have since been closed or corrected."""
    wanted = [tags.tag_facet(tag_for(pick.fields["id"])) for pick in picks]
    pairs = [
        (pick, place)
        for pick, tag, is_held in zip(picks, wanted, index.holds(wanted), strict=True)
        if is_held
        for place in index.holding(tag).tolist()
    ]
    found: dict[str, list[Pick]] = defaultdict(list)
    if places := list({place for _, place in pairs}):
        facts = at_places(places, index, transaction, [0.0] * len(places), [{"current": 1.0} for _ in places])
        by_place = {fact.place: fact for fact in facts}
        for pick, place in pairs:
            if place in by_place and is_stated_in(by_place[place], pick, index):
                found[pick.fields["id"]].append(by_place[place])
    return dict(found)


def is_stated_in(fact: Pick, pick: Pick, index: SpaceIndex) -> bool:
    start, end = _span(fact, pick)
    row = index.rows[pick.place]
    return bool(start < row["end"] and row["start"] < end)


def mark(pick: Pick, facts: list[Pick], as_of: datetime | None) -> None:
    until = min(
        fact.fields.get("valid_until") or datetime.fromisoformat(fact.fields["details"]["corrected"]) for fact in facts
    )
    if not as_of or until <= as_of:
        pick.fields["valid_until"] = until


def asked_about(facts: list[Pick], pick: Pick, question: Question, index: SpaceIndex) -> Pick | None:
    """The fact through which the pick answers the question; None if it does so by something else that it says."""
    for fact in facts:
        if fact.fields["details"].get("category") == question.category:
            return fact
    asked, said = {term.id for term in question.terms}, term_ids(pick.fields["text"])
    fact, core = max(((fact, _core(fact, pick, index)) for fact in facts), key=lambda each: len(each[1] & asked))
    others = said - core
    if asked.isdisjoint(said | core):
        return fact if len(others) <= len(said & core) else None
    return fact if len(asked & core) >= len(asked & others) else None


def still_holding(pick: Pick, facts: list[Pick], question: Question, index: SpaceIndex) -> Pick | None:
    """The pick cut down to the stretch that answers the question, if that lies beside the outdated ones."""
    text, row = pick.fields["text"], index.rows[pick.place]
    if row["start"] or len(text) != row["end"]:  # it is a passage, from whose start the spans don't count
        return None
    edges = [0, *(edge for span in sorted(_span(fact, pick) for fact in facts) for edge in span), len(text)]
    stretches = [
        _LOOSE_ENDS.sub("", text[start:end].rstrip()) for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    asked = {term.id for term in question.terms} & term_ids(text)
    kept = next((stretch for stretch in stretches if asked and asked <= term_ids(stretch)), None)
    return replace(pick, fields=pick.fields | {"text": kept}) if kept else None


def _span(fact: Pick, source: Pick) -> tuple[int, int]:
    start, end = fact.fields["details"].get("spans", {}).get(source.fields["id"], (0, 0))
    return start, end


def _core(fact: Pick, source: Pick, index: SpaceIndex) -> set[int]:
    """The terms by which a question would ask for what has changed."""
    start, end = (max(edge - int(index.rows["start"][source.place]), 0) for edge in _span(fact, source))
    return term_ids(f"{fact.fields['text']} {source.fields['text'][start:end]}")
