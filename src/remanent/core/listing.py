"""List a space's records and threads, without ranking them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from remanent.core.scope import Scope
from remanent.errors import InvalidInput
from remanent.forms import FORMS
from remanent.records import Kind, Page, Record, ThreadSummary
from remanent.search.filters import ANY_OF, Condition, wanted_values
from remanent.store import queries
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS

if TYPE_CHECKING:
    from remanent.search.index.arrays import Array
    from remanent.search.index.space_index import SpaceIndex

_BY_FORM = [name for name, form in FORMS.items() if form.listed == "by form"]
_NOT_BY_DEFAULT = [name for name, form in FORMS.items() if form.listed != "always"]
_PAGE = 256
_OPENING = 200  # characters


def records(
    scope: Scope,
    transaction: Transaction,
    *,
    kinds: Sequence[Kind] | None = None,
    form: str | None = None,
    thread: str | None = None,
    where: Sequence[Condition] = (),
    after: int | None = None,
    limit: int | None = None,
    newest_first: bool = False,
) -> Iterator[Record]:
    if form is not None and form not in FORMS and not queries.has_forms(transaction, scope.space, [form]):
        raise InvalidInput(f"No record has the form {form!r}. The forms are {', '.join(sorted(FORMS))}.")
    named = [form] if form else wanted_values(where, "form") or []
    without = [name for name in _unlisted(kinds) if name not in named]
    if "fact" in without or form not in (None, "fact"):
        only = wanted_values(where, "thread") or []
        thread = only[0] if thread is None and len(only) == 1 and isinstance(only[0], str) else thread
    elif thread is not None and (kinds is None or "semantic" in kinds):  # facts are in their sources' threads
        where, thread = [*where, Condition("thread", ANY_OF, [thread])], None

    def pages(after: int | None) -> Iterator[Record]:
        size = _PAGE if where or limit is None else limit
        while page := queries.page(
            transaction,
            scope.space,
            kinds=kinds,
            form=form,
            without=without,
            thread=thread,
            after=after,
            limit=size,
            newest_first=newest_first,
        ):
            yield from _meeting(scope, transaction, [version.record for version in page], where)
            if len(page) < size:
                return
            after = page[-1].position

    return islice(pages(after), limit)


def page(
    scope: Scope,
    transaction: Transaction,
    *,
    kinds: Sequence[Kind] | None,
    thread: str | None,
    start: int,
    holding: int | None,
    limit: int,
    newest_first: bool,
) -> Page:
    """From `start` on, or else the page that has the position `holding`. Only that page's records are read."""
    positions, start, total = queries.positions(
        transaction,
        scope.space,
        kinds=kinds,
        form=None if thread is None else "message",
        without=_unlisted(kinds),
        thread=thread,
        newest_first=newest_first,
        start=start,
        holding=holding,
        limit=limit,
    )
    found = queries.at_positions(transaction, scope.space, positions)
    return Page(records=[found[each] for each in positions if each in found], start=start, total=total)


def indexed(scope: Scope, select: "Callable[[SpaceIndex], Array]", limit: int) -> list[Record]:
    """The oldest records among the passages that `select` picks from the index."""
    with scope.engine.indexes.get().current(scope.space) as (index, transaction, _):
        seqs = sorted(set((index.column["key"][select(index)] >> PASSAGE_BITS).tolist()))[:limit]
        return [version.record for version in sorted(queries.at_seqs(transaction, index.space, seqs).values())]


def _unlisted(kinds: Sequence[Kind] | None) -> list[str]:
    return _BY_FORM if kinds else _NOT_BY_DEFAULT


def _meeting(scope: Scope, transaction: Transaction, page: list[Record], where: Sequence[Condition]) -> list[Record]:
    facts = [record for record in page if record.form == "fact"] if any(c.path == "thread" for c in where) else []
    sources = queries.latest(transaction, scope.space, [id for fact in facts for id in fact.sources]) if facts else {}
    threads = {
        fact.id: [thread for id in fact.sources if id in sources and (thread := sources[id].record.thread)]
        for fact in facts
    }
    return [record for record in page if all(each.holds_for(record, threads.get(record.id, ())) for each in where)]


def threads(scope: Scope, transaction: Transaction, where: Sequence[Condition]) -> list[ThreadSummary]:
    """The one last spoken in comes first."""
    extents = queries.thread_extents(transaction, scope.space)
    ends = queries.at_positions(transaction, scope.space, list({end for _, *both in extents for end in both}))
    summaries = [
        ThreadSummary(
            name=first.thread or "",
            first_at=min(first.at, last.at),
            last_at=max(first.at, last.at),
            messages=count,
            opening=first.text[:_OPENING],
        )
        for count, start, end in extents
        if (first := ends.get(start) or ends.get(end)) and (last := ends.get(end, first))
    ]
    if where:
        wanted = {record.thread for record in records(scope, transaction, form="message", where=where)}
        summaries = [summary for summary in summaries if summary.name in wanted]
    return sorted(summaries, key=lambda summary: summary.last_at, reverse=True)
