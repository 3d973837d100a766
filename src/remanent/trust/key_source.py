"""Where the owner's key is kept: in REMANENT_KEY, in the file that it names, or else beside the store."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from remanent.errors import InvalidInput, PermissionDenied
from remanent.trust.chain import key_id

if TYPE_CHECKING:
    from remanent.trust.keys import SigningKey

KEY_FILE = "signing.key"


class KeySource:
    def __init__(self, folder: Path, given: str | None = None) -> None:
        given = os.environ.get("REMANENT_KEY", "").strip() if given is None else given
        self._folder = folder
        self._seed = bytes.fromhex(given) if re.fullmatch(r"[0-9a-fA-F]{64}", given) else None
        self.path = Path(given if given and not self._seed else folder / KEY_FILE).expanduser().absolute()
        self._next_path = self.path.with_name(f"{self.path.name}.next")
        self._last_used: SigningKey | None = None

    def held(self) -> "list[SigningKey]":
        """The key and, while it is being rotated, its successor."""
        from remanent.trust.keys import SigningKey, read_key

        if self._seed:
            return [SigningKey(self._seed)]
        successor = read_key(self._next_path)  # first, as it may be renamed meanwhile
        return [key for key in (read_key(self.path), successor) if key]

    def holding(self, owner: bytes) -> "KeySource":
        """For a store that is being moved, where REMANENT_KEY is the destination's: its own, if that has this key."""
        own = KeySource(self._folder, "")
        return own if any(key.public == owner for key in own.held()) else self

    def current(self) -> "SigningKey":
        """It is made on first use."""
        from remanent.trust.keys import make_key

        return next(iter(self.held()), None) or make_key(self.path)

    def newest(self) -> "SigningKey":
        return [self.current(), *self.held()][-1]

    def matching(self, owner: bytes, space: str) -> "SigningKey":
        key = self._last_used
        if key is None or key.public != owner:
            key = self._last_used = next((each for each in self.held() if each.public == owner), None)
        if key is None:
            raise PermissionDenied(
                f"The space {space!r} belongs to the key {key_id(owner)}, which is not in "
                f"{'REMANENT_KEY' if self._seed else self.path}. Restore that key, or point REMANENT_KEY at it."
            )
        return key

    def successor(self) -> "SigningKey":
        from remanent.trust.keys import make_key

        if self._seed:
            raise InvalidInput(
                "A key given in REMANENT_KEY itself can't be replaced. Save it in a file, and name that."
            )
        return make_key(self._next_path)

    def succeed(self) -> None:
        self._next_path.replace(self.path)
