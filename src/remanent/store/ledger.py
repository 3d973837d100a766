"""The one way to change a space's records: each change joins its log, and its jobs, in the same transaction."""

import os
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING

from remanent import clock
from remanent.hashing import hash64
from remanent.records import Record
from remanent.store import codec, jobs, queries, spaces, vectors
from remanent.store.database import Row, Transaction, run_for_each
from remanent.store.jobs import EMBED, EXPIRE, SCRUB, SEAL
from remanent.store.queries import Version
from remanent.trust.chain import Entry, key_id, record_digest

if TYPE_CHECKING:
    from remanent.trust.keys import SigningKey

_ID_BYTES = 10
_SEAL_EVERY = 128
# A scrub rewrites the whole file, so erasures wait for company. `flush` and `close` don't wait.
_SCRUB_DELAY = {"forget": 30 * clock.SECOND, "clear": 30 * clock.SECOND}
_ROUTINE_SCRUB_DELAY = 3600 * clock.SECOND


def new_id() -> str:
    return os.urandom(_ID_BYTES).hex()


def lookup_columns(record: Record) -> Row:
    """The parts of a record that its row repeats, so that SQL can select on them."""
    thread = None if record.thread is None else hash64(record.thread)
    return record.id, record.kind, record.form, thread, record.expires_at and clock.micros(record.expires_at)


class Ledger:
    def __init__(self, transaction: Transaction, space: str, state: spaces.SpaceState, key: "SigningKey") -> None:
        self.transaction = transaction
        self.space = space
        self._state = state
        self._key = key
        self._author = key_id(key.public)
        self._at = clock.now()
        self._entries: list[Entry] = []
        self._wrote = False

    @property
    def head(self) -> int:
        return self._state.head + len(self._entries)

    @property
    def has_erased(self) -> bool:
        return any(not entry.digest for entry in self._entries)

    def id_for(self, identity: str) -> str:
        """The same record id for the same identity, in this space only."""
        return blake2b(identity.encode(), digest_size=_ID_BYTES, key=self._state.salt).hexdigest()

    def add(self, records: Sequence[Record], *then: jobs.Need, payloads: Mapping[str, bytes] | None = None) -> None:
        """Store new records, and queue the tasks that should `then` be run on them. Payloads go by record id."""
        first, payload = self.head + 1, (payloads or {}).get
        self._put(
            [(record, self._row(record, payload(record.id, b""), "add", None)) for record in records], first, then
        )

    def replace(
        self, old: Version, record: Record, *then: jobs.Need, operation: str = "update", payload: bytes = b""
    ) -> Version:
        """Store a record's next version. The old one stays in its history, and is no longer searched."""
        self.transaction.run("UPDATE records SET latest = 0 WHERE space = ? AND seq = ?", self.space, old.seq)
        vectors.delete_version(self.transaction, self.space, old.seq)
        row = self._row(record, payload, operation, old)
        self._put([(record, row)], self.head, then)
        return Version(self.head, old.position, record, payload)

    def erase(self, ids: Sequence[str], *, operation: str = "forget") -> list[str]:
        """Delete every version of these records, and return the ids of those that existed."""
        sql = "DELETE FROM records WHERE space = ? AND id IN ({}) RETURNING seq, id, latest"
        erased = sorted((seq, id) for seq, id, last in run_for_each(self.transaction, sql, self.space, ids) if last)
        run_for_each(self.transaction, "DELETE FROM citations WHERE space = ? AND record_id IN ({})", self.space, ids)
        for seq, id in erased:
            vectors.delete_version(self.transaction, self.space, seq)
            self._log(operation, id, replaces=seq)
        return [id for _, id in erased]

    def clear(self) -> int:
        """Delete all of the space's records, and return how many there were."""
        erased = queries.count(self.transaction, self.space)
        for table in ("records", "citations", "jobs", "vectors", "terms", "segments"):
            self.transaction.run(f"DELETE FROM {table} WHERE space = ?", self.space)
        spaces.start_epoch(self.transaction, self.space)
        self._log("clear", "")
        return erased

    def sign_off(self) -> None:
        """Sign and store the entries, and queue the upkeep that they call for."""
        if not self._entries:
            return
        last = self._entries[-1]
        last = self._entries[-1] = last._replace(signature=self._key.sign(last.statement()))
        run, space, first = self.transaction, self.space, self._state.head + 1
        run.run_many("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [(space, *e) for e in self._entries])
        erasures = [entry for entry in self._entries if not entry.digest]
        erased = erasures[-1].seq if erasures else self._state.erased
        run.run(
            "UPDATE spaces SET head = ?, link = ?, erased = ? WHERE space = ?", last.seq, last.link(), erased, space
        )
        if last.seq // _SEAL_EVERY > self._state.head // _SEAL_EVERY:
            # Ahead of the vectors, which take far longer: until then, each new process must read these records.
            jobs.enqueue(run, space, SEAL, 0, 0, due=0)
        if self._wrote:
            jobs.enqueue(run, space, jobs.Need(EMBED, self._state.embedder), first, last.seq)
        if erasures:
            delay = min(_SCRUB_DELAY.get(entry.operation, _ROUTINE_SCRUB_DELAY) for entry in erasures)
            jobs.enqueue(run, space, SCRUB, 0, 0, due=self._at + delay)

    def _row(self, record: Record, payload: bytes, operation: str, old: Version | None) -> Row:
        salt, body = os.urandom(16), codec.encode(record, payload)
        self._log(operation, record.id, replaces=old.seq if old else 0, digest=record_digest(salt, body))
        return self.space, self.head, old.position if old else self.head, *lookup_columns(record), salt, body

    def _put(self, versions: Sequence[tuple[Record, Row]], first: int, then: Sequence[jobs.Need]) -> None:
        if not versions:
            return
        run = self.transaction
        run.run_many("INSERT INTO records VALUES (?, ?, ?, 1, ?, ?, ?, ?, ?, ?, ?)", [row for _, row in versions])
        if citations := [(self.space, source, record.id) for record, _ in versions for source in record.sources]:
            run.run_many("INSERT INTO citations VALUES (?, ?, ?) ON CONFLICT DO NOTHING", citations)
        for seq, (record, _) in enumerate(versions, first):
            if record.expires_at:
                jobs.enqueue(run, self.space, EXPIRE, seq, seq, due=clock.micros(record.expires_at))
        for need in then:
            jobs.enqueue(run, self.space, need, first, self.head)
        self._wrote = self._wrote or any(record.text for record, _ in versions)

    def _log(self, operation: str, record_id: str, *, replaces: int = 0, digest: bytes = b"") -> None:
        previous = self._entries[-1].link() if self._entries else self._state.link
        entry = Entry(self.head + 1, previous, operation, record_id, replaces, digest, self._author, self._at)
        self._entries.append(entry)
