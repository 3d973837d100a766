"""When a message is corrected, a pin on one of its facts passes to what it says instead."""

from collections.abc import Sequence
from dataclasses import replace

from remanent.core.scope import Scope
from remanent.erasure.provenance import words_in
from remanent.facts import sources
from remanent.facts.model import fact_model
from remanent.facts.neighbours import distance
from remanent.hashing import keyed_id
from remanent.records import Record
from remanent.store import spaces
from remanent.store.queries import Version


def heirs(scope: Scope, source: Version, corrected: str, pinned: Sequence[Record]) -> dict[str, Record | None]:
    """For each pinned fact that is no longer stated, by id: the nearest new fact of its category, pinned."""
    before, after = source.record, scope.intake.screened(replace(source.record, text=corrected))
    readings = sources.read(scope, [source._replace(record=after)] * sources.is_source(after))
    new = [each for reading in readings for each in reading.extracted.statements if each.text not in before.text]
    with scope.read() as transaction:
        salt = spaces.state(transaction, scope.space).salt
    facts = [
        replace(
            sources.as_fact(keyed_id(sources.fact_identity(after, each.text), salt), each, topic, after), pinned=True
        )
        for each, topic in zip(new, fact_model().topics([each.text for each in new]), strict=True)
    ]

    def is_still_said(fact: Record) -> bool:
        words = words_in(before, fact)
        return words in corrected and not any(words in each.text for each in new)

    def heir(fact: Record) -> Record | None:
        alike = [each for each in facts if each.details["category"] == fact.details.get("category")]
        return min(alike, key=lambda each: distance(fact, each), default=None)

    return {fact.id: heir(fact) for fact in pinned if not is_still_said(fact)}
