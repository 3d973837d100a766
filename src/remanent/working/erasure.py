"""Find the stored state that holds a copy of a record's text."""

import json
import re

from remanent.store import holding, spaces
from remanent.store.database import Transaction

_FORMS = ("checkpoint", "write", "state", "item")
_DISTINCTIVE = 12
# A record's text is the message's parts on separate lines, with marks for secrets and attachments.
_SEAMS = re.compile(r"\n|\[REDACTED:[a-z-]+\]|^\[\w+\]$", re.MULTILINE)
_CALL = re.compile(r"[\w.-]+\(\{.*\}\)")
_JSON_VALUE = re.compile(r'"((?:[^"\\]|\\.)*)"(:?)')


class Holders:
    """Any value may hold any text, so all are read once. Asked again for the same texts, it reads only what is new."""

    def __init__(self, space: str) -> None:
        self._space = space
        self._texts: set[str] = set()
        self._read_upto = 0
        self._found: list[str] = []

    def of(self, transaction: Transaction, texts: set[str]) -> list[str]:
        """The ids of the checkpoints, pending writes and LangGraph items whose values hold any of these texts."""
        if not (wanted := list(filter(None, map(_pieces, texts)))):
            return []
        after, ids = (self._read_upto, self._found) if texts == self._texts else (0, [])
        self._texts, self._read_upto = texts, spaces.state(transaction, self._space).head
        stored = holding.payloads(transaction, self._space, _FORMS, after=after, ids=ids)
        self._found = list(dict.fromkeys(id for id, payload in stored if _holds(payload, wanted)))
        return self._found


def _holds(payload: bytes, wanted: list[list[set[bytes]]]) -> bool:
    value = payload.partition(b"\0")[2]  # past the entry's header
    return any(all(any(map(value.__contains__, spellings)) for spellings in pieces) for pieces in wanted)


def _pieces(text: str) -> list[set[bytes]]:
    """What a holder must have all of, each in any of its spellings."""
    lines = [
        "\n".join(value for value, is_key in _JSON_VALUE.findall(line) if not is_key).replace("\\n", "\n")
        if _CALL.fullmatch(line)
        else line
        for line in text.split("\n")
    ]
    pieces = [piece for piece in map(str.strip, _SEAMS.split("\n".join(lines))) if piece]
    if sum(len(piece.encode()) for piece in pieces) >= _DISTINCTIVE:
        return [{piece.encode(), *(each[1:-1] for each in _as_json(piece))} for piece in pieces]
    # "ok" is part of many words, so a short text counts only as a whole string: in JSON, or in MessagePack.
    if pieces and len(whole := text.encode()) < 32:
        return [{bytes([0xA0 + len(whole)]) + whole, *_as_json(text)}]
    return []


def _as_json(text: str) -> list[bytes]:
    return [json.dumps(text, ensure_ascii=escaped).encode() for escaped in (True, False)]
