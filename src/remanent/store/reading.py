"""The one way to read a stored record: it is decrypted, and served only if it matches its hash in the log."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from remanent.errors import RemanentWarning, Tampered
from remanent.records import Record
from remanent.security.chain import record_digest
from remanent.store import codec, spaces
from remanent.store.database import Row, Transaction

SELECT = (
    "SELECT r.seq, r.position, r.id, r.kind, r.form, r.thread, r.expires_at, l.author, l.digest, r.salt, r.body "
    "FROM records r LEFT JOIN log l ON l.space = r.space AND l.seq = r.seq WHERE r.space = ?"
)


class Version(NamedTuple):
    """A record as one log entry wrote it."""

    seq: int
    position: int
    """The `seq` of its first version: its place among the records, which an update doesn't change."""
    record: Record
    payload: bytes = b""


def header(position: int, id: str, kind: str, form: str, thread: int | None, expires_at: int | None) -> str:
    """The columns that SQL selects on, as they are hashed. SQL's own `||` would hide a change of type."""
    return f"{position} {id} {kind} {form} {thread or 0} {expires_at or 0}"


def checked(
    transaction: Transaction, space: str, rows: Iterable[Row], *, strict: bool = False
) -> Iterator[tuple[int, int, dict[str, Any], bytes]]:
    """Each sound row's `seq`, position, fields and body. Others raise if `strict`, and else only warn."""
    unseal = spaces.vault_of(transaction, space).open
    for seq, position, id, kind, form, thread, expires_at, author, digest, salt, sealed in rows:
        if digest is None:
            author, digest = transaction.unlogged.get(seq, ("", b""))
        columns = header(position, id, kind, form, thread, expires_at)
        try:
            is_sound = record_digest(salt, columns, body := unseal(sealed)) == digest
        except (TypeError, AttributeError):
            is_sound = False
        if is_sound:
            fields = codec.fields(body)
            fields["author"] = author
            yield seq, position, fields, body
            continue
        spaces.state(transaction, space)  # raises if the store was encrypted since it was opened
        problem = (
            f"Record {_name(transaction, space, seq, id)} doesn't match the log, so it is withheld. "
            "Restore the store, or forget the record."
        )
        if strict:
            raise Tampered(problem)
        warnings.warn(problem, RemanentWarning, stacklevel=2)


def _name(transaction: Transaction, space: str, seq: int, id: str) -> str:
    """A damaged row's id. Where the log gives another, either may be the true one."""
    logged = transaction.run("SELECT record_id FROM log WHERE space = ? AND seq = ?", space, seq)
    return f"{logged[0][0]} (stored as {id!r})" if logged and logged[0][0] != id else id


def versions(transaction: Transaction, space: str, rows: Iterable[Row], *, strict: bool = False) -> Iterator[Version]:
    for seq, position, fields, body in checked(transaction, space, rows, strict=strict):
        yield Version(seq, position, Record(**fields), codec.payload(body))
