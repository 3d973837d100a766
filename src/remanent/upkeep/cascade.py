"""Erase records, and put right everything that rested on them."""

from collections.abc import Sequence
from dataclasses import replace

from remanent.records import Record
from remanent.store import jobs, marks, queries
from remanent.store.ledger import Ledger
from remanent.store.queries import Version

REFLECTED = "reflected"


def erase_with_derived(ledger: Ledger, ids: Sequence[str], *, operation: str = "forget") -> list[str]:
    erased: list[str] = []
    while ids:
        gone = ledger.erase(ids, operation=operation)
        erased += gone
        ids = withdraw(ledger, gone)
        operation = "cascade" if operation == "forget" else operation  # only what was named must never come back
    return erased


def withdraw(
    ledger: Ledger, ids: Sequence[str], *, keep_corrections: bool = False, keep_copies: bool = False
) -> list[str]:
    """Undo what these records did to others. Returns the ids of those that were made from them, and must go too."""
    citing = queries.derived_from(ledger.transaction, ledger.space, ids)
    versions, withdrawn = queries.latest(ledger.transaction, ledger.space, citing), set(ids)
    doomed = [id for id in citing if id not in versions]
    for id, version in versions.items():
        record = version.record
        others = tuple(source for source in record.sources if source not in withdrawn)
        is_the_users = keep_corrections and (record.pinned or record.details.get("corrected"))
        if keep_copies and record.form not in ("fact", "note", "reflection", "summary"):
            continue
        if others != record.sources and record.form != "note" and not is_the_users:
            doomed.append(id)
            _rebuild_later(ledger, record, others)
        elif (restored := _restored(record, others if record.form == "note" else record.sources, withdrawn)) != record:
            ledger.replace(version, restored, jobs.LEARN, operation="reopen", payload=version.payload)
    return doomed


def _restored(record: Record, sources: tuple[str, ...], withdrawn: set[str]) -> Record:
    details = {
        name: value
        for name, value in record.details.items()
        if name not in ("closed_by", "repeats") or value not in withdrawn
    }
    reopened = details.keys() != record.details.keys()
    return replace(record, sources=sources, details=details, valid_until=None if reopened else record.valid_until)


def _rebuild_later(ledger: Ledger, record: Record, sources: Sequence[str]) -> None:
    if record.form == "fact":
        for source in queries.latest(ledger.transaction, ledger.space, sources).values():
            jobs.enqueue(ledger.transaction, ledger.space, jobs.LEARN, source.seq, source.seq)
    elif record.form == "reflection" and sources:
        marks.put(ledger.transaction, ledger.space, REFLECTED, 0)
        jobs.enqueue(ledger.transaction, ledger.space, jobs.LEARN, 0, 0)


def evict(ledger: Ledger, ids: Sequence[str]) -> None:
    """What was learned from these records stays, and from now on speaks for them."""
    gone = set(ledger.erase(ids, operation="evict"))
    citing = queries.derived_from(ledger.transaction, ledger.space, list(gone))
    for version in queries.latest(ledger.transaction, ledger.space, citing).values():
        if (freed := _freed(version, gone)) != version.record:
            ledger.replace(version, freed, jobs.LEARN, operation="outlive")


def _freed(version: Version, gone: set[str]) -> Record:
    record = version.record
    if record.details.get("repeats") in gone:
        return _restored(record, record.sources, gone)
    if record.form == "fact" and not gone.isdisjoint(record.sources):
        return replace(record, details=record.details | {"standalone": True})
    return record
