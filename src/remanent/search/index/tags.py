"""A record's speaker, metadata and tags as terms that no text can produce, so that filters are looked up like words."""

import functools
import json
from collections.abc import Iterator
from typing import Any

from remanent.hashing import hash64
from remanent.records import Record
from remanent.text.words import plain_words

TOPIC_BITS = 256
"""The size of a fact's topic hash. Facts on one matter differ in few bits."""
STANDING = "standing"
"""Pinned, or a constraint: it goes into every context."""
HELD = "held"
ENTITY_FACETS = range(1 << 47)
PART_OF_NAME, LOWER_CASE, CAPITALISED = 1, 254, 255
"""An entity facet's count, which says how a fact has the name. A word whose hash is in that range has a lower one."""
ROLES = frozenset({"user", "assistant", "system", "developer", "tool", "function"})
_VITAL = 0.7  # a passing ailment is rated below this


def is_fact(record: Record) -> bool:
    return record.kind == "semantic" and record.form in ("fact", "note")


def is_trusted(record: Record) -> bool:
    """Only what the user said, or has approved, may speak for them. Others in a trusted chat may not."""
    return record.origin == "user" or bool(record.details.get("approved") and not record.details.get("third_party"))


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
    if is_trusted(record) and is_constraint(details.get("category"), record.importance):
        tags.add(STANDING)
    return tags


def names_in(fact: Record) -> list[str]:
    """The people, places and systems that a fact names, and its speaker."""
    return [str(fact.speaker)] * has_name(fact) + list(fact.details.get("names", ()))


def entity_facet(name: str) -> int:
    """In `ENTITY_FACETS`, so that the index can list them all."""
    return ENTITY_FACETS[hash64(" ".join(plain_words(name)) or name.casefold()) % len(ENTITY_FACETS)]


def spelling(name: str) -> int:
    return LOWER_CASE if name.islower() else CAPITALISED


def _entities_of(record: Record) -> dict[int, int]:
    found: dict[int, int] = {}
    if is_fact(record) and not record.details.get("repeats") and not record.details.get("held"):
        names = sorted(names_in(record), key=spelling)
        found |= {entity_facet(word): PART_OF_NAME for name in names for word in name.split()}
        found |= {entity_facet(name): spelling(name) for name in names}
    return found


def outdates(source_id: str) -> str:
    """On a fact of this source that was closed or corrected."""
    return f"outdates {source_id}"


def may_outdate(source_id: str) -> str:
    """On a fact of this source that a later one may have replaced."""
    return f"may outdate {source_id}"


def filterable(record: Record) -> Iterator[tuple[str, object]]:
    """The paths and values that `where` can test."""
    yield from flattened(record.metadata)
    for field in ("speaker", "thread", "origin", "form"):
        if (value := getattr(record, field)) is not None:
            yield field, value


def of_record(record: Record) -> dict[int, int]:
    """Its facets, each with the count that its postings get."""
    facets = {facet for path, value in filterable(record) for facet in (value_facet(path, value), path_facet(path))}
    if record.form == "fact":
        facets.update(map(hash64, record.sources))  # as in the rows' "source"
    facets.update(map(tag_facet, tags_of(record)))
    if has_name(record):
        facets.update(map(name_facet, plain_words(record.speaker or "")))
    return dict.fromkeys(facets, 1) | _entities_of(record)


def tag_facet(tag: str) -> int:
    return hash64(f"\0tag\0{tag}")


def name_facet(word: str) -> int:
    return hash64(f"\0name\0{word}")


@functools.lru_cache(maxsize=1024)
def path_facet(path: str) -> int:
    return hash64(f"\0path\0{path}")


def value_facet(path: str, value: object) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return hash64(f"\0{path}\0={value}" if isinstance(value, str) else f"\0{path}\0{json.dumps(value)}")


def flattened(value: Any, path: str = "") -> Iterator[tuple[str, object]]:
    """Each plain value under its dotted path. A list's items all stand under the list's own path."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from flattened(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from flattened(inner, path)
    else:
        yield path, value
