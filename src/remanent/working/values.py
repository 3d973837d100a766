"""The plain data that the operations of working memory take and give."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from remanent.records import Origin, Record

Form = Literal["block", "checkpoint", "file", "item", "passage", "state", "write"]
Message = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Address:
    """Where an entry is: a path of folders, and a key in the last. Without a key, all that is in or under `path`."""

    path: tuple[str, ...]
    key: str | None = None


@dataclass(frozen=True, slots=True)
class Put:
    """An entry to store. `text` is masked and searched; `payload` and `tag` come back as they are."""

    path: tuple[str, ...]
    key: str
    text: str = ""
    payload: bytes = b""
    tag: str = ""
    origin: Origin = "assistant"
    ttl: float | None = None
    """Seconds after which it is erased, unless it is renewed."""
    expected: int | None = None
    """The version that it must replace, or 0 if there must be none; else `Conflict`."""
    overwrite: bool = True
    part_of: str | None = None
    """For a pending write, the key of its checkpoint."""
    moved_from: Address | None = None
    """An entry that goes, and whose history this one takes over. `expected` is then that entry's version."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    id: str
    path: tuple[str, ...]
    key: str
    text: str
    payload: bytes
    tag: str
    origin: Origin
    created: datetime
    updated: datetime
    version: int
    position: int
    part_of: str | None
    renewable: bool
    """Whether enough of its time has passed for a renewal to be worth a write."""
    score: float | None = None

    @property
    def address(self) -> Address:
        return Address(self.path, self.key)


@dataclass(frozen=True, slots=True, kw_only=True)
class Transcript:
    """A thread's messages as of the log entry `head`: all that were asked for if `whole`, else just the new ones."""

    messages: list[Message]
    head: int
    whole: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Window:
    """The part of a thread that fits a budget."""

    messages: list[Message]
    """Ready to send: the system messages, any summary, then the newest messages."""
    tokens: int
    summary: Record | None
    """Its `sources` are the messages that it covers."""
    trimmed: bool
    """Whether there are messages that it neither holds nor summarises."""
    intact: bool = False
    """Whether it is the whole thread, and nothing in it can have changed since a model's thinking was stored."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkpoint:
    """Working state, as it stood at one point of a thread."""

    name: str
    state: Any
    at: datetime
    position: int
