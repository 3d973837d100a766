"""What readers give: the things to store, and the reasons for leaving others out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from remanent.search.index.tags import ROLES


class Identity(NamedTuple):
    """What an item without an id is known by."""

    key: str
    text: str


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
    raw: str | None = None
    """Its text before that was tidied or given a title. It is known by this one."""
    former: Identity | None = None
    """What it is known by if an earlier release read its file as another format. Items in a row may share one."""
    follows: bool = False
    """In a batch: it shares the `former` of the item before it."""
    is_apart: bool = False
    """The same words from a file of another name may be something else, and don't show a renamed file."""
    asked: str | None = None
    """The kind of secret that the turn before it asked for."""

    def reworded(self, text: str) -> "Item":
        return self if text == self.text else self._replace(text=text, raw=self.raw or self.text)

    def identity(self) -> Identity:
        return Identity(self.key, self.raw or self.text)


class Skip(NamedTuple):
    reason: str
    """One of a few fixed phrases: they are counted."""
    where: str = ""


Found = Iterator[Item | Skip]


def accounted(found: Iterable[Item | Skip], where: str) -> Found:
    """What a reader made of one unit of input. A unit of which it made nothing is counted as skipped."""
    each = None
    for each in found:
        if isinstance(each, Skip):
            yield each if each.where else Skip(each.reason, where)
        else:
            yield each if each.text and not each.text.isspace() else Skip("no text", where)
    if each is None:
        yield Skip("no text", where)


def unread(fields: Mapping[str, Any], read: Iterable[str]) -> Iterator[Skip]:
    """Counts the objects in each list that no reader looks at, so that an export's new part is never lost unseen."""
    for name, value in fields.items():
        listed = value.get("list") if isinstance(value, dict) else value
        if isinstance(listed, list) and name not in read:
            yield from (Skip("in a list that isn't read", name[:60]) for each in listed if isinstance(each, dict))


def turn(text: str, speaker: str | None, thread: str | None, at: str | None, **more: Any) -> Item:
    return Item(text, "message", "episodic", at, speaker, thread, **more)


def label(value: object) -> str | None:
    """A name or an id, which may have been saved as a number."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() or None if isinstance(value, str | int) else None


def person(name: object) -> str:
    """Someone in a chat among people, who is never taken for the user or the assistant."""
    given = label(name) or "Unknown"
    return given.title() if given in ROLES else given


def filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}
