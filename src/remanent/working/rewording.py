"""Give a message a new text, and leave the rest of it: images, tool calls, ids and unknown fields."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from remanent.erasure.provenance import GAP
from remanent.errors import InvalidInput
from remanent.store.queries import Version
from remanent.working import structure
from remanent.working.values import Message

_TEXTS = ("text", "refusal", "output", "content")
_ARGUMENTS = ("arguments", "input", "args")
_WORD = re.compile(r"\w{3,}")


@dataclass
class _Part:
    """What gives some lines of the text. Without a key, it is only marked there, as an image is."""

    text: str
    holder: Message
    key: str | None = None
    lines: list[str] = field(default_factory=list)

    @property
    def opening(self) -> str:
        return f"{self.holder.get('name') or 'tool'}("

    def write(self) -> None:
        text = "\n".join(self.lines)
        if self.key not in _ARGUMENTS:
            if self.key:
                self.holder[self.key] = text
        elif text != self.text and text.startswith(self.opening) and text.endswith(")"):
            arguments = text[len(self.opening) : -1]
            try:
                self.holder[self.key] = arguments if isinstance(self.holder[self.key], str) else json.loads(arguments)
            except ValueError:
                raise InvalidInput("This tool call's arguments must stay JSON.") from None


def corrected(version: Version, text: str) -> bytes:
    """The payload of a record that now has this text."""
    if version.record.form != "message" or not version.payload:
        return version.payload
    message = json.loads(version.payload)
    _reword(message, text)
    return json.dumps(message).encode()


def cut(version: Version, rest: str) -> bytes:
    """Likewise, and any other field that has one of the words that were taken out goes too."""
    if version.record.form == "message" and version.payload:
        with suppress(InvalidInput, ValueError):  # better only its text than a forgotten word
            message = json.loads(corrected(version, rest))
            gone = _words(version.record.text) - _words(f"{rest} {GAP}")
            for holder, key in structure.free_strings(message):
                if gone & _words(holder[key]):
                    holder[key] = GAP
            return json.dumps(message).encode()
    return b""


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _reword(message: Message, text: str) -> None:
    parts = list(_parts_of_message(message))
    old = [(line, part, number) for part in parts if part.text for number, line in enumerate(part.text.split("\n"))]
    new = text.split("\n")
    prose = next((part for part in parts if part.key and part.key not in _ARGUMENTS), None)
    for change, start, end, *stretch in SequenceMatcher(None, [line for line, _, _ in old], new).get_opcodes():
        for place, line in enumerate(new[slice(*stretch)], start):
            _, part, number = old[max(min(place, end - 1), 0)] if old else ("", _Part("", {}), 0)
            if part.key and part.key not in _ARGUMENTS:
                prose = part
            elif change != "equal" and not (part.key and (line.startswith(part.opening) or (number and place < end))):
                if prose is None:
                    parts.append(prose := _new_prose(message))
                part = prose
            part.lines.append(line)
    for part in parts:
        part.write()
    _drop_empty_blocks(message)


def _parts_of_message(message: Message) -> Iterator[_Part]:
    """In the order in which `messages.read` joins them."""
    if "role" not in message:
        yield from _parts_of_block(message)
        return
    yield from _parts_at(message, "content")
    yield from _parts_at(message, "refusal")
    for call in filter(None, message.get("tool_calls") or [message.get("function_call")]):
        yield _call(call)


def _parts_at(holder: Message, key: str) -> Iterator[_Part]:
    if isinstance(value := holder.get(key), str):
        yield _Part(_text_of(value), holder, key)
    elif isinstance(value, dict):
        yield from _parts_of_block(value)
    elif isinstance(value, list):
        value[:] = [{"type": "text", "text": each} if isinstance(each, str) else each for each in value]
        for block in value:
            yield from _parts_at({key: block}, key)


def _parts_of_block(block: Message) -> Iterator[_Part]:
    kind, source = str(block.get("type")), block.get("source")
    if kind.endswith(("thinking", "reasoning", "compaction")):
        return
    if kind.endswith(("tool_use", "function_call", "tool_call")):
        yield _call(block)
    elif key := next((key for key in _TEXTS if block.get(key) is not None), None):
        yield from _parts_at(block, key)
    elif isinstance(source, dict) and source.get("type") == "text":
        yield from _parts_at(source, "data")
    else:
        yield _Part(_text_of([block]), block)


def _call(call: Message) -> _Part:
    fields = call.get("function") or call.get("custom") or call
    text = structure.read({"role": "assistant", "tool_calls": [call]}).text
    return _Part(text, fields, next((key for key in _ARGUMENTS if key in fields), None))


def _text_of(content: Any) -> str:
    return structure.read({"role": "user", "content": content}).text


def _new_prose(message: Message) -> _Part:
    """A place for words in a message that has none."""
    key = "content" if "role" in message else "output"
    if isinstance(blocks := message.get(key), list):
        kinds = [str(block.get("type")) for block in structure.blocks(message, key)]
        is_input = key == "output" or any(kind.startswith("input_") for kind in kinds)
        block = {"type": "input_text" if is_input else "text", "text": ""}
        blocks.insert(kinds.index("tool_use") if "tool_use" in kinds else len(blocks), block)
        return _Part("", block, "text")
    if "role" not in message or blocks:
        raise InvalidInput("This item has no words of its own. Correct a tool call as `name(arguments)`, or forget it.")
    return _Part("", message, key)


def _drop_empty_blocks(holder: Message) -> None:
    """Providers refuse them."""
    for key in ("content", "output"):
        if isinstance(blocks := holder.get(key), list):
            holder[key] = [each for each in blocks if not (isinstance(each, dict) and each.get("text") == "")]
    for block in structure.blocks(holder, "content"):
        _drop_empty_blocks(block)
