"""A database together with the key that signs its changes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from remanent.errors import EmbedderMismatch, InvalidInput, PermissionDenied
from remanent.store import spaces
from remanent.store.database import Database, Transaction
from remanent.store.ledger import Ledger
from remanent.store.sqlite import SQLite
from remanent.trust.chain import first_link, key_id

if TYPE_CHECKING:
    from remanent.trust.keys import SigningKey

DEFAULT_EMBEDDER = "minilm"
KEY_FILE = "signing.key"
Location = str | os.PathLike[str]


def open_database(location: Location | None) -> Database:
    if location is None:
        location = os.environ.get("REMANENT_STORE") or _default_folder()
    if not isinstance(location, str | os.PathLike) or not os.fspath(location).strip() or "\0" in os.fspath(location):
        raise InvalidInput("A location is the path of a folder. Leave it out to use the default store.")
    scheme, is_url, _ = os.fspath(location).partition("://")
    if is_url:
        raise InvalidInput(f"Remanent can't open {scheme}:// locations. Give the path of a folder.")
    return SQLite(Path(location).expanduser().absolute())


def _default_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("remanent")


class Store:
    def __init__(self, database: Database, embedder: str | None) -> None:
        self.database = database
        self.wanted_embedder = embedder
        self._key_path = Path(os.environ.get("REMANENT_KEY") or database.folder / KEY_FILE).expanduser().absolute()
        self._key: SigningKey | None = None
        if embedder is not None:
            with database.read() as transaction:
                self.embedder(transaction)

    def embedder(self, transaction: Transaction) -> str:
        """The name of the store's model. The first write settles it, and only `reindex` changes it."""
        stored = spaces.store_embedder(transaction)
        self.check_embedder(stored)
        return stored or self.wanted_embedder or DEFAULT_EMBEDDER

    def check_embedder(self, stored: str | None) -> None:
        if stored and (wanted := self.wanted_embedder) and stored != wanted:
            raise EmbedderMismatch(
                f"This store is indexed with {stored!r}, so {wanted!r} can't search it. "
                f"Open it without naming an embedder; then, to switch, call reindex({wanted!r})."
            )

    def key(self) -> "SigningKey | None":
        if self._key is None:
            from remanent.trust.keys import read_key

            self._key = read_key(self._key_path)
        return self._key

    @contextmanager
    def change(self, space: str, *, durable: bool = True, patient: bool = True) -> Iterator[Ledger]:
        """Everything done to the ledger is committed together, or not at all."""
        with self.database.write(space, durable=durable, patient=patient) as transaction:
            state = spaces.state(transaction, space)
            if state is spaces.UNWRITTEN:
                state = self._create(transaction, space)
            key = self.key()
            if key is None or key.public != state.owner:
                raise PermissionDenied(
                    f"The space {space!r} belongs to the key {key_id(state.owner)}, which is not in {self._key_path}. "
                    "Restore that file, or point REMANENT_KEY at it."
                )
            ledger = Ledger(transaction, space, state, key)
            yield ledger
            ledger.sign_off()

    def _create(self, transaction: Transaction, space: str) -> spaces.SpaceState:
        from remanent.trust.keys import make_key

        key = self._key = self.key() or make_key(self._key_path)
        embedder = self.embedder(transaction)
        spaces.put_setting(transaction, "embedder", embedder.encode(), replace=False)
        state = spaces.UNWRITTEN._replace(
            owner=key.public, salt=os.urandom(16), link=first_link(space, key.public), embedder=embedder
        )
        spaces.create(transaction, space, state)
        return state
