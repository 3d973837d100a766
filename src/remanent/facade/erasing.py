"""Forget records everywhere: in what was derived from them, in their sources, in stored state, and in journals."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from remanent.errors import RemanentWarning
from remanent.journal.erasure import MARK, forget_in_journal
from remanent.records import Record
from remanent.scope import Scope
from remanent.store import jobs, marks, queries
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.store.listing import walk
from remanent.store.queries import Version
from remanent.upkeep.cascade import erase_with_derived, withdraw
from remanent.working.erasure import Holders

_READ_FROM_TEXT = ("claims", "by", "confirmed", "repeats", "retracts", "steps")
_GAP = "[forgotten]"
_Span = tuple[int, ...]


class _Traces(NamedTuple):
    records: list[Record]
    sources: list[tuple[Version, list[_Span]]]
    """What facts came from, each with the places of their words."""
    cut: list[Record]
    """Each source, as the words that are taken out of it."""
    texts: set[str]
    """Those words, and all that the records ever said."""


def forget(scope: Scope, ids: Sequence[str]) -> int:
    holders = Holders(scope.space)
    with scope.read() as transaction:  # the long search comes first, so that it holds up no writer
        holders.of(transaction, _traces(transaction, scope.space, ids).texts)
    with scope.change() as ledger:
        traces = _traces(ledger.transaction, ledger.space, ids)
        if not traces.records and queries.position(ledger.transaction, ledger.space, ids[0]) is None:
            raise scope.not_found(ids[0])
        emptied = [source.record.id for source, spans in traces.sources if not _cut(ledger, source, spans, ids)]
        erased = erase_with_derived(ledger, [*ids, *emptied])
        erased += erase_with_derived(ledger, holders.of(ledger.transaction, traces.texts), operation="cascade")
        _forget_in_journal(ledger, traces.records + traces.cut)
    return len(erased)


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
    places: dict[str, list[Any]] = {}
    for fact in records:
        for source in fact.sources if fact.form in ("fact", "note") else ():
            places.setdefault(source, []).append(fact.details.get("spans", {}).get(source))
    sources = [
        (version, sorted(tuple(span or (0, len(version.record.text))) for span in places[id]))
        for id, version in queries.latest(transaction, space, list(places)).items()
    ]
    cut = [replace(each.record, text=each.record.text[start:end]) for each, spans in sources for start, end in spans]
    said = [change.text for record in records for change in queries.history(transaction, space, record.id)]
    return _Traces(records, sources, cut, {*filter(None, said), *(each.text for each in cut)})


def _cut(ledger: Ledger, source: Version, spans: Sequence[_Span], forgotten: Sequence[str]) -> bool:
    """Take these words out of a source. Returns False, and does nothing, if it has nothing else to say."""
    record = source.record
    rest = list(_between(record.text, spans))
    if not re.search(r"\w", "".join(rest)):
        return False
    doomed = withdraw(ledger, [record.id], keep_corrections=True)
    erase_with_derived(ledger, [id for id in doomed if id not in forgotten], operation="cascade")
    ledger.redact(source, replace(record, text=_GAP.join(rest), details=details_for_new_text(record)), jobs.LEARN)
    return True


def _between(text: str, spans: Sequence[_Span]) -> Iterator[str]:
    position = 0
    for start, end in spans:
        if start >= position:
            yield text[position:start]
        position = max(position, end)
    yield text[position:]


def _forget_in_journal(ledger: Ledger, records: Sequence[Record]) -> None:
    if changed := forget_in_journal(records, journals(ledger)):
        names = ", ".join(path.name for path in changed)
        warnings.warn(
            f"Lines were also removed from {names}. What git has committed stays in its history.",
            RemanentWarning,
            stacklevel=2,
        )
