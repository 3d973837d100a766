"""Tags: what the index finds a record by, besides its words, speaker and metadata."""

from remanent.language.words import plain_words
from remanent.records import Record

TOPIC_BITS = 256
"""The size of a fact's topic hash. Facts on one matter differ in few bits."""
STANDING = "standing"
"""Pinned, or a constraint: it goes into every context."""
HELD = "held"
ROLES = frozenset({"user", "assistant", "system", "developer", "tool", "function"})
_VITAL = 0.7


def is_fact(record: Record) -> bool:
    return record.kind == "semantic" and record.form in ("fact", "note")


def is_trusted(record: Record) -> bool:
    """Only what the user said, or has approved, may speak for them."""
    return record.origin == "user" or bool(record.details.get("approved"))


def is_constraint(category: str | None, importance: float) -> bool:
    """A standing wish, or an allergy or the like."""
    return category == "rule" or (category == "health" and importance >= _VITAL)


def has_name(record: Record) -> bool:
    return record.speaker is not None and record.speaker not in ROLES


def tags_of(record: Record) -> set[str]:
    tags = {STANDING} if record.pinned else set()
    details = record.details
    if details.get("held"):
        return {HELD}
    if details.get("closed_by") or details.get("corrected"):
        tags.update(map(outdates, record.sources))
    if details.get("related"):
        tags.update(map(may_outdate, record.sources))
    if not is_fact(record) or details.get("repeats"):
        return tags
    for name in names_in(record):
        tags.update(map(entity, [name, *name.split()]))
    if is_trusted(record) and is_constraint(details.get("category"), record.importance):
        tags.add(STANDING)
    return tags


def names_in(fact: Record) -> list[str]:
    """The people, places and systems that a fact names, and its speaker."""
    return [str(fact.speaker)] * has_name(fact) + list(fact.details.get("names", ()))


def entity(name: str) -> str:
    return f"entity {' '.join(plain_words(name)) or name.casefold()}"


def outdates(source_id: str) -> str:
    """On a fact of this source that was closed or corrected."""
    return f"outdates {source_id}"


def may_outdate(source_id: str) -> str:
    """On a fact of this source that a later one may have replaced."""
    return f"may outdate {source_id}"
