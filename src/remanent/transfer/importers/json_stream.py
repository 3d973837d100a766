"""The entries of a JSON or JSON Lines file of any size, one at a time.

`json` parses each entry. The streaming parsers refuse or alter what real exports hold: half an emoji, NaN, a long id.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from remanent.errors import InvalidInput
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Skip, unread

MAX_ENTRY = 32_000_000
MAX_CONTAINERS = 1_000_000  # in one entry: each takes some 60 bytes
_MAX_WRAPPING = 8
_WINDOW = 4_000_000
_FIRST_READ = 65_536
_LONGEST_LITERAL = 64
_LISTS = frozenset(
    (
        *("messages", "conversation", "conversations", "chat", "chats", "history", "chat_history", "turns"),
        *("sessions", "threads", "memories", "notes", "facts", "entities", "relations"),
        *("results", "data", "items", "records", "rows", "entries"),
    )
)
_CONTENT = frozenset(("role", "text", "content", "memory", "mapping", "chat_messages"))
_SECTIONS = ("chats", "left_chats")  # of Telegram's export, each {"about": ..., "list": [...]}
_SPACE = re.compile(r"[\s\ufeff]*")
_decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_TOO_LARGE = object()


class Entry(NamedTuple):
    value: Any
    header: dict[str, Any]
    """The other fields of the objects around its list. The entries of one list share this very dict."""


def read(file: File) -> Iterator[Entry | Skip]:
    with file.text() as stream:
        yield from entries(stream, file.name)


def entries(stream: IO[str], name: str) -> Iterator[Entry | Skip]:
    """Lists are opened, and so are the objects that only wrap one, such as `{"messages": [...]}`.

    What is in such an object's other lists is counted as skipped.
    """
    cursor = _Cursor(stream, name)
    header: dict[str, Any] = {}
    while cursor.peek():
        yield from cursor.entries(header, _MAX_WRAPPING)


def _opened(value: Any, header: dict[str, Any], depth: int) -> Iterator[Entry | Skip]:
    if isinstance(value, list) and depth:
        header = dict(header)
        for each in value:
            yield from _opened(each, header, depth - 1)
    elif isinstance(value, dict) and depth and (lists := _wrapped_lists(value)):
        header = header | {key: inner for key, inner in value.items() if key not in lists}
        for key in lists:
            yield from _opened(value[key], header, depth - 1)
        yield from unread(value, lists)
    else:
        yield Entry(value, header)


def _wrapped_lists(fields: dict[str, Any]) -> list[str]:
    if not _CONTENT.isdisjoint(fields):
        return []
    lists = [key for key, inner in fields.items() if _is_wrapped(key, inner, fields)]
    return lists if lists and _CONTENT.isdisjoint(map(str.lower, fields)) and not _is_tree(fields) else []


def _is_wrapped(key: str, value: Any, fields: dict[str, Any]) -> bool:
    if isinstance(value, list):
        return key.lower() in _LISTS or (key == "list" and fields.keys() <= {"about", "list"})
    return key in _SECTIONS and isinstance(value, dict) and ("list" in value or "about" in fields)


def _is_tree(fields: dict[str, Any]) -> bool:
    """LibreChat's messages are read together, to tell which branch is on screen."""
    first = fields["messages"][0] if isinstance(fields.get("messages"), list) and fields["messages"] else None
    return (isinstance(first, dict) and "isCreatedByUser" in first) or fields.keys() >= {"exportAt", "branches"}


