"""Plan to forget records, with a fact's words in its sources, and all copies in stored state."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

from remanent.erasure.plan import REDACT, Plan, Tombstone
from remanent.erasure.policy import Cause
from remanent.erasure.provenance import EVICTED, GAP, details_for_new_text
from remanent.errors import RemanentWarning
from remanent.records import Record
from remanent.store import queries
from remanent.store.queries import Version

Span = tuple[int, ...]
_WHOLE = (0, sys.maxsize)


@dataclass(frozen=True, slots=True)
class Request:
    ids: Sequence[str] = ()
    """The records that go whole."""
    lines: Mapping[str, Sequence[Span]] = field(default_factory=dict)
    """By record, the lines that go from it."""
    histories: Sequence[Record] = ()
    """Earlier versions, whose records stay as they are now."""


class Trace(NamedTuple):
    """A text that is being forgotten, and the record that had it."""

    record: Record
    text: str
    rest: str | None = None
    """What is left of it, if only some words go."""
    is_part: bool = False
    """Whether it is forgotten for a fact or a line in it, and not as a record."""


class StoredState(Protocol):
    """The plug-in for what callers store in their own formats: messages' payloads, checkpoints and items."""

    def payload(self, version: Version, rest: str) -> bytes:
        """That of a record which is left with the rest of its text."""

    def bar_resending(self, plan: Plan, ids: Sequence[str]) -> None: ...

    def recovered(self, plan: Plan, id: str) -> list[Trace]:
        """What stored state still holds of a record that was deleted or evicted."""

    def cut_copies(self, plan: Plan, traces: Sequence[Trace], among: Callable[[Version], bool] = bool) -> None: ...


def traces_of(plan: Plan, ids: Sequence[str]) -> list[Trace]:
    """All that these records ever said."""
    return [Trace(each.record, each.record.text) for each in queries.versions(plan.transaction, plan.space, ids)]


def forget(plan: Plan, request: Request, state: StoredState) -> list[Record]:
    """Returns what is forgotten, each record with only the words that go, for the journal."""
    with warnings.catch_warnings(action="ignore", category=RemanentWarning):  # a damaged record can go too
        return _forget(plan, request, state)


def _forget(plan: Plan, request: Request, state: StoredState) -> list[Record]:
    ids = request.ids
    records, citing = [each.record for each in plan.latest(ids).values()], [each.record for each in plan.citing(ids)]
    places: dict[str, list[Span]] = {id: list(spans) for id, spans in request.lines.items()}
    for source, span in stated_at(records, citing):
        places.setdefault(source, []).append(tuple(span or _WHOLE))
    sources = plan.latest(list(places))
    rests = {
        id: ("" if id in request.lines else GAP).join(_between(source.record.text, places[id]))
        for id, source in sources.items()
    }
    cut = [
        replace(each.record, text=each.record.text[slice(*span)]) for id, each in sources.items() for span in places[id]
    ]
    cut += _evicted_words([*records, *citing], ids)
    traces = [Trace(source.record, source.record.text, rests[id], True) for id, source in sources.items()]
    traces += [Trace(words, words.text.strip(), is_part=True) for words in cut]
    traces += traces_of(plan, ids)
    traces += [Trace(record, record.text) for record in request.histories]
    absent = sorted(set(ids).difference(queries.stored(plan.transaction, plan.space, ids)))
    traces += [trace for id in absent for trace in state.recovered(plan, id)]

    state.bar_resending(plan, [*ids, *places, *(record.id for record in request.histories)])
    state.cut_copies(plan, traces)  # first, as it asks which threads have these texts
    emptied = [
        id for id, rest in rests.items() if id not in request.lines and not re.search(r"\w", rest.replace(GAP, ""))
    ]
    plan.remove([*ids, *emptied], Cause.FORGET)
    # One that was evicted or deleted was neither scrubbed at once nor barred from coming back.
    forgotten = queries.logged(plan.transaction, plan.space, absent, Cause.FORGET.value)
    plan.steps += [Tombstone(id, Cause.FORGET.value) for id in absent if id not in forgotten]
    for id, spans in places.items():
        if id not in sources:
            plan.steps.append(Tombstone(id, REDACT))  # it was evicted, and a backup may have it whole
            plan.remove(_quoting(plan, id, spans), Cause.FORGET, "cascade")
        elif left := plan.latest([id]).get(id):
            rest = replace(left.record, text=rests[id], details=details_for_new_text(left.record))
            plan.cut(rest, state.payload(left, rests[id]))
        _drop_old_claims(plan, id)
    for version in plan.latest([record.id for record in request.histories if record.id not in places]).values():
        plan.rewrite(version, version.record, REDACT)
    return records + cut


def stated_at(records: Sequence[Record], citing: Sequence[Record]) -> Iterator[tuple[str, Any]]:
    """Each record that states one of these facts, and where; None for all of it."""
    facts = {record.id: record for record in records if record.form in ("fact", "note")}
    for fact in facts.values():
        yield from ((source, fact.details.get("spans", {}).get(source)) for source in fact.sources)
    for record in citing:  # a fact lists only so many of its sources
        if record.form == "repeat" and record.sources[1] in facts:
            yield record.sources[0], record.details["span"]
        elif (repeated := facts.get(record.details.get("repeats", ""))) and repeated.form == "fact":
            yield record.id, None


def _evicted_words(facts: Sequence[Record], ids: Sequence[str]) -> Iterator[Record]:
    for fact in facts:
        for source, quote in fact.details.get(EVICTED, {}).items():
            if fact.id in ids or source in ids:
                yield replace(fact, text=quote["words"], thread=quote.get("thread"), details={"turn": quote["turn"]})


def _quoting(plan: Plan, evicted: str, spans: Sequence[Span]) -> list[str]:
    """What may still hold these words of an evicted source: all that was made from it, but facts from other words."""

    def may_quote(record: Record) -> bool:
        start, end = record.details.get("spans", {}).get(evicted, _WHOLE)
        return record.form != "note" and any(start < other[1] and other[0] < end for other in spans)

    citing = (version.record for version in plan.citing([evicted]))
    return [record.id for record in citing if evicted in record.sources and may_quote(record)]


def _drop_old_claims(plan: Plan, source: str) -> None:
    """A fact of format 1 kept words from the rest of its message in its "claims", so those versions go."""
    for version in plan.citing([source]):
        fact = version.record
        history = queries.versions(plan.transaction, plan.space, [fact.id]) if source in fact.sources else []
        claims = [claim for each in history for claim in each.record.details.get("claims", ())]
        if any("around" in claim or "what_changed" in claim for claim in claims):
            details = {name: value for name, value in fact.details.items() if name != "claims"}
            plan.rewrite(version, replace(fact, details=details), REDACT, relearn=True)


def _between(text: str, spans: Sequence[Span]) -> Iterator[str]:
    position = 0
    for start, end in sorted(spans):
        if position <= start < end:
            yield text[position:start]
        position = max(position, end)
    yield text[position:]
