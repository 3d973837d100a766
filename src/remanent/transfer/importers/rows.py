"""Messages and notes as named fields, whether from a table's rows or from JSON objects."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

from remanent import messages
from remanent.errors import InvalidInput
from remanent.records import KINDS
from remanent.security.masking import mask
from remanent.transcripts.turns import mapping
from remanent.transfer.importers.citations import without_markers
from remanent.transfer.importers.columns import Columns, columns_of
from remanent.transfer.importers.items import Found, Identity, Item, Skip, accounted, label, turn
from remanent.transfer.importers.json_stream import Entry
from remanent.transfer.importers.times import Times

_ROLES = {role: role for role in ("user", "assistant", "system", "developer", "tool", "function")}
_ROLES |= {"human": "user"} | dict.fromkeys(("ai", "gpt", "model", "bot"), "assistant")
_TIME_OF_DAY = re.compile(r"\d\d?(?::\d\d| ?[ap]m)", re.IGNORECASE)
_CALLS = ("tool_calls", "function_call", "refusal")
# For each field that says whether a person wrote the message, the role if it is true, and if it is false.
_ROLE_FLAGS = {
    **dict.fromkeys(("isCreatedByUser", "is_user", "isUser"), ("user", "assistant")),
    **dict.fromkeys(("is_bot", "isBot"), ("assistant", None)),
}


def fields_of(value: Any, text_column: str | None) -> dict[str, Any]:
    """LangChain and many logs keep the message one level down."""
    if isinstance(value, str):
        return {text_column or "text": value}
    fields = mapping(value)
    for name in ("data", "kwargs", "message"):
        if "content" in mapping(fields.get(name)):
            return {key: inner for key, inner in fields.items() if key != name} | mapping(fields[name])
    return fields | {"content": None} if "content" not in fields and any(map(fields.get, _CALLS)) else fields


def from_json(entries: Iterable[Entry | Skip], times: Times, text_column: str | None) -> Found:
    header, rows = None, Rows(times, text_column)
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, Skip):
            yield entry
            continue
        if entry.header is not header:
            header = entry.header
            rows = Rows(times, text_column, header)
        yield from rows.read(fields_of(entry.value, text_column), f"entry {number:,}")


class Rows:
    """Reads the rows of one list. `header` is what the object around it says of them all."""

    def __init__(self, times: Times, text_column: str | None, header: dict[str, Any] | None = None) -> None:
        self._times, self._text_column = times, text_column
        header = header or {}
        about = columns_of(tuple(header))
        self._thread = label(_cell(header, about.thread))
        self._id = label(header.get("id") or header.get("uuid")) or ""
        self._title = label(_cell(header, about.title) or header.get("name"))
        self._at = times.read_or_none(_cell(header, about.at))
        self._opening = ""

    def read(self, fields: dict[str, Any], where: str) -> Found:
        return accounted(self._read(fields, where), where)

    def identity(self, fields: dict[str, Any]) -> Identity | None:
        """What a message is known by if it was imported as a row, as earlier releases read the exports of some apps."""
        return next(
            (each.identity() for each in self.read(fields_of(fields, None), "") if isinstance(each, Item)), None
        )

    def _read(self, fields: dict[str, Any], where: str) -> Found:
        columns = columns_of(tuple(fields), self._text_column)
        if not columns.has_text:
            return
        written = _cell(fields, columns.at)
        time_of_day = label(_cell(fields, columns.time_of_day)) or ""
        if label(written) and ":" not in str(written) and _TIME_OF_DAY.match(time_of_day):
            written = f"{written} {time_of_day}"
        try:
            at = self._times.read(written, where)
            said = _said(fields, columns)
        except InvalidInput:
            yield Skip("content that is not text")
            return
        except ValueError:
            yield Skip("unreadable date", f"{where}: {mask(str(written))[:40]!r}")
            return
        for speaker, text in said:
            if text.strip():
                yield without_markers(_in_role(self._item(fields, columns, speaker, text, at), fields, columns))
            else:
                yield Skip("no text")

    def _item(self, fields: dict[str, Any], columns: Columns, speaker: str | None, text: str, at: str | None) -> Item:
        thread = label(_cell(fields, columns.thread)) or self._thread
        kind = (label(_cell(fields, columns.kind)) or "").lower()
        used = {
            *columns._replace(title=None, time_of_day=None, kind=columns.kind if kind in KINDS else None),
            "metadata",
            *_CALLS,
        }
        metadata = {key: value for key, value in fields.items() if key not in used and value not in (None, "")}
        if "metadata" in fields:
            metadata |= mapping(fields["metadata"]) or ({"metadata": given} if (given := fields["metadata"]) else {})
        if self._title:
            metadata.setdefault("title", self._title)
        if (role := _role(fields, columns)) and role != speaker:
            metadata["role"] = role
        # Only the thread and time that the file gives go in the key: it must not depend on other rows.
        key = f"{thread or ''}\n{speaker or ''}\n{_instant(at)}"
        if columns.holds_notes or kind in ("semantic", "procedural") or not (speaker or thread):
            kind = kind if kind in KINDS else "semantic"
            return Item(text, "note", kind, at or self._at, speaker, thread, metadata, key=key)
        if not thread:
            if not self._opening and speaker not in ("system", "developer"):
                opening = f"{self._id}\n{_instant(at or self._at)}\n{mask(text[:1000])}"
                self._opening = blake2b(opening.encode(errors="replace"), digest_size=5).hexdigest()
            thread = f"chat-{self._opening}" if self._opening else None
            key += "" if at else self._opening  # or the "Thanks" of one chat would be that of every other
        self._at = at or self._at
        return turn(text, speaker, thread, self._at, metadata=metadata, key=key)


def _cell(fields: dict[str, Any], name: str | None) -> Any:
    return None if name is None else fields.get(name)


def _instant(at: str | None) -> str:
    if at is None:
        return ""
    time = datetime.fromisoformat(at)
    return (time.astimezone(UTC) if time.tzinfo else time).isoformat()


def _role(fields: dict[str, Any], columns: Columns) -> str | None:
    if role := label(_cell(fields, columns.role) or mapping(_cell(fields, columns.name)).get("role")):
        return _ROLES.get(role.lower(), role)
    return _ROLES.get((label(fields.get("type")) or "").lower())


def _in_role(item: Item, fields: dict[str, Any], columns: Columns) -> Item:
    """A model or a tool may have a name, as a person does. Its role is then the speaker."""
    role = _role(fields, columns)
    role = role if role in _ROLES and role != "user" else None
    for name in _ROLE_FLAGS.keys() & fields.keys():
        if (flag := str(fields[name]).strip().lower()) in ("true", "1", "false", "0"):
            role = role or _ROLE_FLAGS[name][flag in ("false", "0")]
    if role is None or item.speaker in _ROLES or not columns.text:
        return item
    named = {"name": item.speaker} if item.speaker else {}
    return item._replace(speaker=role, metadata=named | (item.metadata or {}))


def _said(fields: dict[str, Any], columns: Columns) -> list[tuple[str | None, str]]:
    """Who said what: a row is one message, or a question and its answer."""
    if not columns.text:
        return [("user", _text(_cell(fields, columns.question))), ("assistant", _text(_cell(fields, columns.answer)))]
    who = _cell(fields, columns.name)
    name = label(mapping(who).get("name") or who)
    speaker = _ROLES.get(name.lower(), name) if name else _role(fields, columns)
    text = _text(fields[columns.text], **{name: fields[name] for name in _CALLS if fields.get(name)})
    title = label(_cell(fields, columns.title)) or ""
    is_the_chats = not columns.holds_notes and (columns.thread or _role(fields, columns) or speaker in _ROLES)
    return [(speaker, text if is_the_chats or text == title else ": ".join(filter(None, (title, text))))]


def _text(content: Any, **calls: Any) -> str:
    if isinstance(content, str | int | float) and not calls:
        return str(content).strip()
    return messages.read({"role": "assistant", "content": mapping(content).get("parts", content), **calls}).text.strip()
