"""What a fact keeps of each of its sources, so that it can do without any one of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from remanent.records import Record

TOLD = "told"
"""In the details of a fact with several sources: the `Telling` of each."""
EVICTED = "evicted"
"""In a fact's details: for each evicted source, what `forget` needs to find the copies of its words."""
BY_MODEL = "by_model"
"""In a fact's details: an LLM found it, or has read it, so the fact model neither replaces nor overrules it."""
READ_FROM_TEXT = ("names", "topic", "parts", "when", "lapses", "by", "confirmed", "claims")
"""The details that follow from a fact's words, and are worked out again if those change. "claims" is format 1's."""
REPEAT = "repeat"
"""The form of a record that ties a message to a fact that can list no more sources. It cites the two, in that order."""


class Telling(NamedTuple):
    """The fact as one source alone gives it. The times are in ISO form."""

    text: str
    start: str
    known: str


def wording_by(fact: Record, source: str) -> str:
    told = fact.details.get(TOLD, {})
    return Telling(*told[source]).text if source in told else fact.text


def words_in(source: Record, fact: Record) -> str:
    start, end = fact.details.get("spans", {}).get(source.id) or (0, None)
    return source.text[start:end]


def outliving(fact: Record, evicted: Sequence[Record]) -> Record:
    """From now on it speaks for these sources."""
    quotes = {each.id: {"words": words_in(each, fact), "turn": each.details.get("turn")} for each in evicted}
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
