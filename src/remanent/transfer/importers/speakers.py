"""The people who speak in a source, and which of them is the user."""

import unicodedata
from collections import Counter

from remanent.errors import InvalidInput
from remanent.search.index.tags import ROLES
from remanent.security.masking import mask

_MAX_KEPT, _MAX_LISTED = 100_000, 20


class Speakers:
    def __init__(self) -> None:
        self._said: Counter[str] = Counter()

    def __bool__(self) -> bool:
        return bool(self._said)

    def note(self, speaker: str | None) -> None:
        if speaker and speaker not in ROLES and (speaker in self._said or len(self._said) < _MAX_KEPT):
            self._said[speaker] += 1

    def find(self, name: str) -> str:
        """The name as the source spells it."""
        alike = [name] if name in self._said else [each for each in self._said if _folded(each) == _folded(name)]
        if len(alike) == 1:
            return alike[0]
        if not self._said:
            raise InvalidInput("This is no chat among people with names. Leave out --me (in Python, me=).")
        raise InvalidInput(
            f"No one speaker is called {name!r}. The speakers are {self.listed()}. Give one as --me (in Python, me=)."
        )

    def listed(self) -> str:
        """Those who say most come first."""
        names = ", ".join(repr(mask(name)[:80]) for name, _ in self._said.most_common(_MAX_LISTED))
        return f"{names} and {more:,} more" if (more := len(self._said) - _MAX_LISTED) > 0 else names


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("@~")
