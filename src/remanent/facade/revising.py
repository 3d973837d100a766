"""Correct and erase, with all that follows from it."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

from remanent import inputs
from remanent.errors import InvalidInput, RemanentWarning
from remanent.facade.base import Base
from remanent.journal.erasure import MARK, forget_in_journal
from remanent.operations import operation
from remanent.records import Record
from remanent.store import jobs, marks, queries
from remanent.store.ledger import Ledger
from remanent.store.listing import walk
from remanent.upkeep.cascade import erase_with_derived, withdraw

_CORRECTABLE = ("message", "note", "fact", "reflection", "plan", "file", "block", "passage")
_READ_FROM_TEXT = ("claims", "by", "confirmed", "repeats", "retracts", "steps")
_GAP = "[forgotten]"


class Revising(Base):
    @operation("read", "write")
    def update(self, id: str, text: str) -> Record:
        """Correct a record's text. The earlier text stays in its history, and facts are learned again from the new."""
        scope = self._scope
        corrected = scope.intake.text(text)
        with scope.change() as ledger:
            record = scope.latest(ledger.transaction, id).record
            if record.form not in _CORRECTABLE:
                raise InvalidInput(
                    f"A record of the form {record.form!r} is changed through what wrote it, not by `update`."
                )
            erase_with_derived(
                ledger, withdraw(ledger, [id], keep_corrections=True, keep_copies=True), operation="rebuild"
            )
            old = scope.latest(ledger.transaction, id)
            details = {name: value for name, value in old.record.details.items() if name not in _READ_FROM_TEXT}
            if record.form in ("fact", "reflection"):
                details |= {"corrected": scope.intake.time(None).isoformat(), "standalone": True}
            is_bounded = old.record.valid_until and "closed_by" not in details
            new = scope.intake.screened(
                replace(
                    old.record,
                    text=corrected,
                    details=details,
                    valid_until=None if is_bounded else old.record.valid_until,
                )
            )
            if "turn" in record.details:
                from remanent.journal.correcting import correct_in_journal

                correct_in_journal(record, corrected, _journals(ledger))
            return ledger.replace(
                old, new, *scope.learning, payload=b"" if record.form == "message" else old.payload
            ).record

    @operation("erase")
    def forget(self, id: str) -> int:
        """Erase a record, its history and all that was derived from it; for a fact, also the words that it came from.

        Returns how many records went.
        """
        return self._forget([inputs.record_id(id)])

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
            self._forget([record.id for record in records])
        return records

    @operation("erase")
    def clear(self) -> int:
        """Erase every record of the space. Returns how many records went."""
        with self._scope.change() as ledger:
            if _journals(ledger):
                _forget_in_journal(ledger, [version.record for version in walk(ledger.transaction, ledger.space)])
            return ledger.clear()

    def _forget(self, ids: Sequence[str]) -> int:
        from remanent.working.erasure import holders_of

        with self._scope.change() as ledger:
            transaction, space = ledger.transaction, ledger.space
            with warnings.catch_warnings(action="ignore", category=RemanentWarning):  # a tampered record can go too
                records = [version.record for version in queries.latest(transaction, space, ids).values()]
            if not records and queries.position(transaction, space, ids[0]) is None:
                raise self._scope.not_found(ids[0])
            emptied, cut = _cut_sources(ledger, records)
            said = [
                change.record
                for record in records
                for change in queries.history(transaction, space, record.id)
                if change.record
            ]
            erased = erase_with_derived(ledger, [*ids, *emptied])
            erased += erase_with_derived(ledger, holders_of(ledger, said + cut), operation="cascade")
            _forget_in_journal(ledger, records + cut)
        return len(erased)


def _cut_sources(ledger: Ledger, records: Sequence[Record]) -> tuple[list[str], list[Record]]:
    """Take the words that facts came from out of their sources.

    Returns the sources that have nothing else to say, and must go; and each source, as the words that were taken.
    """
    spans: dict[str, list[tuple[int, int] | None]] = {}
    for fact in records:
        for source in fact.sources if fact.form in ("fact", "note") else ():
            spans.setdefault(source, []).append(fact.details.get("spans", {}).get(source))
    emptied, cut = [], []
    for id, version in queries.latest(ledger.transaction, ledger.space, list(spans)).items():
        text = version.record.text
        taken = sorted(span or (0, len(text)) for span in spans[id])
        cut += [replace(version.record, text=text[start:end]) for start, end in taken]
        rest = list(_between(text, taken))
        if not re.search(r"\w", "".join(rest)):
            emptied.append(id)
            continue
        doomed = withdraw(ledger, [id], keep_corrections=True)
        erase_with_derived(
            ledger, [each for each in doomed if each not in {record.id for record in records}], operation="cascade"
        )
        details = {name: value for name, value in version.record.details.items() if name not in _READ_FROM_TEXT}
        ledger.redact(version, replace(version.record, text=_GAP.join(rest), details=details), jobs.LEARN)
    return emptied, cut


def _between(text: str, spans: Sequence[Sequence[int]]) -> Iterator[str]:
    position = 0
    for start, end in spans:
        if start >= position:
            yield text[position:start]
        position = max(position, end)
    yield text[position:]


def _journals(ledger: Ledger) -> list[str]:
    return marks.read(ledger.transaction, ledger.space, MARK) or []


def _forget_in_journal(ledger: Ledger, records: Sequence[Record]) -> None:
    if changed := forget_in_journal(records, _journals(ledger)):
        names = ", ".join(path.name for path in changed)
        warnings.warn(
            f"Lines were also removed from {names}. What git has committed stays in its history.",
            RemanentWarning,
            stacklevel=2,
        )
