"""The words in what a graph's node wrote, so that `recall` finds them. A checkpoint itself is never searched."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from remanent.errors import InvalidInput
from remanent.records import Origin
from remanent.trust.redact import mask_data
from remanent.working import structure

_ORIGINS: dict[str, Origin] = {
    "human": "user",
    "user": "user",
    "ai": "assistant",
    "assistant": "assistant",
    "tool": "tool",
}
_PROSE = re.compile(r"\w \w|[^\x00-\x7f]")
_DEEPEST = 4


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
