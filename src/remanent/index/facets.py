"""A record's speaker and metadata as terms that no text can produce, so that filters are looked up like words."""

import json
from collections.abc import Iterator
from typing import Any

from remanent.hashing import hash64
from remanent.index.tags import has_name, tags_of
from remanent.language.words import plain_words
from remanent.records import Record


def of_record(record: Record) -> set[int]:
    facets = {value_facet(path, value) for path, value in flattened(record.metadata)}
    for field in ("speaker", "thread", "origin", "form"):
        if (value := getattr(record, field)) is not None:
            facets.add(value_facet(field, value))
    facets.update(map(tag_facet, tags_of(record)))
    if has_name(record):
        facets.update(map(name_facet, plain_words(record.speaker or "")))
    return facets


def tag_facet(tag: str) -> int:
    return hash64(f"\0tag\0{tag}")


def name_facet(word: str) -> int:
    return hash64(f"\0name\0{word}")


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
