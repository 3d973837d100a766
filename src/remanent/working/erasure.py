"""Find the stored state that holds a copy of a record's text."""

import json
import re
from collections.abc import Iterable

from remanent.records import Record
from remanent.store.ledger import Ledger
from remanent.store.listing import walk

_FORMS = ("checkpoint", "write", "state", "item")
_DISTINCTIVE = 12
# A record's text is the message's parts on separate lines, with marks for secrets and attachments.
_SEAMS = re.compile(r"\n|\[REDACTED:[a-z-]+\]|^\[\w+\]$", re.MULTILINE)
_CALL = re.compile(r"[\w.-]+\(\{.*\}\)")
_JSON_VALUE = re.compile(r'"((?:[^"\\]|\\.)*)"(:?)')


def holders_of(ledger: Ledger, records: Iterable[Record]) -> list[str]:
    """The ids of the checkpoints, pending writes and LangGraph items whose values hold the text of these records."""
    wanted: list[list[set[bytes]]] | None = None
    holders = []
    for form in _FORMS:
        for version in walk(ledger.transaction, ledger.space, form=form):
            if wanted is None:
                wanted = [pieces for record in records if (pieces := _pieces(record.text))]
            if not wanted:
                return []
            value = version.payload.partition(b"\0")[2]
            if any(all(any(each in value for each in spellings) for spellings in pieces) for pieces in wanted):
                holders.append(version.record.id)
    return holders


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
