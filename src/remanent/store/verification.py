"""Check that a space's log is whole and signed, and that its records are exactly those that the log vouches for."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Protocol, runtime_checkable

from remanent.records import Verification
from remanent.security.chain import STATEMENT, Checkpoint, LogEntry, first_link, key_id, record_digest
from remanent.security.keys import is_signed
from remanent.store import codec, spaces
from remanent.store.database import Transaction
from remanent.store.reading import header


@runtime_checkable
class _InFile(Protocol):
    """A transaction on a file of our own, where a cache or an index can hide damage from a query."""

    def reread_file(self) -> None: ...

    def misindexed(self, space: str) -> list[int]: ...


def verify(
    transaction: Transaction, space: str, owners: Sequence[bytes], kept: Checkpoint | None = None
) -> Verification:
    """One of `owners` must have signed it, or have handed it on.

    `kept` is a head or receipt from earlier.
    """
    if isinstance(transaction, _InFile):
        transaction.reread_file()
    state = spaces.state(transaction, space)
    audit = _Audit(transaction, space, state)
    problems = [*audit.check_log(kept), *audit.check_records()]
    if state.head and set(owners).isdisjoint(audit.owners):
        problems.append(f"The log is signed by the key {key_id(state.owner)}, which is not the owner's.")
    if kept and kept.seq > audit.last:
        problems.append(f"The log ends at entry {audit.last}, but once reached {kept.seq}: the store was rolled back.")
    head = str(Checkpoint(state.head, state.link)) if state.head else ""
    return Verification(ok=not problems, entries=state.head, head=head, owner=state.owner.hex(), problems=problems)


class _Audit:
    def __init__(self, transaction: Transaction, space: str, state: spaces.SpaceState) -> None:
        self._transaction, self._space, self._state = transaction, space, state
        self.owners = [state.founder]
        self.last = 0
        self._digests: dict[int, bytes] = {}
        """Of the versions that should exist."""
        self._earlier: dict[int, int] = {}
        """For each version that replaced another, that other."""

    def check_log(self, kept: Checkpoint | None) -> Iterator[str]:
        link, kept_seq, row = first_link(self._space, self._state.founder), kept.seq if kept else 0, None
        digests, last = self._digests, 0
        sql = f"SELECT {', '.join(LogEntry._fields)} FROM log WHERE space = ? ORDER BY seq"
        for row in self._transaction.stream(sql, self._space):
            seq, previous, operation, id, replaces, digest, author, at, signature = row
            if seq != last + 1:
                yield f"Log entries are missing or out of place after entry {last}."
            elif previous != link:
                yield f"Log entry {seq} (record {id}), or the one before it (record {self._id_at(last)}), was changed."
            try:
                statement = STATEMENT % (
                    seq,
                    previous,
                    operation.encode(),
                    id.encode(),
                    replaces,
                    digest,
                    author.encode(),
                    at,
                )
                link = sha256(statement + signature).digest()
                last = seq + 0  # raises if it is no number
            except (TypeError, AttributeError):
                yield f"Log entry {seq} (record {id}) is damaged."
                continue
            if digest:
                digests[seq] = digest
            if replaces or not digest:
                yield from self._follow(LogEntry._make(row))
            if seq == kept_seq and kept and link != kept.link:
                yield f"Log entry {seq} is not the one that was kept: the log was rewritten."
        self.last = last
        yield from self._check_end(LogEntry._make(row) if row else None, link)

    def _follow(self, entry: LogEntry) -> Iterator[str]:
        if entry.digest:
            self._earlier[entry.seq] = entry.replaces
        elif entry.operation == "clear":
            self._digests.clear()
        elif entry.operation == "rotate":
            if not is_signed(self.owners[-1], entry.signature, entry.statement()):
                yield f"Log entry {entry.seq} changes the owner's key, but the owner didn't sign it."
            self.owners.append(entry.new_owner())
        else:
            seq: int | None = entry.replaces
            while seq and self._digests.pop(seq, None):
                seq = self._earlier.pop(seq, None)

    def _check_end(self, last: LogEntry | None, link: bytes) -> Iterator[str]:
        state = self._state
        if (last or state.head) and (self.last, link) != (state.head, state.link):
            yield f"The log should end with entry {state.head}; its last entries were changed or removed."
        elif last and last.operation != "rotate" and not is_signed(self.owners[-1], last.signature, last.statement()):
            yield f"Log entry {last.seq} (record {last.record_id}) is not signed by the owner."
        if self.owners[-1] != state.owner:
            yield "The space names an owner to whom its log never passed it."

    def check_records(self) -> Iterator[str]:
        digests, unseal = self._digests, self._state.vault.open
        replaced = set(self._earlier.values())
        misindexed = self._transaction.misindexed(self._space) if isinstance(self._transaction, _InFile) else []
        sql = (
            "SELECT seq, latest, salt, body, position, id, kind, form, thread, expires_at "
            "FROM records WHERE space = ? ORDER BY seq"
        )
        for seq, latest, salt, sealed, *columns in self._transaction.stream(sql, self._space):
            digest, (_, id, _, _, thread, expires_at) = digests.pop(seq, None), columns
            try:
                if (
                    record_digest(salt, header(*columns), body := unseal(sealed)) == digest
                    and latest == (seq not in replaced)
                    and seq not in misindexed
                    # The digest doesn't tell null from other empty values.
                    and (thread is None or thread)
                    and (expires_at is None or expires_at or "expires_at" in codec.fields(body))
                ):
                    continue
            except (TypeError, AttributeError):
                pass
            if digest:
                yield f"Record {self._id_at(seq)} was changed or moved after log entry {seq} wrote it."
            else:
                yield f"Record {id} is not in the log: it was inserted, moved, or brought back after erasure."
        for seq in digests:
            yield f"Record {self._id_at(seq)}, written by log entry {seq}, was removed."

    def _id_at(self, seq: int) -> str:
        rows = self._transaction.run("SELECT record_id FROM log WHERE space = ? AND seq = ?", self._space, seq)
        return str(rows[0][0]) if rows else "unknown"
