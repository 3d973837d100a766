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
from remanent.store import queries
from remanent.store.ledger import Ledger
from remanent.upkeep.cascade import erase_with_derived, withdraw
from remanent.working import rewording

_CORRECTABLE = ("message", "note", "fact", "reflection", "plan", "file", "block", "passage")


class Revising(Base):
    @operation("read", "write")
    def update(self, id: str, text: str) -> Record:
        """Correct a record's text. The earlier text stays in its history, and facts are learned again from the new."""
        scope = self._scope
        corrected = scope.intake.text(text)
        with scope.change() as ledger:
            current = scope.latest(ledger.transaction, id)
            record = current.record
            if record.form not in _CORRECTABLE:
                raise InvalidInput(
                    f"A record of the form {record.form!r} is changed through what wrote it, not by `update`."
                )
            payload = rewording.corrected(current, corrected)
            _withdraw_wording(ledger, record, scope.intake.screened(replace(record, text=corrected)))
            old = scope.latest(ledger.transaction, id)
            details = erasing.details_for_new_text(old.record)
            if record.form in ("fact", "reflection"):
                details |= {"corrected": scope.intake.time(None).isoformat(), "standalone": True}
            until = old.record.valid_until if _keeps_its_end(old.record, corrected) else None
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


def _withdraw_wording(ledger: Ledger, before: Record, after: Record) -> None:
    citing = (version.record for version in queries.citing(ledger.transaction, ledger.space, [before.id]))
    facts = [record for record in citing if record.form == "fact" and before.id in record.sources]
    pins = None
    if pinned := [fact for fact in facts if fact.pinned and "corrected" not in fact.details]:
        with no_fork:
            from remanent.facade.repinning import Repinning

        pins = Repinning(before, after, pinned)
    doomed = withdraw(ledger, [before.id], keep_corrections=True, keep_copies=True, unsaid=pins.unsaid if pins else ())
    erase_with_derived(ledger, doomed, operation="rebuild")
    if pins:
        pins.pass_on(ledger)


def _keeps_its_end(record: Record, corrected: str) -> bool:
    """An end that came from its own words is read again, if the correction bears on the time."""
    if record.valid_until is None or "closed_by" in record.details:
        return True
    with no_fork:
        from remanent.claims.reading import statements
        from remanent.language.dates import find_periods

    before, after = (
        {(period.start, period.end) for period in find_periods(text, record.at.date())}
        for text in (record.text, corrected)
    )
    if before or after:
        return after <= before and (bool(after) or any(each.claim.has("past") for each in statements(corrected)))
    return "retracts" not in record.details or any(each.claim.is_denial for each in statements(corrected))
