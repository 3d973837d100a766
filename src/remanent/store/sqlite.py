"""SQLite: one file in a folder, shared by any number of threads and processes."""

import errno
import math
import os
import shutil
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

from remanent.errors import DiskFull, StoreBusy, StoreError
from remanent.forking import no_fork
from remanent.private_files import make_private_folder, open_private
from remanent.store import schema
from remanent.store.database import Row
from remanent.trust.vault import Keyring

FILE_NAME = "memory.db"
_APPLICATION_ID = 0x524D4E54  # "RMNT"
_PATIENCE_SECONDS = 120.0
_BRIEF_SECONDS = 0.02
_SCRUB_SECONDS = 5.0
_MAX_IDLE_CONNECTIONS = 16
_MAX_LISTED = 512
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_MEGABYTE = 1_000_000

# Closing any descriptor of a file drops all of this process's locks on it, so none may connect while we create one.
_creating = threading.Lock()


class _Connection:
    skipping_locked = ""  # there is one writer at a time

    def __init__(self, path: Path, keyring: Keyring) -> None:
        self.keyring = keyring
        self.unlogged: dict[int, tuple[str, bytes]] = {}
        self.patience = _PATIENCE_SECONDS
        self._give_up_at = 0.0
        self._durable = True
        with _creating:
            with suppress(FileExistsError):
                os.close(open_private(str(path), os.O_CREAT | os.O_EXCL))  # SQLite's other files copy this mode
            self._sqlite = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE, statementcachesize=256)
        # Otherwise a statement with `LIMIT ?` is planned anew each time that it runs.
        self._sqlite.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
        self._sqlite.set_busy_handler(self._wait_for_lock)
        self.run(
            "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON; PRAGMA trusted_schema=OFF; "
            "PRAGMA cache_size=-16000; PRAGMA journal_size_limit=8000000"
        )

    def _wait_for_lock(self, tries: int) -> bool:
        # SQLite's own handler backs off to 100 ms, which starves a writer among busy ones.
        now = time.monotonic()
        if not tries:
            self._give_up_at = now + self.patience
        time.sleep(min(0.0002 * (tries + 1), 0.004))
        return now < self._give_up_at

    def run(self, sql: str, *values: Any) -> list[Row]:
        return self._sqlite.execute(sql, values).fetchall()

    def run_many(self, sql: str, rows: Iterable[Row]) -> None:
        self._sqlite.executemany(sql, rows)

    def run_for_each(self, sql: str, space: str, keys: Sequence[Any]) -> list[Row]:
        rows = []
        for start in range(0, len(keys), _MAX_LISTED):
            some = list(keys[start : start + _MAX_LISTED])
            some += some[-1:] * (-len(some) % 16) * (len(some) > 2)  # fewer distinct statements to prepare
            rows += self.run(sql.format(",".join("?" * len(some))), space, *some)
        return rows

    def stream(self, sql: str, *values: Any) -> Iterator[Row]:
        return self._sqlite.execute(sql, values)

    def set_durable(self, durable: bool) -> None:
        if durable != self._durable:
            self.run("PRAGMA synchronous=FULL" if durable else "PRAGMA synchronous=NORMAL")
            self._durable = durable

    def roll_back(self) -> None:
        self.unlogged.clear()
        if self._sqlite.in_transaction:
            self.run("ROLLBACK")

    def is_out_of_room(self, error: apsw.Error) -> bool:
        """SQLite reports a quota, a limit on file size, or no room for its shared memory as a plain I/O error."""
        return isinstance(error, apsw.FullError) or (
            isinstance(error, apsw.IOError) and self._sqlite.system_errno in _NO_ROOM
        )

    def free_log(self) -> None:
        """Give back the room that the write-ahead log takes, if that can be done at once."""
        self.patience = _BRIEF_SECONDS
        with suppress(apsw.Error):
            self.roll_back()
            self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._sqlite.close(force=True)