class _Cursor:
    """A window on the text. A value that fits is parsed whole; a list that doesn't is walked."""

    def __init__(self, stream: IO[str], name: str) -> None:
        self._stream, self._name = stream, name
        self._text, self._at = "", 0
        self._lines_passed = self._characters_passed = 0

    def peek(self) -> str:
        """The next character that isn't white space, or "" at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read(_FIRST_READ):
                return self._text[self._at : self._at + 1]

    def entries(self, header: dict[str, Any], depth: int) -> Iterator[Entry | Skip]:
        opener = self.peek()
        walkable = depth and opener in ("[", "{")
        value = self._value(_FIRST_READ if opener == "[" else _WINDOW) if walkable else self._whole()
        if value is not _TOO_LARGE:
            yield from _opened(value, header, depth)
        elif opener == "[":
            header = dict(header)
            for _ in self._members("]"):
                yield from self.entries(header, depth - 1)
        else:
            yield from self._large_object(header, depth - 1)

    def _large_object(self, header: dict[str, Any], depth: int) -> Iterator[Entry | Skip]:
        fields: dict[str, Any] = {}
        is_wrapper, size = False, 0
        for _ in self._members("}"):
            start = self._characters_passed + self._at
            if self.peek() != '"':
                raise self._unexpected()
            key = self._whole()
            self._pass(":")
            empty: Any = {"[": [], "{": {}}.get(self.peek())
            if empty is not None and _wrapped_lists(fields | {key: empty})[-1:] == [key]:
                is_wrapper = True
                yield from self.entries(header | fields, depth)
            else:
                fields[key] = self._whole()
                size += self._characters_passed + self._at - start
                if size > MAX_ENTRY or len(fields) > 10_000:
                    raise self._too_large()
        yield from unread(fields, ()) if is_wrapper else [Entry(fields, header)]

    def _members(self, closer: str) -> Iterator[None]:
        self._at += 1
        while self.peek() != closer:
            yield
            if self.peek() != closer:
                self._pass(",")
        self._at += 1

    def _pass(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._unexpected()
        self._at += 1

    def _whole(self) -> Any:
        self.peek()
        if (value := self._value(MAX_ENTRY)) is _TOO_LARGE:
            raise self._too_large()
        return value

    def _value(self, limit: int) -> Any:
        while True:
            problem = None
            try:
                value, end = _decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                problem = error.msg.removesuffix(" at").removesuffix(" starting")
                end = len(self._text) if problem == "Unterminated string" else error.pos
            except RecursionError:
                raise self._error("is nested far deeper than any export", "Check where it came from.") from None
            except ValueError:
                raise self._error("has a number with thousands of digits", "Put it in quotes.") from None
            left = len(self._text) - self._at
            if len(self._text) - end < _LONGEST_LITERAL:  # the window's edge may have cut it
                if problem and left >= limit:
                    return _TOO_LARGE
                if self._read(max(_FIRST_READ, min(left, limit - left))):
                    self._check_containers()
                    continue
            self._at = end
            if problem:
                raise self._unexpected(problem)
            return value

    def _read(self, count: int) -> bool:
        if more := self._stream.read(count):
            self._lines_passed += self._text.count("\n", 0, self._at)
            self._characters_passed += self._at
            self._text = self._text[self._at :]
            self._text += more
            self._at = 0
        return bool(more)

    def _check_containers(self) -> None:
        if len(self._text) > _WINDOW + _FIRST_READ and self._text.count("{") + self._text.count("[") > MAX_CONTAINERS:
            raise self._too_large()

    def _unexpected(self, problem: str = "") -> InvalidInput:
        if not self.peek():
            return self._error("is not JSON to its end: it is cut off", "Export, download or copy it again.")
        return self._error(f"is not JSON ({problem or 'Unexpected character'})", "Mend it there, or export it again.")

    def _too_large(self) -> InvalidInput:
        limits = f"{MAX_ENTRY:,} characters or {MAX_CONTAINERS:,} lists and objects"
        return self._error(f"has one conversation or record of over {limits}", "Split it or take it out.")

    def _error(self, cause: str, remedy: str) -> InvalidInput:
        line = self._lines_passed + self._text.count("\n", 0, self._at) + 1
        return InvalidInput(f"{self._name} {cause}, at line {line:,}. {remedy}")
