"""Forget records everywhere: in what was derived from them, in their sources, in stored state, and in journals."""

import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from remanent.errors import RemanentWarning
from remanent.journal.erasure import MARK, forget_in_journal, warn_of_removal
from remanent.records import Record
from remanent.scope import Scope
from remanent.store import jobs, marks, queries
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.store.listing import walk
from remanent.store.queries import Version
from remanent.upkeep import cascade
from remanent.upkeep.cascade import erase_with_derived
from remanent.upkeep.testimony import EVICTED, READ_FROM_TEXT, REPEAT
from remanent.working import resent, rewording
from remanent.working.erasure import Holders, Sought, sought

_READ_FROM_TEXT = (*READ_FROM_TEXT, "repeats", "related", "steps")
_Span = tuple[int, ...]
_WHOLE = (0, sys.maxsize)


class _Traces(NamedTuple):
    records: list[Record]
    places: dict[str, list[_Span]]
    """The ids of what facts came from, each with the places of their words."""
    sources: dict[str, Version]
    """Those of them that were not evicted."""
    cut: list[Record]
    """Each source, as the words that are taken out of it."""
    texts: set[Sought]
    """Those words, their sources, and all that the records ever said."""


def forget(scope: Scope, ids: Sequence[str]) -> int:
    holders = Holders(scope.space)
    with scope.read() as transaction:  # the long search comes first, so that it holds up no writer
        holders.of(transaction, _traces(transaction, scope.space, ids).texts)
    with scope.change() as ledger:
        traces = _traces(ledger.transaction, ledger.space, ids)
        if not traces.records and queries.position(ledger.transaction, ledger.space, ids[0]) is None:
            raise scope.not_found(ids[0])
        rests = {id: list(_between(source.record.text, traces.places[id])) for id, source in traces.sources.items()}
        emptied = [id for id, rest in rests.items() if not re.search(r"\w", "".join(rest))]
        resent.bar(scope, ledger, [*ids, *traces.places])
        erased = erase_with_derived(ledger, [*ids, *emptied])
        for id in set(ids).difference(erased, queries.logged(ledger.transaction, ledger.space, ids, "forget")):
            ledger.note_erased(id, "forget")  # it was evicted, which neither scrubs at once nor bars its return
        for id, spans in traces.places.items():
            if id in rests:
                _cut(scope, ledger, id, rewording.GAP.join(rests[id]))
            else:
                ledger.note_erased(id, "redact")  # it was evicted, and a backup may have it whole
                erased += erase_with_derived(ledger, _quoting(ledger, id, spans), operation="cascade")
            _clean_other_facts(ledger, id)
        erased += erase_with_derived(ledger, holders.of(ledger.transaction, traces.texts), operation="cascade")
        _forget_in_journal(ledger, traces.records + traces.cut)
    return len(erased)


class StoredCopies:
    """The stored state that holds what a bundle forgets. It is here because `transfer` may not import `working`."""

    def __init__(self) -> None:
        self._texts: set[Sought] = set()

    def note(self, ledger: Ledger, id: str) -> None:
        self._texts |= _traces(ledger.transaction, ledger.space, [id]).texts

    def take(self, ledger: Ledger) -> list[str]:
        texts, self._texts = self._texts, set()
        return Holders(ledger.space).of(ledger.transaction, texts)


def clear(scope: Scope) -> int:
    with scope.change() as ledger:
        if journals(ledger):
            _forget_in_journal(ledger, [version.record for version in walk(ledger.transaction, ledger.space)])
        return ledger.clear()


def journals(ledger: Ledger) -> list[str]:
    return marks.read(ledger.transaction, ledger.space, MARK) or []


def details_for_new_text(record: Record) -> dict[str, Any]:
    return {name: value for name, value in record.details.items() if name not in _READ_FROM_TEXT}


def _traces(transaction: Transaction, space: str, ids: Sequence[str]) -> _Traces:
    with warnings.catch_warnings(action="ignore", category=RemanentWarning):  # a tampered record can go too
        records = [version.record for version in queries.latest(transaction, space, ids).values()]
        citing = [version.record for version in queries.citing(transaction, space, ids)]
    places: dict[str, list[_Span]] = {}
    for source, span in _stated_at(records, citing):
        places.setdefault(source, []).append(tuple(span or _WHOLE))
    sources = queries.latest(transaction, space, list(places))
    cut = [
        replace(each.record, text=each.record.text[start:end])
        for id, each in sources.items()
        for start, end in places[id]
    ]
    cut += [
        replace(fact, text=quote["words"], details={"turn": quote["turn"]})
        for fact in (*records, *citing)
        for source, quote in fact.details.get(EVICTED, {}).items()
        if fact.id in ids or source in ids
    ]
    texts: set[Sought] = set()
    for record in records:
        said = [change.text or "" for change in queries.history(transaction, space, record.id)]
        texts |= sought(transaction, space, record, said)
    for record in (*cut, *(source.record for source in sources.values())):
        texts |= sought(transaction, space, record, [record.text])
    return _Traces(records, places, sources, cut, texts)


def _stated_at(records: Sequence[Record], citing: Sequence[Record]) -> Iterator[tuple[str, Any]]:
    """Each record that states one of these facts, and where; None for all of it."""
    facts = {record.id: record for record in records if record.form in ("fact", "note")}
    for fact in facts.values():
        yield from ((source, fact.details.get("spans", {}).get(source)) for source in fact.sources)
    for record in citing:  # a fact lists only so many of its sources
        if record.form == REPEAT and record.sources[1] in facts:
            yield record.sources[0], record.details["span"]
        elif (repeated := facts.get(record.details.get("repeats", ""))) and repeated.form == "fact":
            yield record.id, None


def _cut(scope: Scope, ledger: Ledger, id: str, rest: str) -> None:
    """Leave a source with only the rest of its text, if it is still there."""
    for source in queries.latest(ledger.transaction, ledger.space, [id]).values():
        left = replace(source.record, text=rest, details=details_for_new_text(source.record))
        cascade.cut(ledger, left, rewording.cut(source, rest), *scope.learning)


def _quoting(ledger: Ledger, evicted: str, spans: Sequence[_Span]) -> list[str]:
    """What may still hold these words of an evicted source: all that was made from it, but facts from other words."""

    def may_quote(record: Record) -> bool:
        start, end = record.details.get("spans", {}).get(evicted, _WHOLE)
        return record.form != "note" and any(start < other[1] and other[0] < end for other in spans)

    citing = (version.record for version in queries.citing(ledger.transaction, ledger.space, [evicted]))
    return [record.id for record in citing if evicted in record.sources and may_quote(record)]


def _clean_other_facts(ledger: Ledger, source: str) -> None:
    """A fact of format 1 kept words from the rest of its message in its "claims", so those versions go."""
    for version in queries.citing(ledger.transaction, ledger.space, [source]):
        fact = version.record
        history = queries.versions(ledger.transaction, ledger.space, [fact.id]) if source in fact.sources else []
        claims = [claim for each in history for claim in each.record.details.get("claims", ())]
        if any("around" in claim or "what_changed" in claim for claim in claims):
            details = {name: value for name, value in fact.details.items() if name != "claims"}
            ledger.redact(version, replace(fact, details=details), jobs.LEARN)


def _between(text: str, spans: Sequence[_Span]) -> Iterator[str]:
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            yield text[position:start]
        position = max(position, end)
    yield text[position:]


def _forget_in_journal(ledger: Ledger, records: Sequence[Record]) -> None:
    warn_of_removal(forget_in_journal(records, journals(ledger)))
