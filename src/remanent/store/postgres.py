"""PostgreSQL, shared by any number of nodes. No state outlives a transaction, so a pooler may sit between."""

import functools
import itertools
import random
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

import platformdirs
import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader, Transformer
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from remanent.errors import DiskFull, InvalidInput, StoreBusy, StoreError
from remanent.forking import PerProcess, no_fork
from remanent.hashing import hash64
from remanent.security.vault import Keyring
from remanent.store import schema
from remanent.store.database import Row

_IN_SCHEMA = "SET LOCAL search_path = remanent"
_BEGIN_READING = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_IN_SCHEMA}"
_WHOLE_STORE = hash64("remanent")
_DEFAULTS = {
    "connect_timeout": "10",
    "application_name": "remanent",
    "keepalives_idle": "30",
    "tcp_user_timeout": "30000",
}
# Ours, and those that hosts add for Prisma. A pooler is recognised without being named.
_NOT_LIBPQS = ("replica", "pool_size", "pgbouncer", "schema", "connection_limit", "pool_timeout", "supa")
_OUTAGE_SECONDS, _REPLICA_REST_SECONDS = 30.0, 5.0
_OLDEST_VERSION = 150_000
_cursor_numbers = itertools.count()


class _LenientText(Loader):
    """Loads text that damage has made invalid, so that its row fails the hash check and no other row is lost."""

    format = psycopg.pq.Format.BINARY

    def load(self, data: Buffer) -> str:
        return bytes(data).decode(errors="replace")


class _Transaction:
    skipping_locked = " FOR UPDATE SKIP LOCKED"

    def __init__(self, connection: psycopg.Connection[Row], keyring: Keyring) -> None:
        self.keyring = keyring
        self.unlogged: dict[int, tuple[str, bytes]] = {}
        self.connection = connection
        self._cursor = psycopg.RawCursor(connection)

    def run(self, sql: str, *values: Any) -> list[Row]:
        cursor = self._cursor.execute(_numbered(sql), values, binary=True)
        return _fetch_all(cursor) if cursor.pgresult and cursor.pgresult.nfields else []

    def run_many(self, sql: str, rows: Iterable[Row]) -> None:
        if len(rows := list(rows)) == 1:
            self.run(sql, *rows[0])
        elif rows:
            self._cursor.executemany(_numbered(sql), rows)

    def run_for_each(self, sql: str, space: str, keys: Sequence[Any]) -> list[Row]:
        if not keys:
            return []
        # Numbers as one literal: adapting a list takes longer than the query does.
        listed = list(keys) if isinstance(keys[0], str) else f"{{{','.join(map(str, keys))}}}"
        return self.run(sql.replace("IN ({})", "= ANY(?)"), space, listed)

    def stream(self, sql: str, *values: Any) -> Iterator[Row]:
        with psycopg.RawServerCursor(self.connection, f"stream_{next(_cursor_numbers)}") as cursor:
            cursor.execute(_numbered(sql), values, binary=True)
            fetch = f'FETCH 2000 FROM "{cursor.name}"'.encode()
            while rows := _fetch_all(self._cursor.execute(fetch, binary=True, prepare=False)):
                yield from rows


def _fetch_all(cursor: psycopg.RawCursor[Row]) -> list[Row]:
    try:
        return cursor.fetchall()
    except UnicodeDecodeError:
        assert cursor.pgresult is not None
        cursor.adapters.register_loader("text", _LenientText)
        transformer = Transformer(cursor)
        transformer.set_pgresult(cursor.pgresult)
        return transformer.load_rows(0, cursor.pgresult.ntuples, tuple)


@functools.lru_cache(maxsize=512)
def _numbered(sql: str) -> bytes:
    first, *rest = sql.split("?")
    return (first + "".join(f"${number}{part}" for number, part in enumerate(rest, 1))).encode()


class _Server:
    def __init__(self, settings: dict[str, Any], connections: int) -> None:
        self.settings = settings
        self.rest_until = 0.0
        self.pool = PerProcess(
            lambda: ConnectionPool(
                kwargs=settings | {"autocommit": True},
                min_size=1,
                max_size=connections,
                configure=_configure,
                open=True,
                reconnect_timeout=3,
            )
        )


