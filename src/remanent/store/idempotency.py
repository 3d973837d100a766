"""Idempotency keys and nonces, so that a request that is sent twice takes effect once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from remanent import clock
from remanent.errors import Conflict
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger

_KEPT = clock.DAY


class Repeated(Exception):
    """The write was done before, as the log entries (after, upto]."""

    def __init__(self, after: int, upto: int) -> None:
        self.after, self.upto = after, upto


@dataclass(slots=True)
class Attempt:
    key: str
    request: bytes
    """A digest that is keyed by the caller's key, which isn't stored: it confirms no guess at the text."""
    is_noted: bool = False

    @contextmanager
    def once(self, ledger: Ledger) -> Iterator[None]:
        """It is noted in the write's own transaction, so no crash can part the two."""
        transaction, after = ledger.transaction, ledger.head
        sql = "SELECT request, after, upto FROM attempts WHERE space = ? AND key = ?"
        for request, *stretch in () if self.is_noted else transaction.run(sql, ledger.space, self.key):
            if request != self.request:
                raise Conflict("This idempotency key was used for another request. Give each its own.")
            raise Repeated(*stretch)
        yield
        if not self.is_noted and ledger.head > after:
            self.is_noted = claim(transaction, ledger.space, self.key, self.request, after, ledger.head)


def claim(transaction: Transaction, space: str, key: str, request: bytes = b"", after: int = 0, upto: int = 0) -> bool:
    """False if the key has been claimed already."""
    now = clock.now()
    if key.startswith("0"):  # one time in sixteen
        transaction.run("DELETE FROM attempts WHERE space = ? AND at < ?", space, now - _KEPT)
    sql = "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1"
    return bool(transaction.run(sql, space, key, request, now, after, upto))
