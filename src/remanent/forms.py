"""The registry of record forms: each one's details, its links to other records, and what may be done with it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

from remanent.records import Record


class Relation(Enum):
    """How a record rests on another."""

    STATES = auto()
    """A fact, on a message that states it."""
    QUOTES = auto()
    """A short answer's fact, on the question in its text."""
    CONFIRMS = auto()
    """A note, on a message that says it again."""
    MARKS = auto()
    """A `repeat`, on the message in which it marks a fact's words."""
    WITHDRAWS = auto()
    """A `withdrawal`, on the message in which it marks the words of a wrong fact."""
    COPIES = auto()
    """A fork's message, on its original."""
    PART_OF = auto()
    """A pending write on its checkpoint, or a pointer on its target."""
    SUMMARISES = auto()
    INFERS = auto()
    """A reflection, on its evidence."""
    DRAWS_ON = auto()
    """A plan, on what it was drafted from."""
    CLOSES = auto()
    """A fact, on the later one that replaced it or may have."""
    REPEATS = auto()
    """A hidden note, on the fact that says the same."""
    CONTINUES = auto()
    """A checkpoint or a chunk, on the chunk that holds the earlier items of its list."""


class Link(NamedTuple):
    relation: Relation
    source: str


Details = Mapping[str, type | tuple[type, ...]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Form:
    details: Details = field(default_factory=dict)
    """The type of each detail that it may have, besides the common ones."""
    sources: Relation = Relation.DRAWS_ON
    """How it rests on its `sources`."""
    listed: Literal["always", "by kind", "by form"] = "always"
    """When `records` lists it."""
    correctable: bool = False
    evictable: bool = False
    holds_state: bool = False
    """Its payload is a caller's value, which may hold a copy of any text."""
    has_lines: bool = False
    """Its lines stand alone: each version is kept, and a line can be forgotten by itself."""


LINKING_DETAILS = {
    "closed_by": Relation.CLOSES,
    "related": Relation.CLOSES,
    "repeats": Relation.REPEATS,
    "prompt": Relation.QUOTES,
}
CHUNK, CHUNKS = "chunk", "chunks"
"""The form of a stretch of a list that checkpoints share, and the detail that names those which a record continues."""
COMMON: Details = {"held": bool, "approved": bool, "third_party": bool}
_JOURNAL: Details = {"journal": str, "turn": str, "line": str}
_CORRECTED: Details = {"corrected": str, "standalone": bool}
_FACT: Details = {
    **dict.fromkeys([*LINKING_DETAILS, "category", "topic", "by", "confirmed", "lapses"], str),
    **dict.fromkeys(["names", "when", "parts"], list),
    **dict.fromkeys(["spans", "told", "evicted"], dict),
    "by_model": bool,
    "claims": list,  # from here on, format 1's
    "retracts": bool,
}
_INSTRUCTIONS: Details = {"name": str, "version": int}

WITHDRAWAL = "withdrawal"
FORMS = {
    "message": Form(
        details={**_JOURNAL, "follows": str, "session": bool}, sources=Relation.COPIES, correctable=True, evictable=True
    ),
    "note": Form(details={**_FACT, "unrated": bool}, sources=Relation.CONFIRMS, correctable=True, evictable=True),
    "fact": Form(details={**_FACT, **_CORRECTED}, sources=Relation.STATES, listed="by kind", correctable=True),
    "repeat": Form(details={"span": list}, sources=Relation.MARKS, listed="by form"),
    WITHDRAWAL: Form(details={"spans": dict}, sources=Relation.WITHDRAWS, listed="by form"),
    "reflection": Form(
        details={**_CORRECTED, "level": int, "theme": list, "word": str},
        sources=Relation.INFERS,
        listed="by kind",
        correctable=True,
    ),
    "plan": Form(details={"steps": list}, correctable=True, evictable=True),
    "task": Form(details={"task": str, "steps": list, "outcome": str}, evictable=True),
    "rules": Form(details=_INSTRUCTIONS),
    "proposal": Form(details={**_INSTRUCTIONS, "feedback": str}),
    "settings": Form(
        details={"keep": str, "reflect_after": (int, float), "auto_approve": bool, "eviction": (dict, type(None))},
        listed="by kind",
    ),
    "journal": Form(details=_JOURNAL),
    "summary": Form(details={"summary": str, "before": int}, sources=Relation.SUMMARISES, listed="by form"),
    "instructions": Form(sources=Relation.PART_OF, listed="by form"),
    "folder": Form(listed="by form"),
    "file": Form(correctable=True, has_lines=True),
    "block": Form(correctable=True, has_lines=True),
    "passage": Form(correctable=True),
    "state": Form(listed="by form", holds_state=True),
    "checkpoint": Form(details={CHUNKS: list}, listed="by form", holds_state=True),
    CHUNK: Form(details={CHUNKS: list}, listed="by form", holds_state=True),
    "write": Form(sources=Relation.PART_OF, holds_state=True),
    "item": Form(holds_state=True),
}
_UNKNOWN = Form()
_TYPES = {name: kind for form in FORMS.values() for name, kind in {**COMMON, **form.details}.items()}
STATE_FORMS = [name for name, form in FORMS.items() if form.holds_state]


def form_of(record: Record) -> Form:
    """A bundle from a later release may bring a form that is not known here."""
    return FORMS.get(record.form, _UNKNOWN)


def links_of(record: Record) -> Iterator[Link]:
    for number, source in enumerate(record.sources):
        # A `repeat` cites a message, and then the fact that it belongs to.
        yield Link(Relation.PART_OF if record.form == "repeat" and number else form_of(record).sources, source)
    if record.details:
        yield from (
            Link(relation, id) for name, relation in LINKING_DETAILS.items() if (id := record.details.get(name))
        )
        yield from (Link(Relation.CONTINUES, id) for id in chunks_of(record))


def chunks_of(record: Record) -> list[str]:
    return [id for id in record.details.get(CHUNKS, ()) if isinstance(id, str)]


def has_sound_details(record: Record) -> bool:
    """Whether each detail that some form has is of its type."""
    return all(isinstance(value, _TYPES.get(name, object)) for name, value in record.details.items())
