"""Chunks: the stretches of a growing list, such as a graph's messages, that a thread's checkpoints share.

A checkpoint keeps only the tail of each long list. It names the chunk before that tail, and each chunk the one before
it. A chunk is always used whole, so an item can be cut from it without changing what rests on it.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from remanent.errors import RemanentWarning
from remanent.forms import CHUNK, CHUNKS, chunks_of
from remanent.records import Record
from remanent.store.queries import Version
from remanent.working.state_cuts import MSGPACK, Frame, framed, unframed

SIZE = 8192
"""The bytes at which a tail becomes a chunk. Less would repeat less in each checkpoint, and take more reads."""
UNREADABLE = (ValueError, TypeError, LookupError, AttributeError)


class Chains:
    """Follows chunks back, and reads each once."""

    def __init__(self, latest: Callable[[Sequence[str]], dict[str, Version]]) -> None:
        self._latest = latest
        self._read: dict[str, Version] = {}

    def ending_at(self, id: str) -> list[Version]:
        """The first chunk first. Raises LookupError if one is missing."""
        chain: dict[str, Version] = {}
        earlier = [id]
        while earlier:
            if (id := earlier[0]) not in self._read:
                self._read |= self._latest([id])
            if id in chain or (chunk := self._read[id]).record.form != CHUNK:
                raise LookupError(id)
            chain[id], earlier = chunk, chunks_of(chunk.record)
        return [*reversed(chain.values())]


class _Checkpoint:
    """A payload of LangGraph's checkpointer, decoded no deeper than the items of its channels' lists."""

    def __init__(self, value: bytes) -> None:
        (self.parent, *rest), self._frames = unframed(value)
        kind, content = self._frames[0]
        if kind != MSGPACK:
            raise ValueError(kind)
        self._state = _unpacked(content)
        self.channels: dict[Any, Any] = self._state["channel_values"]
        if not isinstance(self.channels, dict):
            raise TypeError(type(self.channels))
        # By number, as a name may be cut like any other text.
        self.chunked = [[*self.channels][number] for numbers in rest for number in numbers]

    def value(self, chunked: Sequence[Any] = ()) -> bytes:
        numbers = [[*self.channels].index(name) for name in chunked]
        frames: list[Frame] = [(MSGPACK, _packed(self._state)), *self._frames[1:]]
        return framed([self.parent, numbers] if numbers else [self.parent], frames)


def split(
    record: Record,
    value: bytes,
    chains: Chains,
    find: Callable[[str], Version | None],
    add: Callable[[bytes, list[str]], str],
) -> tuple[Record, bytes]:
    """A checkpoint as it is stored: on those of its parent's chunks that its lists still start with, and on new ones.

    `find` gives a checkpoint by its key. `add` stores a chunk after at most one other, and returns its id.
    Whatever could not be put together again byte for byte stays whole.
    """
    try:
        if len(value) < SIZE or (checkpoint := _Checkpoint(value)).value() != value:
            return record, value
    except UNREADABLE:
        return record, value
    inherited = _chains_of(find(checkpoint.parent) if isinstance(checkpoint.parent, str) else None, chains)
    ends: dict[Any, str] = {}
    for name, items in checkpoint.channels.items():
        if not isinstance(items, list):
            continue
        start = 0
        for chunk in inherited.get(name, ()):
            end = start + len(_unpacked(content := value_of(chunk)))
            if _packed(items[start:end]) != content:
                break
            start, ends[name] = end, chunk.record.id
        if len(tail := _packed(items[start:])) >= SIZE:
            start, ends[name] = len(items), add(tail, [ends[name]] if name in ends else [])
        del items[:start]
    return (replace(record, details={CHUNKS: [*ends.values()]}), checkpoint.value([*ends])) if ends else (record, value)


def _chains_of(parent: Version | None, chains: Chains) -> dict[Any, list[Version]]:
    if parent is None or not (ends := chunks_of(parent.record)):
        return {}
    try:
        return dict(zip(_Checkpoint(value_of(parent)).chunked, map(chains.ending_at, ends), strict=True))
    except UNREADABLE:
        return {}


def joined(versions: Iterator[Version], chains: Chains) -> Iterator[Version]:
    """Checkpoints as they were given. One that lacks a chunk is withheld, as a damaged record is."""
    for version in versions:
        try:
            yield _joined(version, chains) if chunks_of(version.record) else version
        except UNREADABLE:
            problem = f"Part of checkpoint {version.record.id} is missing, so it is withheld. Restore or forget it."
            warnings.warn(problem, RemanentWarning, stacklevel=2)


def _joined(version: Version, chains: Chains) -> Version:
    head, _, value = version.payload.partition(b"\0")
    checkpoint = _Checkpoint(value)
    for name, end in zip(checkpoint.chunked, chunks_of(version.record), strict=True):
        checkpoint.channels[name][:0] = [item for chunk in chains.ending_at(end) for item in _unpacked(value_of(chunk))]
    return version._replace(payload=b"\0".join((head, checkpoint.value())))


def value_of(version: Version) -> bytes:
    """What follows an entry's header."""
    return version.payload.partition(b"\0")[2]


def _unpacked(content: bytes) -> Any:
    import ormsgpack

    return ormsgpack.unpackb(content, ext_hook=ormsgpack.Ext, option=ormsgpack.OPT_NON_STR_KEYS)


def _packed(value: Any) -> bytes:
    import ormsgpack

    return ormsgpack.packb(value, option=ormsgpack.OPT_NON_STR_KEYS)
