"""What a database engine provides. All other SQL in this package is in the subset that SQLite and PostgreSQL share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from remanent.trust.vault import Keyring

Row = tuple[Any, ...]
_MAX_LISTED = 512


class Transaction(Protocol):
    keyring: Keyring

    def run(self, sql: str, *values: Any) -> list[Row]: ...

    def run_many(self, sql: str, rows: Iterable[Row]) -> None: ...

    def stream(self, sql: str, *values: Any) -> Iterator[Row]:
        """Rows as they are read, for results too large to hold."""
        ...


class Database(Protocol):
    location: str
    """For people to read: it holds no password."""
    address: str
    keyring: Keyring
    is_local: bool
    folder: Path
    """For the files that live beside the data: the default key and locks."""

    def read(self, *, fresh: bool = False) -> AbstractContextManager[Transaction]:
        """One consistent view. It holds every write that was acknowledged before; `fresh` also rules out a replica."""
        ...

    def write(
        self, space: str | None, *, durable: bool = True, patient: bool = True
    ) -> AbstractContextManager[Transaction]:
        """The only writer of `space` until it ends.

        What can be made again need not be `durable`. A caller that is not `patient` gets `StoreBusy` at once.
        """
        ...

    def scrub(self) -> None:
        """Overwrite what deleted rows left behind, or raise `StoreBusy`."""
        ...

    def close(self) -> None: ...


def run_for_each(transaction: Transaction, sql: str, space: str, keys: Sequence[Any]) -> list[Row]:
    """Run a statement that has one `?` for the space, then `IN ({})` for the keys."""
    rows = []
    for start in range(0, len(keys), _MAX_LISTED):
        some = list(keys[start : start + _MAX_LISTED])
        some += some[-1:] * (-len(some) % 16)  # fewer distinct statements to prepare
        rows += transaction.run(sql.format(",".join("?" * len(some))), space, *some)
    return rows
