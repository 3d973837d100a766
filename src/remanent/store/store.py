"""A database together with the key that signs its changes."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from remanent.errors import EmbedderMismatch, InvalidInput, MissingExtra
from remanent.security.chain import first_link
from remanent.security.key_source import KeySource, KeyUse
from remanent.security.vault import Secret
from remanent.store import encryption, spaces
from remanent.store.database import Database, Transaction
from remanent.store.ledger import Ledger
from remanent.store.sqlite import SQLite

Location = str | os.PathLike[str]


def open_database(location: Location | None) -> Database:
    if location is None:
        location = os.environ.get("REMANENT_STORE") or default_folder()
    if not isinstance(location, str | os.PathLike) or not os.fspath(location).strip() or "\0" in os.fspath(location):
        raise InvalidInput("A location is the path of a folder, or a URL. Leave it out to use the default store.")
    scheme, is_url, _ = os.fspath(location).partition("://")
    if is_url and scheme in ("postgresql", "postgres"):
        try:
            from remanent.store.postgres import PostgreSQL
        except ImportError as error:
            raise MissingExtra.named("postgres") from error
        return PostgreSQL(os.fspath(location))
    if is_url:
        raise InvalidInput(
            f"Remanent can't open {scheme[:20]}:// locations. Give a folder, or a postgresql:// or https:// URL."
        )
    return SQLite(Path(location).expanduser().absolute())


def default_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("remanent")


def _retirement(public: bytes) -> str:
    return f"retired:{public.hex()}"


def _key_use(transaction: Transaction, public: bytes) -> KeyUse:
    if spaces.setting(transaction, _retirement(public)):
        return KeyUse(is_retired=True)
    return KeyUse(owns_a_space=bool(transaction.run("SELECT 1 FROM spaces WHERE owner = ? LIMIT 1", public)))


class Store:
    def __init__(self, database: Database, embedder: str | None, secret: Secret | None) -> None:
        self.database = database
        self.wanted_embedder = embedder
        self.secret = secret
        self.keys = KeySource(database.folder, store=database.location, use_of=self._use_of)
        try:
            encryption.unlock(database, secret)
            if embedder is not None:
                with database.read() as transaction:
                    self.embedder(transaction)
        except BaseException:
            database.close()
            raise

    def embedder(self, transaction: Transaction) -> str:
        """The name of the store's model. The first write settles it, and only `reindex` changes it."""
        stored = spaces.store_embedder(transaction)
        self.check_embedder(stored)
        return stored or self.wanted_embedder or spaces.DEFAULT_EMBEDDER

    def check_embedder(self, stored: str | None) -> None:
        if stored and (wanted := self.wanted_embedder) and stored != wanted:
            raise EmbedderMismatch(
                f"This store is indexed with {stored!r}, so {wanted!r} can't search it. "
                f"Open it without naming an embedder; then, to switch, call reindex({wanted!r})."
            )

    @contextmanager
    def change(
        self, space: str, *, delegate: str | None = None, durable: bool = True, patient: bool = True
    ) -> Iterator[Ledger]:
        """Everything done to the ledger is committed together, or not at all."""
        with self.database.write(space, durable=durable, patient=patient) as transaction:
            state = spaces.state(transaction, space)
            if state is spaces.UNWRITTEN:
                state = self._create(transaction, space)
            ledger = Ledger(transaction, space, state, self.keys.matching(state.owner, space), delegate)
            yield ledger
            ledger.sign_off()

    def rotate_key(self) -> bytes:
        """Hand every space of ours to a new key. If that is stopped, both keys work until it is run again."""
        with self.keys.rotating() as new:
            old = {key.public: key for key in self.keys.usable() if key.public != new.public}
            while ours := self._retire_unless_in_use(old):
                for space in ours:
                    with self.change(space) as ledger:
                        ledger.rotate(new.public)
            self.keys.succeed(old.values())
        return new.public

    def _retire_unless_in_use(self, keys: Collection[bytes]) -> list[str]:
        """Return the spaces that these keys own; if there are none, bar the keys from making any."""
        with self.database.write(None) as transaction:  # so that no space is made between the check and the bar
            ours = [space for space in spaces.names(transaction) if spaces.state(transaction, space).owner in keys]
            if not ours:
                for public in keys:
                    spaces.put_setting(transaction, _retirement(public), b"yes")
        return ours

    def _use_of(self, public: bytes) -> KeyUse:
        with self.database.read() as transaction:
            return _key_use(transaction, public)

    def _create(self, transaction: Transaction, space: str) -> spaces.SpaceState:
        owner, embedder = self.keys.for_new_space(partial(_key_use, transaction)).public, self.embedder(transaction)
        if self.wanted_embedder and not spaces.store_embedder(transaction):
            spaces.choose_embedder(transaction, embedder)
        spaces.put_setting(transaction, "embedder", embedder.encode(), replace=False)
        first = spaces.UNWRITTEN._replace(
            owner=owner, founder=owner, salt=os.urandom(16), link=first_link(space, owner), embedder=embedder
        )
        spaces.create(transaction, space, first)
        return spaces.state(transaction, space)
