"""Where the owner's key is kept: in REMANENT_KEY, in the file that it names, or else beside the store.

Stores may share a key file, so rotation moves a key to an archive beside it and retires it for one store only.
"""

import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from remanent.errors import InvalidInput, PermissionDenied, StoreError
from remanent.private_files import make_private_folder, write_private
from remanent.security.chain import key_id

if TYPE_CHECKING:
    from remanent.security.keys import SigningKey

KEY_FILE = "signing.key"


class KeyUse(NamedTuple):
    """What a store's database says of a public key."""

    owns_a_space: bool = False
    is_retired: bool = False


class KeySource:
    def __init__(
        self,
        folder: Path,
        given: str | None = None,
        *,
        store: str = "",
        use_of: Callable[[bytes], KeyUse] = lambda _: KeyUse(),
    ) -> None:
        """`store` is the store's location, which tells it from others that share the key file."""
        given = os.environ.get("REMANENT_KEY", "").strip() if given is None else given
        self._folder, self._store, self._use_of = folder, store, use_of
        self._seed = bytes.fromhex(given) if re.fullmatch(r"[0-9a-fA-F]{64}", given) else None
        self.path = Path(given if given and not self._seed else folder / KEY_FILE).expanduser().absolute()
        self._next_path = self.path.with_name(f"{self.path.name}.next")
        self._last_used: SigningKey | None = None

    def held(self) -> "list[SigningKey]":
        """The keys whose signatures this store accepts."""
        return self._active() + [key for key in self._archived() if not self._use_of(key.public).is_retired]

    def usable(self) -> "list[SigningKey]":
        """The keys that may sign for a space that they own."""
        return self._active() + self._archived()  # in this order, as a key may be archived meanwhile

    def holding(self, owner: bytes) -> "KeySource":
        """For a store that is being moved, where REMANENT_KEY is the destination's: its own, if that has this key."""
        own = KeySource(self._folder, "", store=self._store, use_of=self._use_of)
        return own if any(key.public == owner for key in own.held()) else self

    def current(self) -> "SigningKey":
        """The store's key. It is made on first use."""
        keys = self._usable_or_new()
        return keys[0] if len(keys) == 1 else self.for_new_space(self._use_of)

    def for_new_space(self, use_of: Callable[[bytes], KeyUse]) -> "SigningKey":
        """A key that the store uses already, so that another store's rotation changes nothing here."""
        keys = self._usable_or_new()
        live = [(key, use) for key in keys if not (use := use_of(key.public)).is_retired]
        if not live:
            raise PermissionDenied(
                f"This store has retired the key {key_id(keys[0].public)}. Point REMANENT_KEY at its successor."
            )
        return next((key for key, use in live if use.owns_a_space), live[0][0])

    def matching(self, owner: bytes, space: str) -> "SigningKey":
        key = self._last_used
        if key is None or key.public != owner:
            key = self._last_used = next((each for each in self.usable() if each.public == owner), None)
        if key is not None:
            return key
        if (marker := self._retirement_marker(key_id(owner))).exists():
            raise PermissionDenied(
                f"The space {space!r} belongs to the key {key_id(owner)}, which this store has retired. "
                f"If you restored a backup from before that, delete {marker} and rotate the key again."
            )
        raise PermissionDenied(
            f"The space {space!r} belongs to the key {key_id(owner)}, which is not in "
            f"{'REMANENT_KEY' if self._seed else self.path}. Restore that key, or point REMANENT_KEY at it."
        )

    @contextmanager
    def rotating(self) -> "Iterator[SigningKey]":
        """Yield the successor, while no other store or process rotates this key file."""
        from filelock import FileLock

        from remanent.security.keys import make_key

        if self._seed:
            raise InvalidInput(
                "A key given in REMANENT_KEY itself can't be replaced. Save it in a file, and name that."
            )
        try:
            make_private_folder(archive := _archive_of(self.path))
            with FileLock(archive / "lock", mode=0o600):
                self._usable_or_new()
                yield make_key(self._next_path)
        except OSError as error:
            raise StoreError(
                f"The keys beside {self.path} can't be changed ({error.strerror}). Check the folder, and rotate again."
            ) from error

    def succeed(self, retired: "Collection[SigningKey]") -> None:
        """Archive these keys, retire them for this store, and put the successor in the key file."""
        for key in retired:
            name = key_id(key.public)
            write_private(_archive_of(self.path) / f"{name}.key", key.to_file())
            write_private(self._retirement_marker(name), f"{self._store}\n".encode(errors="replace"))
        self._next_path.replace(self.path)
        self._last_used = None

    def _usable_or_new(self) -> "list[SigningKey]":
        from remanent.security.keys import make_key

        return (self._active() or [make_key(self.path)]) + self._archived()

    def _active(self) -> "list[SigningKey]":
        """The key and, while it is being rotated, its successor."""
        from remanent.security.keys import SigningKey, read_key

        if self._seed:
            return [SigningKey(self._seed)]
        successor = read_key(self._next_path)  # first, as it may be renamed meanwhile
        return [key for key in (read_key(self.path), successor) if key]

    def _archived(self) -> "list[SigningKey]":
        """The keys that only other stores have retired."""
        from remanent.security.keys import read_key

        if self._seed:
            return []
        archives = {_archive_of(self.path), _archive_of(self.path.resolve())}  # the file may be shared by a link
        paths = sorted(path for archive in archives for path in archive.glob("*.key"))
        return [key for path in paths if not self._retirement_marker(path.stem).exists() and (key := read_key(path))]

    def _retirement_marker(self, name: str) -> Path:
        """It is kept with the keys, where whoever can edit the database can't remove it."""
        store = self._store
        if store == str(self._folder):  # relative, so that it holds when the folder moves with its key
            store = "." if self._folder.resolve() == self.path.parent.resolve() else str(self._folder.resolve())
        return _archive_of(self.path) / f"{name}.retired-by-{sha256(os.fsencode(store)).hexdigest()[:16]}"


def _archive_of(key_file: Path) -> Path:
    return key_file.with_name(f"{key_file.name}.archive")
