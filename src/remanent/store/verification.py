"""Check that a space's log is whole and signed, and that its records are exactly those that the log vouches for."""

from collections.abc import Iterator

from remanent.errors import StoreError
from remanent.records import Verification
from remanent.store import codec, spaces
from remanent.store.database import Transaction
from remanent.store.ledger import lookup_columns
from remanent.trust.chain import Entry, first_link, key_id, record_digest
from remanent.trust.keys import is_signed

_ENTRY_TYPES = (int, bytes, str, str, int, bytes, str, int, bytes)


def verify(transaction: Transaction, space: str, own_key: bytes | None) -> Verification:
    state = spaces.state(transaction, space)
    expected: dict[str, list[tuple[int, bytes]]] = {}
    problems = [*_check_log(transaction, space, state, expected), *_check_records(transaction, space, expected)]
    if state.head and own_key != state.owner:
        problems.append(f"The log is signed by the key {key_id(state.owner)}, which is not this store's key.")
    return Verification(ok=not problems, entries=state.head, head=state.link.hex(), problems=problems)


def _check_log(
    transaction: Transaction, space: str, state: spaces.SpaceState, expected: dict[str, list[tuple[int, bytes]]]
) -> Iterator[str]:
    """Also fills `expected` with the versions that each record should have."""
    link = first_link(space, state.owner)
    last = None
    for _, *row in transaction.stream("SELECT * FROM log WHERE space = ? ORDER BY seq", space):
        entry = Entry._make(row)
        if tuple(map(type, entry)) != _ENTRY_TYPES:
            yield f"Log entry {entry.seq} is damaged."
            continue
        due = last.seq + 1 if last else 1
        if entry.seq != due:
            yield f"Log entries {due} to {entry.seq - 1} are missing."
        elif entry.previous != link:
            yield f"Log entry {entry.seq} (record {entry.record_id}), or the one before it, was changed."
        if entry.digest:
            expected.setdefault(entry.record_id, []).append((entry.seq, entry.digest))
        elif entry.operation == "clear":
            expected.clear()
        else:
            expected.pop(entry.record_id, None)
        last, link = entry, entry.link()
    if (last or state.head) and (last.seq if last else 0, link) != (state.head, state.link):
        yield f"The log should end with entry {state.head}; its last entries were changed or removed."
    if last and not is_signed(state.owner, last.signature, last.statement()):
        yield f"Log entry {last.seq} (record {last.record_id}) is not signed by the owner."


def _check_records(transaction: Transaction, space: str, expected: dict[str, list[tuple[int, bytes]]]) -> Iterator[str]:
    versions = {
        seq: (id, digest, (history[0][0], int(seq == history[-1][0])))
        for id, history in expected.items()
        for seq, digest in history
    }
    for _, seq, *columns, salt, body in transaction.stream("SELECT * FROM records WHERE space = ?", space):
        if seq not in versions:
            yield f"Record {columns[2]} is not in the log: it was inserted, or brought back after erasure."
            continue
        id, digest, place = versions.pop(seq)
        try:
            intact = record_digest(salt, body) == digest and columns == [*place, *lookup_columns(codec.decode(body))]
        except (TypeError, StoreError):
            intact = False
        if not intact:
            yield f"Record {id} was changed after log entry {seq} wrote it."
    for seq, (id, _, _) in versions.items():
        yield f"Record {id}, written by log entry {seq}, was removed."
