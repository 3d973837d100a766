"""One round of learning: facts are placed in memory, with no transaction open, and then saved together."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from remanent.claims import tags
from remanent.claims.claim import Claim
from remanent.hashing import keyed_id
from remanent.index import facets
from remanent.learn import timeline
from remanent.learn.extraction import Finding, approval_of, as_fact, dated, findings
from remanent.learn.judge import Judge
from remanent.learn.timeline import Entry
from remanent.records import Record
from remanent.scope import Scope
from remanent.store import queries, spaces
from remanent.store.ledger import Ledger
from remanent.store.queries import Version
from remanent.store.vectors import PASSAGE_BITS
from remanent.upkeep.testimony import BY_MODEL, REPEAT, TOLD, Telling

_PER_KEY, _PER_CLAIM = 12, 32


def _keys_for(claims: Iterable[Claim]) -> set[str]:
    return {key for claim in claims for key in tags.bearing_keys(claim, looking=True)}


def _telling(entry: Entry, start: datetime) -> list[str]:
    return list(Telling(entry.record.text, start.isoformat(), entry.first_known.isoformat()))


def fact_identity(source: Record, finding: Finding) -> str:
    return f"fact\0{source.id}\0{finding.text}"


class Lesson:
    def __init__(self, scope: Scope, judge: Judge, state: spaces.SpaceState, *, by_model: bool = False) -> None:
        self._scope, self._judge, self._state, self._by_model = scope, judge, state, by_model
        self._entries: dict[str, Entry] = {}
        self._stored_by_key: dict[str, list[Entry]] = {}
        self._new_by_key: dict[str, list[Entry]] = {}

    def fact_id(self, source: Record, finding: Finding) -> str:
        return keyed_id(fact_identity(source, finding), self._state.salt)

    def look_up(self, claims: Iterable[Claim], ids: Sequence[str] = ()) -> None:
        """Fetch the stored facts that these claims could bear on: for each key the newest, those that hold first."""
        keys = list(_keys_for(claims) - self._stored_by_key.keys())
        with self._scope.engine.indexes.get().current(self._scope.space) as (index, transaction, _):
            found = index.postings.find(np.array([facets.tag_facet(key) for key in keys], np.int64))
            live = index.alive[found.passages]
            wanted, rows = found.wanted[live], index.rows[["key", "valid_until", "at"]][found.passages[live]]
            order = np.lexsort((-rows["at"], -rows["valid_until"], wanted))
            order = order[np.arange(len(order)) - wanted[order].searchsorted(wanted[order]) < _PER_KEY]
            seqs = (rows["key"][order] >> PASSAGE_BITS).tolist()
            stored = queries.at_seqs(transaction, index.space, list(set(seqs)))
            named = queries.latest(transaction, index.space, ids)
        self._stored_by_key |= {key: [] for key in keys}
        for number, seq in zip(wanted[order].tolist(), seqs, strict=True):
            if seq in stored:
                self._stored_by_key[keys[number]].append(self.entry(stored[seq]))
        for version in named.values():
            self.entry(version)

    def entry(self, version: Version) -> Entry:
        record = version.record
        if record.id not in self._entries:
            entry = self._entries[record.id] = Entry(record, tags.claims_of(record), version.position, version)
            self._read(entry)
        return self._entries[record.id]

    def related(self, claims: Sequence[Claim]) -> list[Entry]:
        """Those that share the rarest keys first."""
        keys = sorted(_keys_for(claims))
        lists = [
            [*self._new_by_key.get(key, [])[: -_PER_KEY - 1 : -1], *self._stored_by_key.get(key, [])] for key in keys
        ]
        rarest_first = dict.fromkeys(entry for entries in sorted(lists, key=len) for entry in entries)
        return list(rarest_first)[: _PER_CLAIM * len(claims)]

    def learn(self, source: Version, finding: Finding) -> Entry:
        """Returns the fact that now says it: a new one, or the one that it repeats."""
        id = self.fact_id(source.record, finding)
        if known := self._entries.get(id):
            spans = known.record.details.get("spans", {}) | {source.record.id: list(finding.span)}
            known.amend("repeat", {"spans": spans} | approval_of(source.record))
            return known
        claim = self._judge.resolved(finding.claim)
        entry = Entry(as_fact(id, replace(finding, claim=claim), source.record), [claim], source.position)
        kept = self._place(entry) or entry
        if kept is entry:
            self._keep(entry)
        if self._by_model and kept.record.form == "fact":
            kept.amend("repeat", {BY_MODEL: True})
        return kept

    def reconsider(self, version: Version) -> None:
        """Place a note, or a fact that was corrected or reopened."""
        entry = self.entry(version)
        if (claims := entry.claims) and not entry.record.details.get("repeats"):
            self._place(entry)
            if entry.claims != claims:  # it took over an attribute, by which the index doesn't know it yet
                self._keep(entry)

    def _read(self, entry: Entry) -> None:
        """Settle what the words of a note or a correction alone leave open: the kind of its value, and its dates."""
        if (resolved := list(map(self._judge.resolved, entry.claims))) != entry.claims:
            entry.claims = resolved
            if any(claim.attribute for claim in resolved):
                entry.amend("read", {"claims": [claim.to_json() for claim in resolved]})
        record = entry.record
        stands_as_written = (record.form == "note" and not record.sources) or "corrected" in record.details
        if stands_as_written and len(entry.claims) == 1 and record.valid_until is None:
            entry.record = dated(record, record.text, entry.claims[0])

    def _keep(self, entry: Entry) -> None:
        self._entries[entry.record.id] = entry
        for key in tags.bearing_keys(entry.claims[0]):
            self._new_by_key.setdefault(key, []).append(entry)

    def _place(self, entry: Entry) -> Entry | None:
        related = self.related(entry.claims)
        starts = {each: each.start for each in related}  # a repeat may move one back
        repeated = timeline.place(entry, related, self._judge)
        if repeated:
            self._note_repeat(repeated, starts[repeated], entry)
        for each in (entry, *related):
            self._rescue(each)
        return repeated

    def _note_repeat(self, kept: Entry, start: datetime, repeat: Entry) -> None:
        """Keep what it takes to forget either the fact or any one of its sources."""
        fact, again = kept.record, repeat.record
        source = again.sources[0] if again.form == "fact" else again.id
        spans = again.details.get("spans", {}) if again.form == "fact" else {}
        if source not in fact.sources and spans:
            id, sources = keyed_id(f"{REPEAT}\0{again.id}", self._state.salt), (source, fact.id)
            tie = Record(
                id=id, text="", kind="episodic", at=again.at, origin=again.origin, form=REPEAT, sources=sources,
                details={"span": spans[source]},
            )  # fmt: skip
            self._entries[id] = Entry(tie, [], repeat.position)
        elif fact.form == "fact" and source in fact.sources[1:]:
            told = {fact.sources[0]: _telling(kept, start)} | fact.details.get(TOLD, {})
            told[source] = _telling(repeat, repeat.start)
            kept.amend("repeat", {TOLD: told, "spans": fact.details.get("spans", {}) | spans})

    def _rescue(self, closed: Entry) -> None:
        """A note may say several things. When one is superseded, the others go on as facts of their own."""
        superseded, closed.superseded = closed.superseded, frozenset()
        if not superseded or closed.record.form != "note" or len(closed.claims) < 2:
            return
        for number, finding in enumerate(findings(closed.record)):
            id = self.fact_id(closed.record, finding)
            if number not in superseded and id not in self._entries:
                fact = as_fact(id, finding, closed.record)
                fact = replace(
                    fact,
                    details=fact.details | {"standalone": True},
                    pinned=closed.record.pinned,
                    expires_at=closed.record.expires_at,
                )
                self._keep(Entry(fact, [finding.claim], closed.position))

    def changes(self) -> list[Entry]:
        return [entry for entry in self._entries.values() if not entry.stored or entry.record != entry.stored.record]

    def save(self, ledger: Ledger, read: Sequence[Version]) -> bool:
        """False if facts or their sources changed meanwhile: the lesson must then be learned again."""
        transaction, space = ledger.transaction, ledger.space
        seen = {version.seq for version in (*read, *(entry.stored for entry in self._entries.values())) if version}
        if (
            queries.has_learned_since(transaction, space, self._state.head)
            or queries.still_latest(transaction, space, list(seen)) != seen
        ):
            return False
        changes = self.changes()
        new = [entry.record for entry in changes if not entry.stored]
        there = queries.latest(transaction, space, [record.id for record in new])
        ledger.add([record for record in new if record.id not in there], operation="learn")
        for entry in changes:
            if entry.stored:
                ledger.replace(entry.stored, entry.record, operation=entry.operation)
        return True
