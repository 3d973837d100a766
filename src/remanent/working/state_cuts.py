"""Cut a text out of a caller's value that is stored as JSON or MessagePack, and leave the rest as it is."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from remanent.erasure.provenance import GAP
from remanent.working.payload_scan import DISTINCTIVE, pieces_of

PLAIN = "plain"
"""The tag of an item that is stored as JSON."""
MSGPACK = "msgpack"
Frame = tuple[str, bytes]
"""A serialised value, after the name of its format."""
_KINDS = ("type", "role")
_SPEAKERS = ("user", "human", "ai", "assistant", "system")


def framed(label: Any, frames: Sequence[Frame]) -> bytes:
    """The payload of a graph's checkpoint or pending write: a line of JSON, and then its values."""
    head = json.dumps([label, [(kind, len(content)) for kind, content in frames]]).encode()
    return b"".join((head, b"\n", *(content for _, content in frames)))


def unframed(payload: bytes) -> tuple[Any, list[Frame]]:
    start = payload.index(b"\n") + 1
    label, sizes = json.loads(payload[:start].decode())
    frames = []
    for kind, size in sizes:
        frames.append((kind, payload[start : start + size]))
        start += size
    return label, frames


@dataclass(slots=True)
class _Extension:
    """LangGraph stores an object as a MessagePack extension that holds [module, class, fields, ...]."""

    code: int
    value: Any


class Placement(NamedTuple):
    """For a stretch of a list that is stored in chunks: where else in that list the text is."""

    earlier: int = 0
    """In how many of the items before."""
    is_later: bool = False


def strings_in(form: str, tag: str, payload: bytes) -> Iterator[str]:
    """Raises ValueError for a value that can't be read."""
    stack = [_decoded(frame) for frame in _frames(form, tag, payload)[1]]
    while stack:
        value = stack.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list | _Extension):
            stack += (
                [value.value] if isinstance(value, _Extension) else value.values() if isinstance(value, dict) else value
            )


class Cutter:
    """`rest` takes the text's place. Of several messages in a list that are a short text, only the `nth` goes."""

    def __init__(self, text: str, rest: str | None = None, nth: int | None = None) -> None:
        self._text, self._rest, self._nth = text, rest or GAP, nth
        self._pieces = sorted(pieces_of(text), key=len, reverse=True)
        self._hides_a_secret = "[REDACTED:" in text

        self._placements: dict[int, Placement] = {}

    def payload(self, form: str, tag: str, payload: bytes, placements: Sequence[Placement] = ()) -> bytes:
        """`placements` has one for each of its stretches. Raises ValueError for a value that can't be read."""
        label, frames = _frames(form, tag, payload)
        values = list(map(_decoded, frames))
        stretches = _stretches(label, values[0]) if placements else []
        self._placements = dict(zip(map(id, stretches), placements, strict=True))
        cut = [
            (kind, content if (rest := self._value(value)) == value else _encoded(kind, rest))
            for (kind, content), value in zip(frames, values, strict=True)
        ]
        return cut[0][1] if label is None else framed(label, cut)

    def counts(self, form: str, tag: str, payload: bytes) -> list[int]:
        """How many items have the text: of a chunk, or of each list of a checkpoint that continues one."""
        label, frames = _frames(form, tag, payload)
        return [sum(self._value(item) != item for item in each) for each in _stretches(label, _decoded(frames[0]))]

    def string(self, value: str) -> str:
        if value == self._text or (self._text in value and len(self._text.encode()) >= DISTINCTIVE):
            return value.replace(self._text, self._rest)
        if self._hides_a_secret and any(piece in value for piece in self._pieces):
            return GAP  # the value has the secret itself, somewhere beside the rest
        for piece in self._pieces:
            if value.strip() == piece or (piece in value and len(piece.encode()) >= DISTINCTIVE):
                value = value.replace(piece, GAP)
        return value

    def _value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.string(value)
        if isinstance(value, _Extension):
            parts = value.value  # each has its place, so none is left out
            return _Extension(value.code, list(map(self._value, parts)) if isinstance(parts, list) else parts)
        if isinstance(value, dict):
            return {self._key(key): inner if key in _KINDS else self._value(inner) for key, inner in value.items()}
        if not isinstance(value, list):
            return value
        if _content_of(value) is not None:
            return [value[0], self._value(value[1])]
        cut = list(map(self._value, value))
        changed = [number for number, each in enumerate(cut) if each != value[number]]
        if self._nth is not None and changed:
            placement = self._placements.get(id(value), Placement())
            if (nth := self._nth - placement.earlier) < 0 or (nth >= len(changed) and placement.is_later):
                return value
            only = changed[min(nth, len(changed) - 1)]
            cut, changed = [*value[:only], cut[only], *value[only + 1 :]], [only]
        emptied = {number for number in changed if _is_emptied(cut[number])}
        return [each for number, each in enumerate(cut) if number not in emptied]

    def _key(self, key: Any) -> Any:
        return self.string(key) if isinstance(key, str) and len(key.encode()) >= DISTINCTIVE else key


def _stretches(label: Any, value: Any) -> list[Any]:
    """A chunk is one list. A checkpoint's label numbers the channels whose lists continue chunks."""
    if label is None:
        return [value]
    return [[*value["channel_values"].values()][number] for numbers in label[1:] for number in numbers]


def _content_of(value: Any) -> Any:
    """That of a message which can be left out. A tool's call or result can't: its other half would be refused."""
    if isinstance(value, _Extension) and isinstance(value.value, list) and len(value.value) > 2:
        value = value.value[2]
    if isinstance(value, list):
        return value[1] if len(value) == 2 and value[0] in _SPEAKERS and isinstance(value[1], str) else None
    is_plain = isinstance(value, dict) and not value.get("tool_calls") and "tool_call_id" not in value
    return value.get("content") if is_plain and not value.keys().isdisjoint(_KINDS) else None


def _is_emptied(value: Any) -> bool:
    content = _content_of(value)
    if isinstance(content, list) and all(
        isinstance(each, dict) and isinstance(each.get("text"), str) for each in content
    ):
        content = "".join(each["text"] for each in content)
    return isinstance(content, str) and GAP in content and not re.search(r"\w", content.replace(GAP, ""))


def _frames(form: str, tag: str, payload: bytes) -> tuple[Any, list[Frame]]:
    if form in ("checkpoint", "write"):
        return unframed(payload)
    return None, [("json" if form == "state" or tag == PLAIN else tag, payload)]


def _decoded(frame: Frame) -> Any:
    """A value in any other format, such as an encrypted one, is left as its bytes."""
    import ormsgpack

    def extension(code: int, content: bytes) -> _Extension:
        return _Extension(code, _decoded((MSGPACK, content)))

    kind, content = frame
    if kind == MSGPACK:
        return ormsgpack.unpackb(content, ext_hook=extension, option=ormsgpack.OPT_NON_STR_KEYS)
    return json.loads(content) if kind == "json" else content


def _encoded(kind: str, value: Any) -> bytes:
    import ormsgpack

    if kind == "json":
        return json.dumps(value).encode()
    options = ormsgpack.OPT_NON_STR_KEYS | ormsgpack.OPT_PASSTHROUGH_DATACLASS
    return ormsgpack.packb(value, lambda each: ormsgpack.Ext(each.code, _encoded(kind, each.value)), options)
