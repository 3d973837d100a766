"""The plain data that callers get back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

Kind = Literal["episodic", "semantic", "procedural"]
Origin = Literal["user", "assistant", "tool", "import"]
Access = Literal["read", "write", "erase", "own"]
Progress = Callable[[int, int], None]
"""Called with how much is done, and how much there is in all."""
KINDS: tuple[Kind, ...] = ("episodic", "semantic", "procedural")
ORIGINS: tuple[Origin, ...] = ("user", "assistant", "tool", "import")
CATEGORIES = (
    "name", "home", "work", "family", "health", "rule", "plan", "todo", "self", "taste", "habit", "thing", "people",
    "event",
)  # fmt: skip
"""What a fact can be about, in the order of a profile."""
UPCOMING = ("plan", "todo")


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """Something said or learned."""

    id: str
    text: str
    kind: Kind
    at: datetime
    """When it was said, in the zone in which it was said."""
    speaker: str | None = None
    thread: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    origin: Origin = "user"
    sources: tuple[str, ...] = ()
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    """None: it still holds."""
    pinned: bool = False
    expires_at: datetime | None = None
    form: str = "note"
    """How it came to be: "message" from `add`, "note" from `remember`, or the name of what derived it."""
    details: dict[str, Any] = field(default_factory=dict, hash=False, repr=False)
    """What Remanent itself knows of a record of this form. `metadata` is the caller's."""
    importance: float = 0.0
    """From 0 to 1."""
    author: str = field(default="", compare=False)
    """The id of the key that signed this version and then, after a slash, the delegate that it acted for."""
    receipt: str | None = field(default=None, compare=False, repr=False)
    """Only as a write returns it. Given to `verify` later, it proves that the log still holds that write."""


def outdated_since(record: Record) -> date | None:
    """The day on which a later fact closed it, or one of its facts. A plan that only lapses has none."""
    is_outdated = record.kind == "episodic" or "closed_by" in record.details
    return record.valid_until.date() if record.valid_until and is_outdated else None


def days_of(fact: Record) -> str:
    """The day or days that a plan, to-do or event names; "" for none."""
    return " to ".join(dict.fromkeys(fact.details.get("when", ())))


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit(Record):
    """A record that answers a query. For a long record, `text` is the passage that matched."""

    score: float
    why: dict[str, float] = field(hash=False)
    """Each signal's share of the match."""
    space: str | None = None
    """Set on a hit from another space, which `also` named."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    """Memories laid out for a prompt."""

    text: str
    tokens: int
    hits: list[Hit]

    def __bool__(self) -> bool:
        return bool(self.text)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    text: str
    citations: list[Hit]
    known: bool

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True, kw_only=True)
class Entity:
    """A person, place or system."""

    name: str
    facts: int
    linked: list[str]
    """The others that its facts name."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ThreadSummary:
    """A conversation, as `threads` lists it."""

    name: str
    first_at: datetime
    last_at: datetime
    messages: int
    opening: str
    """The start of its first message."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """A stretch of a longer list, as `browse` gives it."""

    records: list[Record]
    start: int
    """How many come before it."""
    total: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Grant:
    """What a delegate may do."""

    id: str
    name: str
    spaces: tuple[str, ...] | None
    """None: every space."""
    access: tuple[Access, ...]
    expires_at: datetime | None = None
    revoked: bool = False
    public_key: str | None = None
    client: str | None = field(default=None, repr=False)
    """The id of the OAuth client that it was given to."""
    token: str | None = field(default=None, repr=False)
    """Only as `grant` returns it: the store keeps just its hash."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """One entry of a record's history. `record` is what it became, or None once that is erased."""

    sequence: int
    operation: str
    at: datetime
    author: str
    record: Record | None

    @property
    def text(self) -> str | None:
        return self.record.text if self.record else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Verification:
    """The result of checking a space against its log."""

    ok: bool
    entries: int
    head: str
    """Keep it, and `owner`, somewhere else: given back to `verify`, they expose a rollback or a rewritten log."""
    owner: str
    problems: list[str]

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    """What a space holds, and the background work that is still to do."""

    location: str
    space: str
    embedder: str
    records: int
    pending: int
    """Jobs not yet done, failed ones included."""
    failures: list[str]
    llm: str | None = None
    llm_calls: int = 0
    llm_input_tokens: int = 0
    llm_output_tokens: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Exported:
    location: str
    format: str
    spaces: list[str]
    records: int
    encrypted: bool
    owner: str
    """The public key that signs a bundle."""
    expires_at_epoch: int | None = None
    """On Walrus."""
