"""The one way to read a stored record: it is decrypted, and served only if it matches its hash in the log."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from remanent.errors import RemanentWarning, Tampered
from remanent.records import Record
from remanent.store import codec, spaces
from remanent.store.database import Row, Transaction
from remanent.trust.chain import record_digest

HEADER = (
    "r.position || ' ' || r.id || ' ' || r.kind || ' ' || r.form || ' ' || COALESCE(r.thread, 0) || ' ' || "
    "COALESCE(r.expires_at, 0)"
)
"""The columns that SQL selects on are hashed along with the body. `header` must agree with this."""
SELECT = (
    f"SELECT r.seq, r.position, r.id, l.author, l.digest, r.salt, {HEADER}, r.body "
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
    return f"{position} {id} {kind} {form} {thread or 0} {expires_at or 0}"


def checked(
    transaction: Transaction, space: str, rows: Iterable[Row], *, strict: bool = False
) -> Iterator[tuple[int, int, dict[str, Any], bytes]]:
    """Each sound row's `seq`, position, fields and body. Others raise if `strict`, and else only warn."""
    unseal = spaces.vault_of(transaction, space).open
    for seq, position, id, author, digest, salt, columns, sealed in rows:
        if digest is None:
            author, digest = transaction.unlogged.get(seq, ("", b""))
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
        problem = f"Record {id} doesn't match the log, so it is withheld. Restore the store, or forget the record."
        if strict:
            raise Tampered(problem)
        warnings.warn(problem, RemanentWarning, stacklevel=2)


def versions(transaction: Transaction, space: str, rows: Iterable[Row], *, strict: bool = False) -> Iterator[Version]:
    for seq, position, fields, body in checked(transaction, space, rows, strict=strict):
        yield Version(seq, position, Record(**fields), codec.payload(body))