def _configure(connection: psycopg.Connection[Row]) -> None:
    # A pooler makes up a process id of its own, and may not keep prepared statements.
    is_direct = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchall() == [
        (connection.info.backend_pid,)
    ]
    connection.prepare_threshold = 2 if is_direct else None


class PostgreSQL:
    is_local = False

    def __init__(self, url: str) -> None:
        """Besides libpq's parameters, the URL may have `pool_size`, and any number of `replica=HOST:PORT`."""
        base, _, query = url.partition("?")
        parameters = parse_qsl(query)
        rest = urlencode([pair for pair in parameters if pair[0] not in _NOT_LIBPQS], quote_via=quote)
        try:
            settings: dict[str, Any] = _DEFAULTS | conninfo_to_dict(f"{base}?{rest}")
            settings["client_encoding"] = "UTF8"  # or a SQL_ASCII database would give bytes for text
            connections = max(int(dict(parameters).get("pool_size", 16)), 2)
            replicas = [conninfo_to_dict(f"postgresql://{place}") for name, place in parameters if name == "replica"]
        except (psycopg.Error, ValueError) as error:
            if unknown := re.search(r'invalid URI query parameter: "(\w{1,40})"', str(error)):
                raise InvalidInput(f"PostgreSQL has no parameter {unknown[1]!r}. Take it out of the URL.") from None
            raise InvalidInput(
                "That is not a PostgreSQL URL. It looks like postgresql://user:password@host:5432/database."
            ) from None
        if dict(parameters).get("schema", "public") not in ("public", "remanent"):  # two such URLs would share a store
            raise InvalidInput("Remanent keeps to the schema `remanent`. Take `schema` out of the URL.")
        self.address, self.keyring, self.outages = url, Keyring(), 0
        server = ":".join(filter(None, map(settings.get, ("host", "port"))))
        self.location = f"postgresql://{server}/{settings.get('dbname', '')}"
        self.folder = platformdirs.user_config_path("remanent")
        several = {"target_session_attrs": "read-write"} if "," in settings.get("host", "") else {}
        self._primary = _Server(several | settings, connections)
        self._replicas = [
            _Server(settings | {"port": "5432", "target_session_attrs": "any"} | each, connections) for each in replicas
        ]
        self._closed = False
        self._prepare()

    def _prepare(self) -> None:
        try:
            with no_fork, psycopg.connect(**self._primary.settings, prepare_threshold=None) as connection:
                if connection.info.server_version < _OLDEST_VERSION:
                    raise StoreError("Remanent needs PostgreSQL 15 or later.")
                if "dbname" not in self._primary.settings:  # or two users' default databases would pass for one store
                    self.location += connection.info.dbname
                transaction = _Transaction(connection, self.keyring)
                if self._version(transaction) < len(schema.MIGRATIONS):
                    transaction.run(f"SELECT pg_advisory_xact_lock({_WHOLE_STORE})")  # several nodes may start at once
                    self._migrate(transaction)
        except psycopg.Error as error:
            cause = str(error).partition("\n")[0]
            raise StoreError(
                f"{self.location} can't be used ({cause}). Check the URL, and that its user may create a schema."
            ) from None

    def _version(self, transaction: _Transaction) -> int:
        if not transaction.run("SELECT 1 FROM pg_tables WHERE schemaname = 'remanent' AND tablename = 'format'"):
            return 0
        [(version,)] = transaction.run("SELECT max(version) FROM remanent.format")
        schema.check_readable(version)
        return int(version)

    def _migrate(self, transaction: _Transaction) -> None:
        if not (version := self._version(transaction)):
            if not transaction.run("SELECT 1 FROM pg_namespace WHERE nspname = 'remanent'"):
                transaction.run("CREATE SCHEMA remanent")
            transaction.run("CREATE TABLE remanent.format (version INTEGER PRIMARY KEY)")
        transaction.run(_IN_SCHEMA)
        newest = schema.migrate(transaction, version, blob="BYTEA", text='TEXT COLLATE "C"', clustered="")
        transaction.run("INSERT INTO format VALUES (?) ON CONFLICT DO NOTHING", newest)

    @contextmanager
    def read(self, *, fresh: bool = False) -> Iterator[_Transaction]:
        with self._translated():
            server, connection = (None if fresh else self._caught_up_replica()) or self._begin(_BEGIN_READING)
            with self._finishing(server, connection) as transaction:
                yield transaction

    @contextmanager
    def write(
        self, space: str | None, *, durable: bool = True, patient: bool = True, alone: bool = True
    ) -> Iterator[_Transaction]:
        """Every commit is durable here: other servers' caches would go on showing one that a crash took back."""
        locks = f"pg_advisory_xact_lock({_WHOLE_STORE})"
        if space is not None:
            locks = (
                f"pg_advisory_xact_lock_shared({_WHOLE_STORE})"
                + f", pg_advisory_xact_lock({hash64(f' {space}')})" * alone
            )
        wait = "120s" if patient else "20ms"
        begin = f"BEGIN ISOLATION LEVEL READ COMMITTED; {_IN_SCHEMA}; SET LOCAL lock_timeout = '{wait}'; SELECT {locks}"
        with self._translated(), self._finishing(*self._begin(begin)) as transaction:
            yield transaction

    def scrub(self) -> None:
        """Dead tuples, the WAL and backups follow the operator's own retention."""

    def close(self) -> None:
        self._closed = True
        for server in (self._primary, *self._replicas):
            if pool := server.pool.peek():
                pool.close()

    def _begin(self, statement: str) -> tuple[_Server, psycopg.Connection[Row]]:
        """Nothing has been done yet, so a connection that died in a restart or failover can be replaced."""
        pool, give_up_at = self._primary.pool.get(), time.monotonic() + _OUTAGE_SECONDS
        while True:
            connection = None
            try:
                connection = pool.getconn(timeout=1)
                connection.execute(statement.encode(), prepare=False)
                return self._primary, connection
            except BaseException as error:
                is_lost = isinstance(error, psycopg.OperationalError) and (connection is None or connection.broken)
                if connection:
                    self._give_back(self._primary, connection)
                if not is_lost or self._closed or time.monotonic() > give_up_at:
                    raise

    def _caught_up_replica(self) -> tuple[_Server, psycopg.Connection[Row]] | None:
        """One that has replayed all that the primary has committed, whichever server wrote it."""
        rested = [replica for replica in self._replicas if replica.rest_until < time.monotonic()]
        if not rested:
            return None
        replica, connection = random.choice(rested), None
        try:
            with self._primary.pool.get().connection(timeout=1) as primary:
                [(position,)] = primary.execute("SELECT pg_current_wal_flush_lsn()::text").fetchall()
            connection = replica.pool.get().getconn(timeout=1)
            if connection.execute("SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn", [position]).fetchall() == [(True,)]:
                connection.execute(_BEGIN_READING, prepare=False)
                return replica, connection
        except psycopg.Error:
            replica.rest_until = time.monotonic() + _REPLICA_REST_SECONDS
        if connection:
            self._give_back(replica, connection)
        return None

    @contextmanager
    def _finishing(self, server: _Server, connection: psycopg.Connection[Row]) -> Iterator[_Transaction]:
        try:
            yield _Transaction(connection, self.keyring)
            connection.commit()
        finally:
            self._give_back(server, connection)

    def _give_back(self, server: _Server, connection: psycopg.Connection[Row]) -> None:
        with suppress(psycopg.Error):
            connection.rollback()
        if connection.broken and server is self._primary:
            self.outages += 1
        server.pool.get().putconn(connection)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        if self._closed:
            raise StoreError("This memory is closed. Open it again with Memory(...).")
        with no_fork:
            try:
                yield
            except psycopg.errors.DiskFull:
                raise DiskFull(
                    f"The disk of {self.location} is full. Nothing stored is lost. Free room there, and try again; "
                    "erasing needs about as much as the rows that it erases."
                ) from None
            except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction) as error:
                raise StoreBusy(
                    f"{self.location} is busy or out of reach ({type(error).__name__}). Try again; "
                    "a write that was cut off may have been stored, and messages with ids are safe to send twice."
                ) from None
            except psycopg.Error as error:  # its own message may quote a row
                raise StoreError(
                    f"{self.location} refused a statement ({type(error).__name__}). See its log."
                ) from None
