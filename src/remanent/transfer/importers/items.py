"""What readers give: the things to store, and the reasons for leaving others out."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class Item(NamedTuple):
    """A record to be, in values that JSON can hold. Nothing in it is checked or masked yet."""

    text: str
    form: str = "note"
    kind: str = "semantic"
    at: str | None = None
    speaker: str | None = None
    thread: str | None = None
    metadata: dict[str, Any] | None = None
    expires_at: str | None = None
    id: str | None = None
    """The source's own id, where that is unique everywhere."""
    key: str = ""
    """Otherwise, what tells it from others with the same text. Never where its file is, or where in the file it is."""
    exported_as: str | None = None
    """Its record id in the space that it was exported from."""


class Skip(NamedTuple):
    reason: str
    """One of a few fixed phrases: they are counted."""
    where: str = ""


Found = Iterator[Item | Skip]


def turn(text: str, speaker: str | None, thread: str | None, at: str | None, **more: Any) -> Item:
    return Item(text, "message", "episodic", at, speaker, thread, **more)


def label(value: object) -> str | None:
    """A name or an id, which may have been saved as a number."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() or None if isinstance(value, str | int) else None


def filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}
