"""A fact's provenance: where each source states it, and what is kept of each so that any one can be erased."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from remanent.forms import LINKING_DETAILS
from remanent.records import Record

GAP = "[forgotten]"
"""Stands where words were cut out."""
TOLD = "told"
"""In the details of a fact with several sources: the `Telling` of each."""
EVICTED = "evicted"
"""In a fact's details: for each evicted source, what `forget` needs to find the copies of its words."""
BY_MODEL = "by_model"
"""In a fact's details: an LLM found it, or has read it, so the fact model neither replaces nor overrules it."""
READ_FROM_TEXT = ("names", "topic", "parts", "when", "lapses", "by", "confirmed", "claims")
"""The details that follow from a fact's words, and are worked out again if those change. "claims" is format 1's."""


class Telling(NamedTuple):
    """The fact as one source alone gives it. The times are in ISO form."""

    text: str
    start: str
    known: str


def is_owners(record: Record) -> bool:
    """Whether it is a derived record that its owner has made their own."""
    return record.form in ("fact", "reflection") and (record.pinned or "corrected" in record.details)


def details_for_new_text(record: Record) -> dict[str, Any]:
    stale = (*READ_FROM_TEXT, "repeats", "related", "steps")
    return {name: value for name, value in record.details.items() if name not in stale}


def unlinked(record: Record, ids: Collection[str]) -> Record:
    """As if these records had never closed it, repeated it, or been repeated by it."""
    details = {name: value for name, value in record.details.items() if name not in LINKING_DETAILS or value not in ids}
    if record.form == "note":
        record = replace(record, sources=tuple(source for source in record.sources if source not in ids))
        details |= (
            {"spans": {id: span for id, span in details["spans"].items() if id not in ids}}
            if "spans" in details
            else {}
        )
    if "closed_by" in details or "closed_by" not in record.details:
        return replace(record, details=details)
    lapses = details.get("lapses")  # a plan still ends when its date has passed
    return replace(record, details=details, valid_until=datetime.fromisoformat(lapses) if lapses else None)


def is_untouched(fact: Record, source: Record, rest: str) -> bool:
    """Whether a fact has nothing of its source but words that a cut leaves. An LLM's may have taken in any."""
    is_verbatim = fact.form == "fact" and fact.details.keys().isdisjoint((BY_MODEL, "claims"))
    return is_verbatim and source.id in fact.details.get("spans", ()) and words_in(source, fact) in rest


def with_moved_span(fact: Record, source: Record, text: str) -> Record:
    """Pointing to where its words are in the source's new text, or to what took their place."""
    spans = fact.details.get("spans", {})
    if source.id not in spans:
        return fact
    words, (start, end) = words_in(source, fact), spans[source.id]
    if text[start:end] != words:
        start = text.find(words)
        start, end = (start, start + len(words)) if start >= 0 else _aligned(source.text, text, *spans[source.id])
    return replace(fact, details=fact.details | {"spans": spans | {source.id: [start, end]}})


def _aligned(before: str, after: str, start: int, end: int) -> tuple[int, int]:
    """The words of `after` that match or replace those of a span of `before`."""
    old, new = (list(re.finditer(r"\w+|[^\w\s]", text)) for text in (before, after))
    inside = [number for number, word in enumerate(old) if start <= word.start() < end] or [len(old)]
    taken: list[re.Match[str]] = []
    for change, first, last, *stretch in SequenceMatcher(None, [w[0] for w in old], [w[0] for w in new]).get_opcodes():
        if first <= inside[-1] and inside[0] < last:
            words = new[slice(*stretch)]
            taken += words[max(inside[0] - first, 0) : inside[-1] + 1 - first] if change == "equal" else words
    return (taken[0].start(), taken[-1].end()) if taken else (0, 0)


def words_in(source: Record, fact: Record) -> str:
    start, end = fact.details.get("spans", {}).get(source.id) or (0, None)
    return source.text[start:end]


def outliving(fact: Record, evicted: Sequence[Record]) -> Record:
    """From now on it speaks for these sources."""
    quotes = {
        each.id: {"words": words_in(each, fact), "turn": each.details.get("turn"), "thread": each.thread}
        for each in evicted
    }
    return replace(fact, details=fact.details | {"standalone": True, EVICTED: fact.details.get(EVICTED, {}) | quotes})


def resting_on(fact: Record, sources: Sequence[str], stored: Mapping[str, Record]) -> Record | None:
    """The fact as these of its sources give it, with nothing of the others. None if that isn't known."""
    details = {name: value for name, value in fact.details.items() if name != "confirmed"}
    for name in details.keys() & {"spans", TOLD, EVICTED}:
        details[name] = {source: value for source, value in details[name].items() if source in sources}
    told = {source: Telling(*telling) for source, telling in details.get(TOLD, {}).items()}
    rest = replace(fact, sources=tuple(sources), details=details)
    if told:
        details["confirmed"] = max(datetime.fromisoformat(each.known) for each in told.values()).isoformat()
        rest = replace(rest, valid_from=min(datetime.fromisoformat(each.start) for each in told.values()))
    first = sources[0]
    return rest if first == fact.sources[0] else _as_first_told(rest, told.get(first), stored.get(first))


def _as_first_told(fact: Record, telling: Telling | None, source: Record | None) -> Record | None:
    """A fact has its words, time, speaker and metadata from its first source, and that is now another."""
    if fact.details.get("corrected"):
        text = fact.text
    elif telling:
        text = telling.text
    else:
        return None
    known = datetime.fromisoformat(telling.known) if telling else fact.at
    at, speaker, metadata = (source.at, source.speaker, source.metadata) if source else (known, None, {})
    details = {name: value for name, value in fact.details.items() if name not in READ_FROM_TEXT or name == "confirmed"}
    if telling and known < at:
        details["by"] = telling.known
    return replace(fact, text=text, at=at, speaker=speaker, metadata=metadata, details=details)
