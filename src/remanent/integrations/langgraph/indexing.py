"""The words in what a graph's node wrote, each indexed once so that `recall` finds it."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from remanent.errors import InvalidInput
from remanent.records import Origin
from remanent.security.masking import mask_data
from remanent.working import structure
from remanent.working.port import Port, Watch
from remanent.working.values import Address

_ORIGINS: dict[str, Origin] = {
    "human": "user",
    "user": "user",
    "ai": "assistant",
    "assistant": "assistant",
    "tool": "tool",
}
_PROSE = re.compile(r"\w \w|[^\x00-\x7f]")
_DEEPEST = 4
_TEXTS_KEPT = 50_000
RECORDED_ELSEWHERE: WeakKeyDictionary[object, tuple[str, str]] = WeakKeyDictionary()
"""For each live `MemoryMiddleware`, the store and space in which it stores a graph's messages."""


def said_in(value: Any, name: str, depth: int = _DEEPEST) -> Iterator[tuple[Origin, str]]:
    """The text of messages, in any of the shapes that LangGraph takes; and other strings that read as prose."""
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str) and value[0] in _ORIGINS:
        value = {"role": value[0], "content": value[1]}
    elif hasattr(value, "content") and hasattr(value, "type"):
        value = {"role": value.type, "content": value.content}
    if isinstance(value, Mapping) and "role" in value and "content" in value:
        if origin := _ORIGINS.get(str(value["role"])):
            with suppress(InvalidInput):
                yield origin, structure.read({"role": "user", "content": value["content"]}).text
    elif isinstance(value, str):
        if name == "messages":
            yield "user", value
        elif _PROSE.search(value) and mask_data({name: "a b"}) == {name: "a b"}:  # not under a secret's name
            yield "tool", value
    elif depth and isinstance(value, Mapping):
        for key, inner in value.items():
            yield from said_in(inner, str(key), depth - 1)
    elif depth and isinstance(value, list | tuple):
        for inner in value:
            yield from said_in(inner, name, depth - 1)


class Indexed:
    def __init__(self, memory: Port) -> None:
        self._memory, self._watch = memory, Watch(memory)
        self._writes: dict[int, Address] = {}
        self._seen_at: dict[Address, int] = {}

    def claim(self, write: Address, texts: Collection[str]) -> list[str]:
        """Those that no stored write of the thread has indexed. They are this one's from now on."""
        earlier = {text: self._writes.get(hash((write.path[0], text))) for text in texts}
        stored = self._still_stored(set(filter(None, earlier.values())))
        new = [text for text in texts if earlier[text] not in stored]
        if len(self._writes) > _TEXTS_KEPT:
            self._writes, self._seen_at = {}, {}
        self._writes.update({hash((write.path[0], text)): write for text in new})
        return new

    def _still_stored(self, writes: set[Address]) -> set[Address]:
        if not writes:
            return writes
        mark = self._watch.mark()
        stored = {
            each
            for each in writes
            if self._seen_at.get(each) == mark or self._memory.read_entries("write", each.path, key=each.key)
        }
        self._seen_at.update(dict.fromkeys(stored, mark))
        return stored
