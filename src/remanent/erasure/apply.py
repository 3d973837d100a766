"""Write a plan to the log."""

from collections.abc import Sequence

from remanent.erasure.plan import REDACT, Erase, Plan, Rewrite, Tombstone
from remanent.erasure.policy import Cause
from remanent.forms import STATE_FORMS, form_of
from remanent.records import Record
from remanent.store import jobs, kv, queries
from remanent.store.ledger import ANNOTATE, Ledger

REFLECTED = "reflected"
"""The mark that holds the log's head at the last reflection; 0 if one has since lost its evidence."""
FINGERPRINT = "fingerprint"
"""Starts the name of the mark by which `forget` finds the copies of a message that was deleted or evicted."""


def apply(ledger: Ledger, plan: Plan, learning: Sequence[jobs.Need] = (jobs.LEARN,)) -> int:
    """Returns how many records went. `learning` is queued for those that were cut."""
    transaction, space = ledger.transaction, ledger.space
    for step in plan.steps:
        match step:
            case Erase(ids, operation):
                ledger.erase(ids, operation=operation)
            case Tombstone(id, operation):
                ledger.note_erased(id, operation)
            case Rewrite():
                _rewrite(ledger, step, learning)
    for source in queries.latest(transaction, space, sorted(plan.relearn)).values():
        jobs.enqueue(transaction, space, jobs.LEARN, source.seq, source.seq)
    if plan.reflect:
        kv.put(transaction, space, REFLECTED, 0)
        jobs.enqueue(transaction, space, jobs.LEARN, 0, 0)
    _leave_fingerprints(ledger, [record for record in plan.removed if record.text and form_of(record).evictable])
    return len(plan.erased)


def erase(ledger: Ledger, ids: Sequence[str], cause: Cause, operation: str = "") -> int:
    """Plan and apply in one step."""
    plan = Plan(ledger.transaction, ledger.space)
    plan.remove(ids, cause, operation)
    return apply(ledger, plan)


def _rewrite(ledger: Ledger, step: Rewrite, learning: Sequence[jobs.Need]) -> None:
    record, payload, operation, relearn = step
    [old] = queries.latest(ledger.transaction, ledger.space, [record.id]).values()
    if operation == ANNOTATE:
        ledger.annotate(old, record)
    elif operation == REDACT:
        ledger.redact(old, record, *learning if relearn else (), payload=payload)
    else:
        ledger.replace(old, record, *[jobs.LEARN] * relearn, operation=operation, payload=payload)


def _leave_fingerprints(ledger: Ledger, records: Sequence[Record]) -> None:
    """Keyed hashes, and only in a space whose stored state could hold a copy."""
    if records and queries.has_forms(ledger.transaction, ledger.space, STATE_FORMS):
        for record in records:
            fingerprint = [len(record.text), ledger.id_for(record.text), ledger.id_for(record.thread or "")]
            kv.put(ledger.transaction, ledger.space, f"{FINGERPRINT} {record.id}", fingerprint)