class SQLite:
    is_local = True
    outages = 0

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.location = self.address = str(folder)
        self.keyring = Keyring()
        self._path = folder / FILE_NAME
        self._log_path = folder / f"{FILE_NAME}-wal"
        self._idle: list[_Connection] = []
        self._writing = threading.Lock()
        self._closed = False
        try:
            make_private_folder(folder)
        except OSError as error:
            raise StoreError(
                f"{folder} can't be used as a store ({error.strerror}). A location is a folder that you can write to."
            ) from error
        with no_fork:
            no_fork.release_first.add(self)
        self._prepare()

    def _prepare(self) -> None:
        with self.read() as connection:
            version = self._version(connection)
        if version == len(schema.MIGRATIONS):
            return
        with self._connection(_PATIENCE_SECONDS) as connection:
            _use_write_ahead_log(connection)
        with self.write(None) as connection:
            version = schema.migrate(
                connection, self._version(connection), blob="BLOB", text="TEXT", clustered="WITHOUT ROWID"
            )
            connection.run(f"PRAGMA user_version={version}; PRAGMA application_id={_APPLICATION_ID}")

    def _version(self, connection: _Connection) -> int:
        (version,), (application,), (tables,) = connection.run(
            "PRAGMA user_version; PRAGMA application_id; SELECT count(*) FROM sqlite_schema"
        )
        if tables and application != _APPLICATION_ID:
            raise StoreError(f"{self._path} belongs to another program. Choose another folder.")
        schema.check_readable(version)
        return int(version)

    @contextmanager
    def read(self, *, fresh: bool = False) -> Iterator[_Connection]:
        with self._connection(_PATIENCE_SECONDS) as connection:
            connection.run("BEGIN")
            yield connection

    @contextmanager
    def write(
        self, space: str | None, *, durable: bool = True, patient: bool = True, alone: bool = True
    ) -> Iterator[_Connection]:
        with self._writer(_PATIENCE_SECONDS if patient else _BRIEF_SECONDS) as connection:
            connection.set_durable(durable)
            connection.run("BEGIN IMMEDIATE")
            yield connection
            connection.run("COMMIT")

    def scrub(self) -> None:
        # `secure_delete` alone misses the copies that rebalancing leaves in pages still in use.
        with self._writer(_PATIENCE_SECONDS) as connection:
            connection.set_durable(True)
            connection.free_log()  # or the log must hold the erasure and the rewritten file together
            connection.patience = _PATIENCE_SECONDS
            connection.run("VACUUM")
            _empty_write_ahead_log(connection)

    def release(self) -> None:
        """Close idle connections. A child of `fork` that inherits one believes it holds locks that it doesn't."""
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def close(self) -> None:
        self._closed = True
        with no_fork:
            self.release()

    @contextmanager
    def _writer(self, patience: float) -> Iterator[_Connection]:
        with self._connection(patience) as connection:
            # Threads queue on a lock, which wakes them sooner than polling the file would.
            if not self._writing.acquire(timeout=patience):
                raise self._busy()
            try:
                yield connection
            finally:
                self._writing.release()

    @contextmanager
    def _connection(self, patience: float) -> Iterator[_Connection]:
        if self._closed:
            raise StoreError("This memory is closed. Open it again with Memory(...).")
        with no_fork:
            try:
                connection = self._take()
                connection.patience = patience
                try:
                    yield connection
                except apsw.Error as error:
                    if not connection.is_out_of_room(error):
                        raise
                    connection.free_log()  # what failed to fit would go on filling the disk
                    raise self._full() from error
                finally:
                    self._give_back(connection)
            except apsw.BusyError as error:
                raise self._busy() from error
            except (apsw.CorruptError, apsw.NotADBError) as error:
                raise StoreError(f"{self._path} is damaged ({error}). Restore the folder from a backup.") from error
            except apsw.Error as error:
                raise self._unusable(error) from error

    def _take(self) -> _Connection:
        with suppress(IndexError):
            return self._idle.pop()
        try:
            return _Connection(self._path, self.keyring)
        except OSError as error:
            raise self._unusable(error) from error

    def _give_back(self, connection: _Connection) -> None:
        connection.roll_back()
        if self._closed or len(self._idle) >= _MAX_IDLE_CONNECTIONS:
            connection.close()
        else:
            self._idle.append(connection)

    def _busy(self) -> StoreBusy:
        return StoreBusy(f"Another program keeps {self._path} locked. Nothing was written; try again when it is done.")

    def _full(self) -> DiskFull:
        # A scrub writes the whole database twice: to a temporary file, and to the log.
        needed = math.ceil(2 * (_size(self._path) + _size(self._log_path)) / _MEGABYTE) + 1
        return DiskFull(
            f"There is no room to write to {self._path}: its disk, or the temporary folder's, is full. Nothing stored "
            f"is lost. Free some room and try again; `forget` and `clear` need up to {needed} MB."
        )

    def _unusable(self, error: Exception) -> StoreError:
        with suppress(OSError):  # a connection that failed to open can't be asked for the cause
            if (
                isinstance(error, OSError | apsw.IOError | apsw.CantOpenError)
                and not shutil.disk_usage(self.folder).free
            ):
                return self._full()
        return StoreError(f"{self._path} can't be used ({error}). Check its permissions and the free disk space.")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _use_write_ahead_log(connection: _Connection) -> None:
    # SQLite skips the busy handler when two processes switch at once, as waiting could deadlock.
    give_up_at = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            connection.run("PRAGMA journal_mode=WAL")
            return
        except apsw.BusyError:
            if time.monotonic() > give_up_at:
                raise
            time.sleep(0.005)


def _empty_write_ahead_log(connection: _Connection) -> None:
    connection.patience = _SCRUB_SECONDS
    give_up_at = time.monotonic() + _PATIENCE_SECONDS
    while True:
        ((is_blocked, frames, _),) = connection.run("PRAGMA wal_checkpoint(TRUNCATE)")
        if not is_blocked:
            return
        # After a VACUUM, any other writer starts a checkpoint. SQLite doesn't wait for that one, and counts no frames.
        if frames >= 0 or time.monotonic() > give_up_at:
            raise StoreBusy("A long read in another connection still holds erased text. It will be tried again.")
        time.sleep(0.005)
