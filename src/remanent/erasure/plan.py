"""Work out all that follows from erasing or changing records, by the policy table. Nothing is written here."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from remanent.erasure import provenance
from remanent.erasure.policy import POLICY, Action, Cause
from remanent.forms import CHUNK, WITHDRAWAL, chunks_of, links_of
from remanent.records import Record
from remanent.store import queries
from remanent.store.database import Transaction
from remanent.store.ledger import ANNOTATE
from remanent.store.queries import Version

REDACT = Cause.CUT.value
# Only what was named is logged as forgotten, since only that must never come back.
_FOR_DEPENDANTS = {
    Cause.FORGET.value: "cascade",
    Cause.CUT.value: "cascade",
    Cause.CORRECT.value: "rebuild",
    Cause.WITHDRAW.value: "rebuild",
}


class Erase(NamedTuple):
    ids: Sequence[str]
    operation: str


class Rewrite(NamedTuple):
    """A record's next version. With the operation `REDACT`, its earlier ones are erased."""

    record: Record
    payload: bytes
    operation: str
    relearn: bool


class Tombstone(NamedTuple):
    """Logs an erasure of what is not stored, so that it is refused if it is sent or imported again."""

    id: str
    operation: str


Step = Erase | Rewrite | Tombstone


class Plan:
    """Each call adds steps, and sees the space as the steps before it would leave it."""

    def __init__(self, transaction: Transaction, space: str) -> None:
        self.transaction, self.space = transaction, space
        self.steps: list[Step] = []
        self.erased: dict[str, Record | None] = {}
        """By id. None for a record that is damaged, and can't be read."""
        self.removed: list[Record] = []
        """Those that were deleted or evicted, and may yet be forgotten."""
        self.relearn: set[str] = set()
        self.reflect = False
        self._changed: dict[str, Version] = {}
        self._was_cut: set[str] = set()

    def latest(self, ids: Sequence[str]) -> dict[str, Version]:
        found = queries.latest(self.transaction, self.space, [id for id in ids if id not in self.erased])
        return {id: self._changed.get(id, version) for id, version in found.items()}

    def citing(self, ids: Sequence[str]) -> list[Version]:
        return list(self.latest(queries.derived_from(self.transaction, self.space, ids)).values())

    def remove(self, ids: Sequence[str], cause: Cause, operation: str = "") -> None:
        """Erase records with their history. What rests on an id is dealt with even if its record went before."""
        ids, operation = [id for id in dict.fromkeys(ids) if id not in self.erased], operation or cause.value
        found = self.latest(ids)
        chunks = [id for id in found if found[id].record.form == CHUNK and cause is not Cause.FORGET]
        if chunks:
            ids = [id for id in ids if id not in chunks]
            found = {id: found[id] for id in ids if id in found}
        stored = queries.stored(self.transaction, self.space, ids)
        self.steps += [Erase(stored, operation)] * bool(stored)
        self.erased |= {id: found[id].record if id in found else None for id in stored}
        if cause in (Cause.DELETE, Cause.EVICT):
            self.removed += [version.record for version in found.values()]
        self.follow(ids, cause, operation)
        # A bundle's deletions come as corrections. It may store the checkpoint again, and names the chunks that go.
        if cause is not Cause.CORRECT:
            chunks += [id for version in found.values() for id in chunks_of(version.record)]
        self._release(chunks, operation)

    def _release(self, chunks: list[str], operation: str) -> None:
        """Erase those of these chunks, and of the ones before them, that nothing continues any more."""
        while chunks:
            found, chunks = self.latest(list(dict.fromkeys(chunks))), []
            for id, chunk in found.items():
                if chunk.record.form == CHUNK and not self._citing_ids([id]):
                    self.steps.append(Erase([id], operation))
                    self.erased[id] = chunk.record
                    chunks += chunks_of(chunk.record)

    def _citing_ids(self, ids: Sequence[str]) -> list[str]:
        return [id for id in queries.derived_from(self.transaction, self.space, ids) if id not in self.erased]

    def continuing(self, chunks: Sequence[str]) -> list[Version]:
        """All the chunks and checkpoints whose lists run through these chunks."""
        found: dict[str, Version] = {}
        while chunks:
            later = {each.record.id: each for each in self.citing(chunks) if each.record.id not in found}
            found |= later
            chunks = [id for id, each in later.items() if each.record.form == CHUNK]
        return list(found.values())

    def cut(self, rest: Record, payload: bytes, *, relearn: bool = True) -> None:
        """Leave a record with only the rest of its words, and no earlier version."""
        if (old := self.latest([rest.id]).get(rest.id)) is None:
            return
        self._was_cut.add(rest.id)
        self.rewrite(old, rest, REDACT, payload=payload, relearn=relearn)
        self.follow([rest.id], Cause.CUT, before=old.record, text=rest.text)
        self.move_spans(old.record, rest.text)
        self._was_cut.discard(rest.id)

    def correct(self, before: Record, text: str, unsaid: Collection[str] = ()) -> None:
        """What follows from a record's new text, which the caller stores. The `unsaid` facts go even if pinned."""
        self.follow([before.id], Cause.CORRECT, before=before, text=text, unsaid=unsaid)
        self.move_spans(before, text)

    def rewrite(
        self, old: Version, record: Record, operation: str, *, payload: bytes | None = None, relearn: bool = False
    ) -> None:
        new = self._changed[record.id] = old._replace(
            record=record, payload=old.payload if payload is None else payload
        )
        self.steps.append(Rewrite(record, new.payload, operation, relearn))

    def move_spans(self, before: Record, text: str) -> None:
        """The facts that outlast a change of their source's text point to where their words now are."""
        for version in self.citing([before.id]):
            if (moved := provenance.with_moved_span(version.record, before, text)) != version.record:
                self.rewrite(version, moved, ANNOTATE)

    def follow(
        self,
        ids: Sequence[str],
        cause: Cause,
        operation: str = "",
        *,
        before: Record | None = None,
        text: str = "",
        unsaid: Collection[str] = (),
    ) -> None:
        """Apply the policy to what rests on these records. For a cut or a correction, `before` becomes `text`."""
        citing = self._citing_ids(ids)
        named, found = set(ids), self.latest(citing)
        doomed = [
            id for id in citing if id not in found and cause is not Cause.EVICT
        ]  # damaged, so it may hold anything
        for id in found:
            if id in self.erased or id in self._was_cut:
                continue
            version = self._changed.get(id, found[id])
            record = version.record
            actions = {POLICY[cause, link.relation] for link in links_of(record) if link.source in named}
            if Action.REVISE in actions:
                is_untouched = cause is Cause.CUT and before and provenance.is_untouched(record, before, text)
                is_kept = is_untouched or (provenance.is_owners(record) and id not in unsaid)
                actions.add(Action.REPOINT if is_kept else Action.REBUILD)
            if Action.TRACK in actions and not (before and provenance.words_in(before, record) in text):
                actions.add(Action.ERASE)
            if not self._survives(version, actions, named, before):
                doomed.append(id)
                self._learn_again(record, named)
        operation = operation or cause.value
        if doomed:
            # All at once, as a chain of chunks may be too long to follow by recursion.
            chunks = [id for id in doomed if id in found and found[id].record.form == CHUNK]
            doomed += [each.record.id for each in self.continuing(chunks)]
            consequence = cause if cause in (Cause.RELEARN, Cause.WITHDRAW) else Cause.FORGET
            self.remove(doomed, consequence, _FOR_DEPENDANTS.get(operation, operation))

    def _survives(self, version: Version, actions: set[Action], named: set[str], before: Record | None) -> bool:
        record = version.record
        if Action.ERASE in actions or (Action.PRUNE in actions and not self._has_copies(record.sources[0])):
            return False
        if Action.CUT in actions:
            return before is not None and self._cut_copy(record, before)
        if Action.REBUILD in actions:
            return self._rebuild(version, named)
        gone = [each for id in record.sources if id in named and (each := self.erased.get(id))]
        if Action.REOPEN in actions:
            record = provenance.unlinked(record, named)
        if Action.OUTLIVE in actions:
            record = provenance.outliving(record, gone)
        if Action.REPOINT in actions:
            instead = {each.id: each.sources for each in gone if each.form == "fact"}
            sources = (source for id in record.sources for source in instead.get(id, (id,)))
            record = replace(record, sources=tuple(dict.fromkeys(sources)))
        if record != version.record:
            self.rewrite(version, record, "reopen" if Action.REOPEN in actions else "outlive", relearn=True)
        return True

    def _cut_copy(self, copy: Record, before: Record) -> bool:
        """A copy that differs from its original can't be cut in the same places."""
        rest = self._changed[before.id]
        if is_same := copy.text in (before.text, rest.record.text):
            details = {name: value for name, value in copy.details.items() if name in rest.record.details}
            self.cut(replace(copy, text=rest.record.text, details=details), rest.payload, relearn=False)
        return is_same

    def _rebuild(self, version: Version, named: set[str]) -> bool:
        """Keep a fact on its other sources, where learning it again would lose something."""
        fact = version.record
        others = [source for source in fact.sources if source not in named]
        if (
            fact.form != "fact"
            or not others
            or (fact.details.get("prompt") in named and "corrected" not in fact.details)
        ):
            return False
        stored = {id: each.record for id, each in self.latest(others).items()}
        if len(stored) == len(others) and not provenance.is_owners(fact) and provenance.BY_MODEL not in fact.details:
            return False
        if (rest := provenance.resting_on(fact, others, stored)) is None:
            return False
        self.rewrite(version, provenance.unlinked(rest, named), REDACT, relearn=True)
        self.follow([fact.id], Cause.CORRECT if rest.text == fact.text else Cause.FORGET, REDACT)
        return True

    def _has_copies(self, id: str) -> bool:
        marks = ("summary", "repeat", WITHDRAWAL)
        return any(id in each.record.sources and each.record.form not in marks for each in self.citing([id]))

    def _learn_again(self, record: Record, named: set[str]) -> None:
        others = set(record.sources) - named
        if record.form in ("fact", "repeat"):
            self.relearn |= others
        self.reflect |= record.form == "reflection" and bool(others)
