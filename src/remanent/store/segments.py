"""Stored pieces of the index. Each covers the stretch (after, upto] of one stream: the log, or the vectors."""

from typing import NamedTuple

from remanent.store.database import Transaction
from remanent.store.spaces import vault_of


class Segment(NamedTuple):
    after: int
    upto: int
    items: int
    """How many rows it was made from. When fewer are left, it holds something that was erased or replaced."""
    size: int


def listed(transaction: Transaction, space: str, stream: str, past: int = 0) -> list[Segment]:
    sql = "SELECT after, upto, items, length(content) FROM segments WHERE space = ? AND stream = ? AND after >= ?"
    return sorted(map(Segment._make, transaction.run(sql, space, stream, past)))


def content(transaction: Transaction, space: str, stream: str, after: int) -> bytes:
    sql = "SELECT content FROM segments WHERE space = ? AND stream = ? AND after = ?"
    return vault_of(transaction, space).open(transaction.run(sql, space, stream, after)[0][0])


def put(transaction: Transaction, space: str, stream: str, after: int, upto: int, items: int, content: bytes) -> None:
    """Store a segment in place of those that it overlaps."""
    delete(transaction, space, stream, after, upto)
    sealed = vault_of(transaction, space).seal(content)
    transaction.run("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)", space, stream, after, upto, items, sealed)


def delete(transaction: Transaction, space: str, stream: str, after: int, upto: int) -> None:
    sql = "DELETE FROM segments WHERE space = ? AND stream = ? AND upto > ? AND after < ?"
    transaction.run(sql, space, stream, after, upto)
