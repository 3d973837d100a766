"""Make batches of what a reader gives, with all that the store needs to tell which items it has."""

from collections.abc import Callable, Iterator
from typing import Any

from remanent import inputs
from remanent.security.masking import asked_for
from remanent.transfer.importers import titles
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Found, Identity, Item, Skip, accounted
from remanent.transfer.importers.repeats import Repeats
from remanent.transfer.importers.storing import MAX_ITEMS

_BATCH_CHARACTERS = 500_000  # other writers wait while a batch is stored
Batch = list[dict[str, Any]]


def parts(found: Found) -> Found:
    """With any text that is too long for one record in several."""
    for item in accounted(found, ""):
        if isinstance(item, Item) and len(item.raw or item.text) > inputs.MAX_TEXT:
            yield from _split(item._replace(raw=None, former=None))
        else:
            yield item


def _split(item: Item) -> Iterator[Item]:
    start = 0
    while len(item.text) - start > inputs.MAX_TEXT:
        cut = _cut(item.text, start + inputs.MAX_TEXT // 2, start + inputs.MAX_TEXT)
        yield item._replace(text=item.text[start:cut], id=None, key=f"{item.thread}\n{item.id}\n{item.key}")
        start = cut
    yield item._replace(text=item.text[start:])


def _cut(text: str, least: int, most: int) -> int:
    """Between paragraphs if it can be: half a secret would not be recognised."""
    return next((at for gap in ("\n\n", "\n", " ") if (at := text.rfind(gap, least, most)) > 0), most)


def _with_secrets_asked(found: Found) -> Found:
    """Told here, since a request for a password and the reply to it may fall into two batches."""
    asked: dict[str | None, str] = {}
    for item in found:
        if isinstance(item, Item) and item.form == "message":
            if kind := asked.pop(item.thread, None):
                item = item._replace(asked=kind)
            if kind := asked_for(item.text):
                asked[item.thread] = kind
        yield item


class Batcher:
    """`censor` takes out of a text what must never be recorded."""

    def __init__(self, censor: Callable[[str], str]) -> None:
        self._censor = censor
        self._pages = Repeats()

    def preview(self, item: Item) -> None:
        """During the check, count the pages that have each note."""
        if item.form == "note" and item.thread and not self._pages.count(f"{item.thread}\0{item.identity()}"):
            self._pages.count(str(item.identity()))

    def batches(self, found: Found, file: File) -> Iterator[Batch | Skip]:
        batch: Batch = []
        size, repeats = 0, Repeats()
        previous = former = None
        for item in _with_secrets_asked(parts(found)):
            if isinstance(item, Item):
                item = self._censored(item._replace(is_apart=True) if self._is_apart(item, file) else item)
            if isinstance(item, Skip):
                yield item
                continue
            fields: dict[str, Any] = {name: value for name, value in zip(item._fields, item, strict=True) if value}
            fields.setdefault("at", file.modified)
            if item.id is None:
                fields["key"] = _numbered(item.identity(), repeats).key
            if item.former and item.former is previous and batch:
                del fields["former"]
                fields["follows"] = True
            elif item.former:
                if item.former is not previous or former is None:
                    former = _numbered(item.former._replace(text=self._censor(item.former.text)), repeats)
                fields["former"] = list(former)
                size += len(former.text)
            previous = item.former
            batch.append(fields)
            size += len(item.text) + len(item.raw or "") + len(str(item.metadata))
            if len(batch) == MAX_ITEMS or size > _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _censored(self, item: Item) -> Item | Skip:
        text, raw = self._censor(item.text), item.raw and self._censor(item.raw)
        if not text or raw == "":
            return Skip("never to be recorded")
        return item if (text, raw) == (item.text, item.raw) else item._replace(text=text, raw=raw)

    def _is_apart(self, note: Item, file: File) -> bool:
        """Another page of the import has it too. Of a page on its own, only its name can tell."""
        if not (note.raw and note.form == "note" and note.thread):
            return False
        return titles.is_proper_name(file.name) if file.named else self._pages.count(str(note.identity()), 0) > 1


def _numbered(identity: Identity, repeats: Repeats) -> Identity:
    """With how many just like it came before."""
    before = repeats.count(f"{identity.key}\0{identity.text}")
    return Identity(f"{identity.key}\n{before}", identity.text)
