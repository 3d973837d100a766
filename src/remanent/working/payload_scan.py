"""Look for a record's text in a value that was serialised as JSON or MessagePack."""

import json
import re
from collections.abc import Iterable

DISTINCTIVE = 12
"""The size in bytes from which a text is looked for inside longer ones."""
_UNMISTAKABLE = 64
# A record's text is the message's parts on separate lines, with marks for secrets, cuts and attachments.
_SEAMS = re.compile(r"\n|\[REDACTED:[a-z-]+\]|\[forgotten\]|^\[\w+\]$", re.MULTILINE)
_CALL = re.compile(r"[\w.-]+\(\{.*\}\)")
_JSON_VALUE = re.compile(r'"((?:[^"\\]|\\.)*)"(:?)')
_ONE_WORD = re.compile(r"[A-Za-z_]+\W*")
_TELLING = re.compile(r"\w \S+ \w|\d{4}")
_NOT_A_KIND = rb'(?<!\xa4type)(?<!\xa4role)(?<!"type": )(?<!"role": )'
_NOT_MID_SENTENCE, _NOT_GOING_ON = rb"(?<!\w )", rb"(?!,? ?\w)"


class Wording:
    def __init__(self, text: str) -> None:
        self._text, self._pieces = text.strip(), pieces_of(text)
        size = sum(len(piece.encode()) for piece in self._pieces)
        self._is_short, self._is_long = size < DISTINCTIVE, size >= _UNMISTAKABLE
        self.is_commonplace = bool(_ONE_WORD.fullmatch(text) or (self._is_short and not _TELLING.search(text)))
        self._spellings = [{piece.encode(), *(each[1:-1] for each in _as_json(piece))} for piece in self._pieces]
        self._whole = _as_string(text)
        self.needles = {spelling for each in self._spellings for spelling in each}
        """A value that has any of the text has one of these."""

    def is_in(self, value: bytes) -> bool:
        if not self._pieces or not all(any(map(value.__contains__, each)) for each in self._spellings):
            return False
        # "ok" is part of many words, so a short text counts only as a whole string, unless masking changed it.
        return not self._is_short or "[REDACTED:" in self._text or self._is_whole_in(value)

    def is_partly_in(self, value: bytes) -> bool:
        return len(self._pieces) > 1 and any(map(value.__contains__, self.needles))

    def is_quoted_in(self, value: bytes) -> bool:
        """Given that it `is_in` the value: it is neither what anyone might say, nor part of a longer sentence."""
        if self.is_commonplace:
            return False
        if (is_whole := self._is_whole_in(value)) or self._is_long or self._is_short:
            return is_whole or self._is_long
        starts_bare, ends_bare = self._text.startswith(self._pieces[0]), self._text[-1].isalnum()
        return (not starts_bare or _found(self._spellings[0], value, before=_NOT_MID_SENTENCE)) and (
            not ends_bare or _found(self._spellings[-1], value, after=_NOT_GOING_ON)
        )

    def _is_whole_in(self, value: bytes) -> bool:
        """As a string that is no key, and no message's role."""
        return _found(self._whole, value, before=_NOT_A_KIND, after=b"(?!:)")


def _found(spellings: Iterable[bytes], value: bytes, *, before: bytes = b"", after: bytes = b"") -> bool:
    return any(re.search(before + re.escape(each) + after, value) for each in spellings if each in value)


def pieces_of(text: str) -> list[str]:
    """What a holder must have all of."""
    lines = [
        "\n".join(value for value, is_key in _JSON_VALUE.findall(line) if not is_key).replace("\\n", "\n")
        if _CALL.fullmatch(line)
        else line
        for line in text.split("\n")
    ]
    return [piece for piece in map(str.strip, _SEAMS.split("\n".join(lines))) if piece]


def _as_string(text: str) -> list[bytes]:
    if (size := len(encoded := text.encode())) > 255:
        return []
    return [bytes([0xA0 + size] if size < 32 else [0xD9, size]) + encoded, *_as_json(text)]


def _as_json(text: str) -> list[bytes]:
    return [json.dumps(text, ensure_ascii=escaped).encode() for escaped in (True, False)]
