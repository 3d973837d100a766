"""Carry out an owner's corrections and erasures, with erasure's two plug-ins: stored state and the journal."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from remanent.core import listing
from remanent.core.scope import Scope
from remanent.erasure import forget as forgetting
from remanent.erasure.apply import FINGERPRINT, apply
from remanent.erasure.forget import Request
from remanent.erasure.plan import Plan
from remanent.erasure.provenance import BY_MODEL, details_for_new_text
from remanent.errors import InvalidInput
from remanent.forking import no_fork
from remanent.forms import STATE_FORMS, form_of
from remanent.journal.erasure import MARK, forget_in_journal, warn_of_removal
from remanent.records import Record
from remanent.search.filters import Condition
from remanent.store import jobs, kv, queries
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.store.scan import walk
from remanent.working import rewording
from remanent.working.stored_state import StoredState

_NEAR = 2.5  # a margin
_WITH_CALLERS_METADATA = ("message", "note", "fact", "plan", "reflection")


def update(
    scope: Scope, id: str, text: str | None, metadata: dict[str, Any] | None, expected_text: str | None = None
) -> Record:
    """One transaction, so that both changes are made or neither is."""
    heirs = {} if text is None else _heirs(scope, id, text)
    with scope.change() as ledger:
        if expected_text is not None:
            scope.latest(ledger.transaction, id, expected_text)
        changed = None if metadata is None else _set_metadata(scope, ledger, id, metadata)
        if changed and text in (None, changed.text):
            return changed
        if text is None:
            raise InvalidInput("Give the new `text`, the new `metadata`, or both.")
        return _correct(scope, ledger, id, text, heirs)


def _set_metadata(scope: Scope, ledger: Ledger, id: str, metadata: dict[str, Any]) -> Record:
    """A fact has its metadata from its first source, and follows it."""
    current = scope.latest(ledger.transaction, id)
    record = current.record
    if record.form not in _WITH_CALLERS_METADATA:
        raise InvalidInput(f"The metadata of a record of the form {record.form!r} is Remanent's own.")
    if metadata == record.metadata:
        return record
    for version in queries.citing(ledger.transaction, ledger.space, [id]):
        fact = version.record
        if fact.form == "fact" and fact.sources[0] == id and fact.metadata == record.metadata:
            ledger.replace(version, replace(fact, metadata=metadata))
    return ledger.replace(current, replace(record, metadata=metadata), payload=current.payload).record


def _correct(scope: Scope, ledger: Ledger, id: str, text: str, heirs: dict[str, Record | None]) -> Record:
    current = scope.latest(ledger.transaction, id)
    record = current.record
    if not form_of(record).correctable:
        raise InvalidInput(f"A record of the form {record.form!r} is changed through what wrote it, not by `update`.")
    if text == record.text:
        return record
    payload = rewording.corrected(current, text)
    (plan := Plan(ledger.transaction, ledger.space)).correct(record, text, unsaid=heirs)
    apply(ledger, plan)
    for fact, heir in heirs.items():
        # A fact that has other sources is still there, and keeps its pin.
        if heir and not queries.stored(ledger.transaction, ledger.space, [fact, heir.id]):
            ledger.add([heir], jobs.LEARN, operation="learn")
    if "turn" in record.details:
        from remanent.journal.correcting import correct_in_journal

        correct_in_journal(record, text, _journals(ledger))
    old = scope.latest(ledger.transaction, id)
    return ledger.replace(old, _corrected(scope, old.record, text), *scope.learning, payload=payload).record


def _corrected(scope: Scope, record: Record, text: str) -> Record:
    details = details_for_new_text(record)
    if record.form == "note":
        details.pop(BY_MODEL, None)
    if record.form in ("fact", "reflection"):
        details |= {"corrected": scope.intake.time(None).isoformat(), "standalone": True}
    until = record.valid_until if "closed_by" in details else None
    return scope.intake.screened(replace(record, text=text, details=details, valid_until=until))


def _heirs(scope: Scope, id: str, text: str) -> dict[str, Record | None]:
    """The pinned facts that a corrected message no longer states, each with the fact that takes over its pin."""
    with scope.read() as transaction:
        source = scope.latest(transaction, id)
        citing = [version.record for version in queries.citing(transaction, scope.space, [id])]
    facts = [record for record in citing if record.form == "fact" and id in record.sources]
    if not (pinned := [fact for fact in facts if fact.pinned and "corrected" not in fact.details]):
        return {}
    with no_fork:
        from remanent.facts.pins import heirs

    return heirs(scope, source, text, pinned)


def preview(scope: Scope, id: str) -> list[Record]:
    with scope.read() as transaction:
        _check_known(scope, transaction, id)
        forgetting.forget(plan := Plan(transaction, scope.space), Request([id]), StoredState(scope))
    return sorted(filter(None, plan.erased.values()), key=lambda record: record.id != id)


def forget(scope: Scope, id: str) -> int:
    with scope.read() as transaction:
        _check_known(scope, transaction, id)
    return _forget(scope, Request([id]))


def forget_matching(scope: Scope, query: str, k: int, confirm: bool, ids: Sequence[str] | None) -> list[Record]:
    with no_fork:
        from remanent.erasure.matching import matching, request_for

    scope.engine.learner.settle(scope.space)
    with scope.engine.indexes.get().current(scope.space) as (index, transaction, _):
        records = matching(index, transaction, query)
    if not records and (ids is not None or not confirm):
        near = scope.search(query, k=k, counts_as_use=False).within(_NEAR)
        with scope.read() as transaction:
            records = [scope.latest(transaction, hit.id).record for hit in near]
    records = [record for record in records if ids is None or record.id in ids]
    if confirm and records:
        with scope.read() as transaction:
            request = request_for(transaction, scope.space, records, query)
        _forget(scope, request)
    return records


def clear(scope: Scope) -> int:
    with scope.change() as ledger:
        if folders := _journals(ledger):
            records = [version.record for version in walk(ledger.transaction, ledger.space)]
            warn_of_removal(forget_in_journal(records, folders))
        return ledger.clear()


def clear_matching(scope: Scope, where: Sequence[Condition]) -> int:
    """Forgets what `records` lists for the filter, and the matching facts whose sources were evicted."""
    with scope.read() as transaction:
        ids = [record.id for record in listing.records(scope, transaction, where=where)]
        facts = list(listing.records(scope, transaction, form="fact", where=where))
        kept = set(queries.stored(transaction, scope.space, [id for fact in facts for id in fact.sources]))
    ids += [fact.id for fact in facts if kept.isdisjoint(fact.sources)]
    return _forget(scope, Request(list(dict.fromkeys(ids)))) if ids else 0


def _forget(scope: Scope, request: Request) -> int:
    state = StoredState(scope)
    with scope.read() as transaction:
        if queries.has_forms(transaction, scope.space, STATE_FORMS):  # the long search first, so that no writer waits
            forgetting.forget(Plan(transaction, scope.space), request, state)
    with scope.change() as ledger:
        forgotten = forgetting.forget(plan := Plan(ledger.transaction, ledger.space), request, state)
        erased = apply(ledger, plan, scope.learning)
        kv.delete(ledger.transaction, ledger.space, [f"{FINGERPRINT} {id}" for id in request.ids])
        warn_of_removal(forget_in_journal(forgotten, _journals(ledger)))
    return erased


def _check_known(scope: Scope, transaction: Transaction, id: str) -> None:
    """A record that was evicted or deleted can still be forgotten."""
    if not queries.stored(transaction, scope.space, [id]) and queries.position(transaction, scope.space, id) is None:
        raise scope.not_found(id)


def _journals(ledger: Ledger) -> list[str]:
    return kv.read(ledger.transaction, ledger.space, MARK) or []
