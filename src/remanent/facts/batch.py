"""The facts that one round of learning reads and changes. They are placed in memory, and then saved together."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from remanent.erasure.policy import Cause
from remanent.erasure.provenance import TOLD, Telling
from remanent.facts import neighbours, timeline
from remanent.facts.extraction import Statement, describe
from remanent.facts.model import fact_model
from remanent.facts.sources import as_fact, fact_identity
from remanent.facts.timeline import Fact
from remanent.hashing import keyed_id
from remanent.records import Record
from remanent.store import queries
from remanent.store.ledger import ANNOTATE, Ledger
from remanent.store.queries import Version
from remanent.store.spaces import SpaceState


def _telling(entry: Fact, start: datetime) -> list[str]:
    return list(Telling(entry.record.text, start.isoformat(), entry.first_known.isoformat()))


class Batch:
    def __init__(self, state: SpaceState) -> None:
        self._state = state
        self._entries: dict[str, Fact] = {}

    def fact_id(self, source: Record, statement: Statement) -> str:
        return keyed_id(fact_identity(source, statement.text), self._state.salt)

    def entry(self, version: Version) -> Fact:
        return self._entries.setdefault(version.record.id, Fact(version.record, version.position, version))

    def find(self, id: str) -> Fact | None:
        return self._entries.get(id)

    def place(self, entry: Fact) -> None:
        """Compare a new, corrected or reopened fact with its nearest neighbours."""
        nearest = neighbours.nearest(entry, self._entries.values())
        starts = {each: each.start for each in nearest}  # a repeat may move one back
        repeated = timeline.place(entry, nearest)
        if repeated:
            self._note_repeat(repeated, starts[repeated], entry)
        else:
            self.keep(entry)
        for each in (entry, *nearest):
            self._rescue(each)

    def merge(self, kept: Fact, repeat: Fact) -> bool:
        start = kept.start
        if is_merged := timeline.merge(kept, repeat):
            self._note_repeat(kept, start, repeat)
        return is_merged

    def keep(self, entry: Fact) -> None:
        self._entries[entry.record.id] = entry

    def _note_repeat(self, kept: Fact, start: datetime, repeat: Fact) -> None:
        """Keep what it takes to forget either the fact or any one of its sources."""
        fact, again = kept.record, repeat.record
        source = again.sources[0] if again.form == "fact" else again.id
        spans = again.details.get("spans", {}) if again.form == "fact" else {}
        if source not in fact.sources and spans:
            id, sources = keyed_id(f"repeat\0{again.id}", self._state.salt), (source, fact.id)
            tie = Record(
                id=id, text="", kind="episodic", at=again.at, origin=again.origin, form="repeat", sources=sources,
                details={"span": spans[source]},
            )  # fmt: skip
            self._entries[id] = Fact(tie, repeat.position)
        elif fact.form == "fact" and source in fact.sources[1:]:
            told = {fact.sources[0]: _telling(kept, start)} | fact.details.get(TOLD, {})
            told[source] = _telling(repeat, repeat.start)
            kept.amend("repeat", {TOLD: told, "spans": fact.details.get("spans", {}) | spans})

    def _rescue(self, closed: Fact) -> None:
        """A note may say several things. When one is superseded, the others go on as facts of their own."""
        superseded, closed.superseded = closed.superseded, frozenset()
        note = closed.record
        for number, (start, end) in enumerate(note.details.get("parts", ()) if superseded else ()):
            statement = replace(describe(note.text[start:end]), span=(start, end))
            if number not in superseded and (id := self.fact_id(note, statement)) not in self._entries:
                fact = as_fact(id, statement, fact_model().topics([statement.text])[0], note, {"standalone": True})
                self.keep(Fact(replace(fact, pinned=note.pinned, expires_at=note.expires_at), closed.position))

    def changes(self) -> list[Fact]:
        return [entry for entry in self._entries.values() if not entry.stored or entry.record != entry.stored.record]

    def is_stale(self, ledger: Ledger, read: Sequence[Version]) -> bool:
        """Whether facts or their sources have changed since they were read."""
        seen = {version.seq for version in (*read, *(entry.stored for entry in self._entries.values())) if version}
        return (
            queries.has_learned_since(ledger.transaction, ledger.space, self._state.head)
            or queries.still_latest(ledger.transaction, ledger.space, list(seen)) != seen
        )

    def save(self, ledger: Ledger) -> list[Record]:
        """Returns the facts that are new, or were read for the first time."""
        changes = self.changes()
        new = [entry.record for entry in changes if not entry.stored]
        there = queries.latest(ledger.transaction, ledger.space, [record.id for record in new])
        # What `_rescue` takes from a note is made without a look at the marks that withdrawn facts leave.
        rescued = [record.id for record in new if record.details.get("standalone")]
        wrong = queries.logged(ledger.transaction, ledger.space, rescued, Cause.WITHDRAW.value) if rescued else ()
        ledger.add([record for record in new if record.id not in there and record.id not in wrong], operation="learn")
        for entry in changes:
            if entry.stored and entry.operation == ANNOTATE:
                ledger.annotate(entry.stored, entry.record)
            elif entry.stored:
                ledger.replace(entry.stored, entry.record, operation=entry.operation)
        return [entry.record for entry in changes if not entry.stored or "topic" not in entry.stored.record.details]
