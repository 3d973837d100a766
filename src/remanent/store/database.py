"""What a database engine provides. All other SQL in this package is in the subset that SQLite and PostgreSQL share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from remanent.security.vault import Keyring

Row = tuple[Any, ...]


class Transaction(Protocol):
    skipping_locked: str
    """Ends a SELECT that is to lock its rows, and pass over those that others have locked."""
    keyring: Keyring
    unlogged: dict[int, tuple[str, bytes]]
    """The author and digest of each version that this transaction has written, and has yet to log."""

    def run(self, sql: str, *values: Any) -> list[Row]: ...

    def run_many(self, sql: str, rows: Iterable[Row]) -> None: ...

    def run_for_each(self, sql: str, space: str, keys: Sequence[Any]) -> list[Row]:
        """Run a statement that has one `?` for the space, then `IN ({})` for the keys."""
        ...

    def stream(self, sql: str, *values: Any) -> Iterator[Row]:
        """Rows as they are read, for results too large to hold."""
        ...


class Database(Protocol):
    location: str
    """For people to read: it holds no password."""
    address: str
    keyring: Keyring
    is_local: bool
    outages: int
    """Rises when the server went away, as it may come back without its last commits."""
    folder: Path
    """For the files that live beside the data: the default key and locks."""

    def read(self, *, fresh: bool = False) -> AbstractContextManager[Transaction]:
        """One consistent view. It holds every write that was acknowledged before; `fresh` also rules out a replica."""
        ...

    def write(
        self, space: str | None, *, durable: bool = True, patient: bool = True, alone: bool = True
    ) -> AbstractContextManager[Transaction]:
        """The only writer of `space`, or with None of the store, until it ends; unless it need not be `alone`.

        What can be made again need not be `durable`. A caller that is not `patient` gets `StoreBusy` at once.
        """
        ...

    def scrub(self) -> None:
        """Overwrite what deleted rows left behind, or raise `StoreBusy`."""
        ...

    def close(self) -> None: ...
