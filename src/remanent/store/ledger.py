"""The one way to change a space's records: each change joins its log, and its jobs, in the same transaction."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from remanent import clock
from remanent.forms import STATE_FORMS, links_of
from remanent.hashing import keyed_hash64, keyed_id
from remanent.records import Record
from remanent.security.chain import Checkpoint, LogEntry, key_id, record_digest
from remanent.store import codec, cuts, jobs, kv, llm_usage, skip_index, spaces, vectors
from remanent.store.database import Row, Transaction
from remanent.store.jobs import EMBED, EXPIRE, SCRUB, SEAL
from remanent.store.reading import Version, header

if TYPE_CHECKING:
    from remanent.security.keys import SigningKey

_ID_BYTES = 10
_SEAL_EVERY = 128
# A scrub rewrites the whole file, so erasures wait for company. `flush` and `close` don't wait.
_SCRUB_DELAY, _ROUTINE_SCRUB_DELAY = 30 * clock.SECOND, 3600 * clock.SECOND
ANNOTATE = "read"
RELEARN = "relearn"
"""Erases a fact whose words stay in its source, so it calls for no scrub."""
_ASKED_FOR = ("forget", "redact", "clear")
_EVICTION_DELAY = 5 * clock.SECOND


def new_id() -> str:
    return os.urandom(_ID_BYTES).hex()


class Ledger:
    def __init__(
        self, transaction: Transaction, space: str, state: spaces.SpaceState, key: "SigningKey", delegate: str | None
    ) -> None:
        self.transaction = transaction
        self.space = space
        self.author = key_id(key.public) if delegate is None else f"{key_id(key.public)}/{delegate}"
        self.at = clock.now()
        self._state = state
        self._key = key
        self._records = state.records
        self._entries: list[LogEntry] = []
        self._written: list[Record] = []

    @property
    def head(self) -> int:
        return self._state.head + len(self._entries)

    @property
    def has_forgotten(self) -> bool:
        return any(entry.operation in _ASKED_FOR for entry in self._entries)

    def id_for(self, identity: str) -> str:
        """The same record id for the same identity, in this space only."""
        return keyed_id(identity, self._state.salt)

    def add(
        self,
        records: Sequence[Record],
        *then: jobs.Need,
        payloads: Mapping[str, bytes] | None = None,
        operation: str = "add",
    ) -> None:
        """Store new records, and queue the tasks that should `then` be run on them. Payloads go by record id."""
        first, payload = self.head + 1, (payloads or {}).get
        self._records += len(records)
        self._put(
            [(record, self._row(record, payload(record.id, b""), operation, None)) for record in records], first, then
        )

    def replace(
        self, old: Version, record: Record, *then: jobs.Need, operation: str = "update", payload: bytes = b""
    ) -> Version:
        """Store a record's next version. The old one stays in its history, and is no longer searched."""
        self.transaction.run("UPDATE records SET latest = 0 WHERE space = ? AND seq = ?", self.space, old.seq)
        cuts.carry_over(self.transaction, self.space, old, self.head + 1, record)
        vectors.delete_version(self.transaction, self.space, old.seq)
        row = self._row(record, payload, operation, old)
        self._put([(record, row)], self.head, then)
        return Version(self.head, old.position, record, payload)

    def annotate(self, old: Version, record: Record) -> None:
        """Store what a model made of a record as its next version, still in the name of whoever wrote it."""
        ours, (key, *_), (_, *delegate) = self.author, self.author.split("/"), old.record.author.split("/", 1)
        self.author = "/".join([key, *delegate])
        self.replace(old, record, operation=ANNOTATE, payload=old.payload)
        self.author = ours

    def erase(self, ids: Sequence[str], *, operation: str = "forget") -> list[str]:
        """Delete every version of these records, and return the ids of those that existed."""
        erased = self._erase_versions(ids, operation)
        kv.delete(self.transaction, self.space, [f"{cuts.MARK} {id}" for _, id in erased])
        for seq, _ in erased:
            vectors.delete_version(self.transaction, self.space, seq)
        return [id for _, id in erased]

    def _erase_versions(self, ids: Sequence[str], operation: str) -> list[tuple[int, str]]:
        """Returns each record's latest `seq` and its id. The caller deletes their vectors."""
        sql = f"DELETE FROM records WHERE space = ? AND id IN ({{}}) RETURNING seq, id, latest, {skip_index.POSITION}"
        rows = self.transaction.run_for_each(sql, self.space, ids)
        erased = sorted((seq, id) for seq, id, last, _ in rows if last)
        skip_index.drop(self.transaction, self.space, [at or seq for seq, *_, at in rows if at is not None])
        self.transaction.run_for_each("DELETE FROM uses WHERE space = ? AND id IN ({})", self.space, ids)
        self.transaction.run_for_each("DELETE FROM citations WHERE space = ? AND record_id IN ({})", self.space, ids)
        self._records -= len(erased)
        for seq, id in erased:
            self._log(operation, id, replaces=seq)
        return erased

    def redact(self, old: Version, record: Record, *then: jobs.Need, payload: bytes = b"") -> None:
        """Store a record's next version, and erase all the earlier ones."""
        erased = self._erase_versions([record.id], "redact")
        cuts.carry_over(self.transaction, self.space, old, self.head + 1, record)
        for seq, _ in erased:
            vectors.delete_version(self.transaction, self.space, seq)
        self._records += 1
        row = self._row(record, payload, "redacted", old._replace(seq=0))
        self._put([(record, row)], self.head, then)

    def clear(self) -> int:
        """Delete all of the space's records, and return how many there were."""
        erased, self._records = self._records, 0
        for table in ("records", "citations", "jobs", "vectors", "terms", "segments", "marks", "uses", "attempts"):
            self.transaction.run(f"DELETE FROM {table} WHERE space = ?", self.space)
        llm_usage.drop_failure(self.transaction, self.space)
        spaces.start_epoch(self.transaction, self.space)
        self.set_evicts(False)
        self.set_salt(os.urandom(16))  # so that the ids in the log no longer tell what was there
        self._log("clear", "")
        return erased

    def set_salt(self, salt: bytes) -> None:
        """Only while the space holds no record."""
        self.transaction.run("UPDATE spaces SET salt = ? WHERE space = ?", self._state.vault.seal(salt), self.space)
        self._state = self._state._replace(salt=salt)

    def set_evicts(self, evicts: bool) -> None:
        self.transaction.run("UPDATE spaces SET evicts = ? WHERE space = ?", int(evicts), self.space)
        self._state = self._state._replace(evicts=evicts)

    def note_erased(self, id: str, operation: str) -> None:
        """Log the erasure of a record that is not stored here."""
        self._log(operation, id)

    def rotate(self, public: bytes) -> None:
        """Hand the space to another key. Nothing may follow in this transaction."""
        self.transaction.run("UPDATE spaces SET owner = ? WHERE space = ?", public, self.space)
        self._log("rotate", public.hex())

    def sign_off(self) -> None:
        """Sign and store the entries, and queue the upkeep that they call for."""
        if not self._entries:
            return
        last = self._entries[-1]
        last = self._entries[-1] = last._replace(signature=self._key.sign(last.statement()))
        run, space, link = self.transaction, self.space, last.link()
        run.run_many("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [(space, *e) for e in self._entries])
        erased = max((entry.seq for entry in self._erasures()), default=self._state.erased)
        sql = "UPDATE spaces SET head = ?, link = ?, erased = ?, records = ? WHERE space = ?"
        run.run(sql, last.seq, link, erased, self._records, space)
        self._queue_upkeep()
        receipt = str(Checkpoint(last.seq, link))
        for record in self._written:  # frozen, but these two can't be known before now
            object.__setattr__(record, "author", self.author)
            object.__setattr__(record, "receipt", receipt)

    def _erasures(self) -> list[LogEntry]:
        return [entry for entry in self._entries if not entry.digest and entry.operation != "rotate"]

    def _queue_upkeep(self) -> None:
        run, space, now = self.transaction, self.space, clock.now()
        if self.head // _SEAL_EVERY > self._state.head // _SEAL_EVERY:
            # Ahead of the vectors, which take far longer: until then, each new process must read these records.
            jobs.enqueue(run, space, SEAL, 0, 0, due=0)
        if any(record.text for record in self._written):
            jobs.enqueue(run, space, jobs.Need(EMBED, self._state.embedder), self._state.head + 1, self.head)
        if self._written and self._state.evicts:
            jobs.enqueue(run, space, jobs.EVICT, 0, 0, due=now + _EVICTION_DELAY)
        if erasures := [entry for entry in self._erasures() if entry.operation != RELEARN]:
            is_asked_for = any(entry.operation in _ASKED_FOR for entry in erasures)
            jobs.enqueue(run, space, SCRUB, 0, 0, due=now + (_SCRUB_DELAY if is_asked_for else _ROUTINE_SCRUB_DELAY))

    def _row(self, record: Record, payload: bytes, operation: str, old: Version | None) -> Row:
        salt, body = os.urandom(16), codec.encode(record, payload)
        position = old.position if old else self.head + 1
        if old and (record.form in STATE_FORMS or old.record.form in STATE_FORMS):
            skip_index.drop(self.transaction, self.space, [position])
        thread = None if record.thread is None else keyed_hash64(record.thread, self._state.salt)
        columns = (
            record.id,
            record.kind,
            record.form,
            thread,
            clock.micros(record.expires_at) if record.expires_at else None,
        )
        digest = record_digest(salt, header(position, *columns), body)
        self._log(operation, record.id, replaces=old.seq if old else 0, digest=digest)
        self.transaction.unlogged[self.head] = self.author, digest
        return self.space, self.head, position, *columns, salt, self._state.vault.seal(body)

    def _put(self, versions: Sequence[tuple[Record, Row]], first: int, then: Sequence[jobs.Need]) -> None:
        if not versions:
            return
        run = self.transaction
        run.run_many("INSERT INTO records VALUES (?, ?, ?, 1, ?, ?, ?, ?, ?, ?, ?)", [row for _, row in versions])
        if citations := [(self.space, link.source, record.id) for record, _ in versions for link in links_of(record)]:
            run.run_many("INSERT INTO citations VALUES (?, ?, ?) ON CONFLICT DO NOTHING", citations)
        for seq, (record, _) in enumerate(versions, first):
            if record.expires_at:
                jobs.enqueue(run, self.space, EXPIRE, seq, seq, due=clock.micros(record.expires_at))
        for need in then:
            jobs.enqueue(run, self.space, need, first, self.head)
        self._written += [record for record, _ in versions]

    def _log(self, operation: str, record_id: str, *, replaces: int = 0, digest: bytes = b"") -> None:
        previous = self._entries[-1].link() if self._entries else self._state.link
        entry = LogEntry(self.head + 1, previous, operation, record_id, replaces, digest, self.author, self.at)
        self._entries.append(entry)
