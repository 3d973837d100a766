"""SQLite: one file in a folder, shared by any number of threads and processes."""

import errno
import math
import os
import shutil
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import apsw

from remanent.errors import DiskFull, StoreBusy, StoreError
from remanent.forking import no_fork
from remanent.private_files import make_private_folder, open_private
from remanent.security.key_source import KEY_FILE
from remanent.security.vault import Keyring
from remanent.store import schema
from remanent.store.database import Row

FILE_NAME = "memory.db"
_APPLICATION_ID = 0x524D4E54  # "RMNT"
_PATIENCE_SECONDS = 120.0
_BRIEF_SECONDS = 0.02
_SCRUB_SECONDS = 5.0
_MAX_IDLE_CONNECTIONS = 16
_MAX_LISTED = 512
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_MEGABYTE = 1_000_000
_SMALLEST_DATABASE = 512
_UNREADABLE = (UnicodeDecodeError, apsw.CorruptError)
# Shadows the table for one query. An unreadable row gets a blank stand-in, which fails the hash check under its own id.
_WITH_STAND_INS = """
    WITH records AS NOT MATERIALIZED (
        SELECT * FROM main.records WHERE rowid NOT IN ({rowids})
        UNION ALL
        SELECT space, seq, seq, 1, record_id, '', '', NULL, NULL, x'', x'' FROM log
        WHERE (space, seq) IN (VALUES {keys})
    )
"""

# Closing any descriptor of a file drops all of this process's locks on it, so none may connect while we create one.
_creating = threading.Lock()


class _Connection:
    skipping_locked = ""  # there is one writer at a time

    def __init__(self, path: Path, keyring: Keyring, unreadable: set[tuple[str, int]]) -> None:
        """Connections share the keys of the records that are `unreadable`, as finding them takes a scan."""
        self._path, self._unreadable = path, unreadable
        self.keyring = keyring
        self.unlogged: dict[int, tuple[str, bytes]] = {}
        self.patience = _PATIENCE_SECONDS
        self._give_up_at = 0.0
        self._durable = True
        with _creating:
            self._sqlite = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE, statementcachesize=256)
        self._execute = self._sqlite.execute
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
        try:
            # Go round known damage first: meeting a malformed row makes SQLite refuse the transaction's writes.
            if self._unreadable and _reads_records(sql):
                return self._with_stand_ins(sql, values, rescan=False).fetchall()
            return self._execute(sql, values).fetchall()
        except _UNREADABLE as error:
            return list(self._read_around_damage(sql, values, error))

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
        done = 0
        try:
            for row in self._sqlite.execute(sql, values):
                yield row
                done += 1
        except _UNREADABLE as error:
            yield from self._read_around_damage(sql, values, error, skip=done)

    def _read_around_damage(self, sql: str, values: Row, error: Exception, skip: int = 0) -> Iterator[Row]:
        """Run a query again without the records that can't be decoded: one of them fails it for all the others."""
        for rescan in (False, True) if _reads_records(sql) else ():
            with suppress(*_UNREADABLE):
                for row in islice(self._with_stand_ins(sql, values, rescan=rescan), skip, None):
                    yield row
                    skip += 1
                return
        raise apsw.CorruptError("invalid text" if isinstance(error, UnicodeDecodeError) else str(error)) from error

    def _with_stand_ins(self, sql: str, values: Row, *, rescan: bool) -> apsw.Cursor:
        if not (found := self._find_unreadable(rescan)):
            return self._execute(sql, values)
        rowids, keys = ", ".join(str(rowid) for rowid, _, _ in found), ", ".join(["(?, ?)"] * len(found))
        bound = (*(part for _, *key in found for part in key), *values)
        return self._execute(_WITH_STAND_INS.format(rowids=rowids, keys=keys) + sql, bound)

    def _find_unreadable(self, rescan: bool) -> list[Row]:
        """The rowid, space and `seq` of each, from the primary key's index."""
        sql = (
            "SELECT rowid, CAST(space AS BLOB), iif(typeof(seq) = 'integer', seq, 0) "
            "FROM records INDEXED BY sqlite_autoindex_records_1"
        )
        if not rescan:  # by key, as VACUUM changes rowids
            by_key = f"{sql} WHERE space = ? AND seq = ?"
            return [
                (rowid, *key) for key in list(self._unreadable) for rowid, _, _ in self._execute(by_key, key).fetchall()
            ]
        found = []
        for rowid, space, seq in self._execute(sql):
            try:
                self._execute("SELECT * FROM records WHERE rowid = ?", (rowid,)).fetchall()
            except _UNREADABLE:
                found.append((rowid, space.decode(errors="replace"), seq))
        self._unreadable.update((space, seq) for _, space, seq in found)
        return found

    def reread_file(self) -> None:
        """Drop cached pages and known damage, so that what follows reads what is on disk."""
        if _size(self._path) < _SMALLEST_DATABASE:
            raise _lost(self._path)
        self._unreadable.clear()
        self._sqlite.release_memory()

    def misindexed(self, space: str) -> list[int]:
        """The versions whose row has another key than the index has, where queries take it from."""
        sql = (
            "SELECT i.seq FROM main.records i CROSS JOIN main.records r ON r.rowid = i.rowid "
            "WHERE i.space = ? AND {} (+r.space IS NOT i.space OR +r.seq IS NOT i.seq)"
        )
        try:
            return [seq for (seq,) in self._sqlite.execute(sql.format(""), (space,))]
        except apsw.CorruptError:
            rowids = ", ".join(str(rowid) for rowid, _, _ in self._find_unreadable(rescan=True))
            return [seq for (seq,) in self._sqlite.execute(sql.format(f"i.rowid NOT IN ({rowids}) AND"), (space,))]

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
        self._unreadable: set[tuple[str, int]] = set()
        self._writing = threading.Lock()
        self._closed = False
        try:
            make_private_folder(folder)
            # The key and the log are made after the database, so look at them first: it may be being created.
            has_key = (folder / KEY_FILE).exists()
            if (has_key or _size(self._log_path)) and _size(self._path) < _SMALLEST_DATABASE:
                raise _lost(self._path)
            with _creating, suppress(FileExistsError):
                os.close(open_private(str(self._path), os.O_CREAT | os.O_EXCL))  # SQLite's other files copy this mode
        except OSError as error:
            raise StoreError(
                f"{folder} can't be used as a store ({error.strerror}). A location is a folder that you can write to."
            ) from error
        with no_fork:
            no_fork.release_first.add(self)
        self._prepare(has_key)

    def _prepare(self, has_key: bool) -> None:
        with self.read() as connection:
            version = self._version(connection)
        if version == len(schema.MIGRATIONS):
            return
        if has_key and not version:
            self.close()
            raise _lost(self._path)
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
        return _Connection(self._path, self.keyring, self._unreadable)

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
            if isinstance(error, apsw.IOError | apsw.CantOpenError) and not shutil.disk_usage(self.folder).free:
                return self._full()
        return StoreError(f"{self._path} can't be used ({error}). Check its permissions and the free disk space.")


def _reads_records(sql: str) -> bool:
    return sql.startswith("SELECT") and " records " in sql


def _lost(path: Path) -> StoreError:
    return StoreError(
        f"{path} is empty or missing, but its folder has held a store. Restore the folder from a backup. "
        "To start afresh, move the folder away; REMANENT_KEY can name its key there."
    )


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
