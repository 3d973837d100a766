"""Correct and erase, with all that follows from it."""

from collections.abc import Sequence
from dataclasses import replace

from remanent import inputs
from remanent.errors import InvalidInput
from remanent.facade import erasing
from remanent.facade.base import Base
from remanent.forking import no_fork
from remanent.operations import operation
from remanent.records import Record
from remanent.scope import Scope
from remanent.store import jobs, queries
from remanent.store.ledger import Ledger
from remanent.upkeep.cascade import erase_with_derived, move_spans, withdraw
from remanent.upkeep.testimony import BY_MODEL
from remanent.working import rewording

_CORRECTABLE = ("message", "note", "fact", "reflection", "plan", "file", "block", "passage")


class Revising(Base):
    @operation("read", "write")
    def update(self, id: str, text: str) -> Record:
        """Correct a record's text. The earlier text stays in its history, and facts are learned again from the new."""
        scope = self._scope
        corrected = scope.intake.text(text)
        heirs = _heirs(scope, id, corrected)
        with scope.change() as ledger:
            current = scope.latest(ledger.transaction, id)
            record = current.record
            if record.form not in _CORRECTABLE:
                raise InvalidInput(
                    f"A record of the form {record.form!r} is changed through what wrote it, not by `update`."
                )
            payload = rewording.corrected(current, corrected)
            _withdraw_wording(ledger, record, corrected, heirs)
            old = scope.latest(ledger.transaction, id)
            details = erasing.details_for_new_text(old.record)
            if record.form == "note":
                details.pop(BY_MODEL, None)
            if record.form in ("fact", "reflection"):
                details |= {"corrected": scope.intake.time(None).isoformat(), "standalone": True}
            until = old.record.valid_until if "closed_by" in details else None
            new = scope.intake.screened(replace(old.record, text=corrected, details=details, valid_until=until))
            if "turn" in record.details:
                from remanent.journal.correcting import correct_in_journal

                correct_in_journal(record, corrected, erasing.journals(ledger))
            return ledger.replace(old, new, *scope.learning, payload=payload).record

    @operation("erase")
    def forget(self, id: str) -> int:
        """Erase a record, its history and all that was derived from it; for a fact, also the words that it came from.

        Returns how many records went.
        """
        return erasing.forget(self._scope, [inputs.record_id(id)])

    @operation(
        "read",
        "erase",
        confirm="Erase them. Without this, they are only listed",
        ids="Erase only these, of the ones listed",
    )
    def forget_matching(
        self, query: str, *, k: int = 10, confirm: bool = False, ids: Sequence[str] | None = None
    ) -> list[Record]:
        """List the records that clearly match a query and, if confirmed, erase them."""
        from remanent.recall.context import closest

        scope = self._scope
        hits = closest(scope.search(query, k=k, counts_as_use=False), query)
        with scope.read() as transaction:
            records = [scope.latest(transaction, hit.id).record for hit in hits if ids is None or hit.id in ids]
        if confirm and records:
            erasing.forget(scope, [record.id for record in records])
        return records

    @operation("erase")
    def clear(self) -> int:
        """Erase every record of the space. Returns how many records went."""
        return erasing.clear(self._scope)


def _heirs(scope: Scope, id: str, corrected: str) -> dict[str, Record | None]:
    """The pinned facts that a corrected message no longer states, each with the fact that takes over its pin."""
    with scope.read() as transaction:
        source = scope.latest(transaction, id)
        citing = [version.record for version in queries.citing(transaction, scope.space, [id])]
    facts = [record for record in citing if record.form == "fact" and id in record.sources]
    if not (pinned := [fact for fact in facts if fact.pinned and "corrected" not in fact.details]):
        return {}
    with no_fork:
        from remanent.facts.pins import heirs

    return heirs(scope, source, corrected, pinned)


def _withdraw_wording(ledger: Ledger, before: Record, corrected: str, heirs: dict[str, Record | None]) -> None:
    doomed = withdraw(ledger, [before.id], keep_corrections=True, keep_copies=True, unsaid=heirs)
    erase_with_derived(ledger, doomed, operation="rebuild")
    move_spans(ledger, before, corrected)
    for id, heir in heirs.items():
        # A fact that has other sources is still there, and keeps its pin.
        if heir and not queries.latest(ledger.transaction, ledger.space, [id, heir.id]):
            ledger.add([heir], jobs.LEARN, operation="learn")
