"""Where an edited record is cut into passages. It keeps its earlier version's cuts, and so their vectors."""

from remanent.records import Record
from remanent.store import kv, vectors
from remanent.store.database import Transaction
from remanent.store.reading import Version
from remanent.text.splitting import MAX_PASSAGE, are_cuts_of, passage_cuts, recut, spans_between

MARK = "cuts"
"""Starts the name of the mark that holds the `seq` and cuts of a record's latest version."""


def spans_of(transaction: Transaction, space: str, version: Version) -> list[tuple[int, int]]:
    """A version's passages, in the order of their numbers."""
    text = version.record.text
    return spans_between(text, _stored(transaction, space, version) or passage_cuts(text))


def carry_over(transaction: Transaction, space: str, old: Version, seq: int, record: Record) -> None:
    """Give the version `seq` the cuts and vectors of the passages that it shares with `old`."""
    before, text, name = old.record.text, record.text, f"{MARK} {record.id}"
    stored = _stored(transaction, space, old)
    old_cuts = stored or passage_cuts(before)
    cuts = old_cuts if text == before else recut(before, old_cuts, text)
    if len(cuts) > 1 and (stored or text != before):
        kv.put(transaction, space, name, [seq, cuts])
    elif stored:
        kv.delete(transaction, space, [name])
    unused: dict[str, list[int]] = {}
    for number, (start, end) in enumerate(spans_between(before, old_cuts)):
        unused.setdefault(before[start:end].strip(), []).append(number)
    moves = [
        (same.pop(0), number)
        for number, (start, end) in enumerate(spans_between(text, cuts))
        if (same := unused.get(text[start:end].strip()))
    ]
    vectors.move(transaction, space, old.seq, seq, moves)


def _stored(transaction: Transaction, space: str, version: Version) -> list[int] | None:
    """The log doesn't vouch for a mark, so one that would hide a part of the text is ignored."""
    text = version.record.text
    if version.seq == version.position or len(text) <= MAX_PASSAGE:
        return None
    try:
        seq, cuts = kv.read(transaction, space, f"{MARK} {version.record.id}") or (0, [])
        return cuts if seq == version.seq and are_cuts_of(text, cuts) else None
    except (TypeError, ValueError):
        return None
