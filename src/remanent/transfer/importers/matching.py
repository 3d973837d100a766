"""Tell which record, stored or to be stored, each imported item is."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from remanent.core.intake import differs
from remanent.records import Record
from remanent.store import queries
from remanent.store.ledger import Ledger
from remanent.transfer.importers import titles
from remanent.transfer.importers.items import Identity, Item


class Incoming(NamedTuple):
    """An item, checked. Its texts here are masked, so that a record's id can't confirm a guess at a password."""

    item: Item
    record: Record
    identity: str
    raw: str
    former: Identity | None


def by_content(key: str, text: str) -> str:
    return f"\0import\0{key}\0{text}"


def candidates(ledger: Ledger, batch: Sequence[Incoming]) -> list[list[str]]:
    """For each item, the ids that it may be stored under. A new one gets the last."""
    ids = [ledger.id_for(each.identity) for each in batch]
    first = queries.originals(ledger.transaction, ledger.space, ids)
    renamed = _renamed_chats(batch, [first.get(id) for id in ids])
    found = []
    for id, each in zip(ids, batch, strict=True):
        known = [each.item.exported_as] if each.item.exported_as else []
        if each.former:
            known.append(ledger.id_for(by_content(*each.former)))
        earlier = first.setdefault(id, each.record)
        if each.item.id is not None:
            # Where an id comes back with other text, both texts are kept.
            is_edited = earlier.text != each.raw and differs(each.record, earlier.text)
            known.append(ledger.id_for(by_content(each.identity, each.raw)) if is_edited else id)
        elif each.item.raw and each.record.form == "note" and each.record.thread:
            # A note is known apart from its page, which may be renamed, unless another page has the same words.
            name, other = titles.file_words(each.record.thread), titles.file_words(earlier.thread or "")
            known.append(ledger.id_for(by_content(each.identity, " ".join(sorted(name)))))
            if not each.item.is_apart or name <= other or other <= name:
                known.append(id)
        elif each.item.is_apart:
            # People send the same words to two chats in one minute.
            known.append(ledger.id_for(by_content(each.identity, each.record.thread or "")))
            if earlier.thread == each.record.thread or (earlier.thread, each.record.thread) in renamed:
                known.append(id)
        else:
            known.append(id)
        found.append(known)
    return found


def _renamed_chats(batch: Sequence[Incoming], stored: Sequence[Record | None]) -> set[tuple[str | None, str | None]]:
    """Stored and incoming threads that share two people's messages, or most of those that come in."""
    sizes = Counter(each.record.thread for each in batch)
    speakers: dict[tuple[str | None, str | None], list[str | None]] = {}
    for each, earlier in zip(batch, stored, strict=True):
        if earlier:
            speakers.setdefault((earlier.thread, each.record.thread), []).append(each.record.speaker)
    return {pair for pair, said in speakers.items() if len(set(said)) > 1 or 2 * len(said) > sizes[pair[1]]}
