"""Walk through more records than should be held at once."""

from collections.abc import Iterator

from remanent.store import queries
from remanent.store.database import Transaction

_LARGEST_PAGE = 128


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
