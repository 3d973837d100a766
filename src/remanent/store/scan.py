"""Scan more records than should be held at once: in pages, or as raw payloads that are not checked against the log."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from remanent import clock
from remanent.store import codec, queries, spaces
from remanent.store.database import Row, Transaction

Stretch = tuple[int, int]
"""The positions (after, upto]."""
_ALL = ((0, clock.NEVER),)
_LARGEST_PAGE = 128
_SELECT = "SELECT id, form, body, position FROM records WHERE space = ? AND latest > 0"
_PAGE = 64  # a payload may be large


def walk(
    transaction: Transaction,
    space: str,
    *,
    form: str | None = None,
    thread: str | None = None,
    after: int | None = None,
    newest_first: bool = False,
    first_page: int = 32,
) -> Iterator[queries.Version]:
    """As `queries.page`, reading no further than the caller does."""
    size = first_page
    while True:
        # Given both, the database might choose the index of the form, which spans all threads.
        by_form = form if thread is None else None
        page = queries.page(
            transaction, space, form=by_form, thread=thread, after=after, limit=size, newest_first=newest_first
        )
        yield from (version for version in page if form in (None, version.record.form))
        if len(page) < size:
            return
        after, size = page[-1].position, min(size * 2, _LARGEST_PAGE)


def payloads(
    transaction: Transaction,
    space: str,
    forms: Sequence[str],
    *,
    within: Iterable[Stretch] = _ALL,
    ids: Sequence[str] = (),
) -> Iterator[tuple[str, str, bytes]]:
    """The id, form and payload of each record of these forms first stored `within` a stretch, and of each in `ids`."""
    unseal = spaces.vault_of(transaction, space).open
    for id, form, body, _ in _rows(transaction, space, forms, within, ids):
        yield id, form, codec.payload(unseal(body))


def mentioning(transaction: Transaction, space: str, form: str, text: str) -> list[str]:
    """The ids of the records of a form whose stored JSON has this text."""
    unseal = spaces.vault_of(transaction, space).open
    return [id for id, _, body, _ in _rows(transaction, space, [form], _ALL, ()) if text.encode() in unseal(body)]


def _rows(
    transaction: Transaction, space: str, forms: Sequence[str], within: Iterable[Stretch], ids: Sequence[str]
) -> Iterator[Row]:
    for start in range(0, len(ids), _PAGE):
        yield from transaction.run_for_each(f"{_SELECT} AND id IN ({{}})", space, ids[start : start + _PAGE])
    sql = f"{_SELECT} AND form = ? AND form <> 'message' AND position > ? AND position <= ? ORDER BY position LIMIT ?"
    for (reached, upto), form in product(within, forms):
        while rows := transaction.run(sql, space, form, reached, upto, _PAGE):
            yield from (row for row in rows if isinstance(row[2], bytes))  # damage can change a type
            reached = rows[-1][3]
