"""List facts."""

import functools
from collections.abc import Collection, Sequence
from datetime import datetime

import numpy as np

from remanent import clock
from remanent.core.scope import Scope
from remanent.forms import WITHDRAWAL, Relation, links_of
from remanent.records import Record
from remanent.search.filters import Condition
from remanent.search.index import tags
from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex
from remanent.search.request import meeting
from remanent.store import queries
from remanent.store.vectors import PASSAGE_BITS
from remanent.text.words import term_ids


def facts(
    scope: Scope,
    as_of: datetime | None,
    *,
    about: str | None = None,
    where: Sequence[Condition] = (),
    past_too: bool = False,
    limit: int | None = None,
) -> list[Record]:
    """Newest first."""
    scope.engine.learner.settle(scope.space)
    with scope.engine.indexes.get().current(scope.space) as (index, transaction, _):
        places = index.alive.nonzero()[0] if about is None else _naming(index, about)
        places = places[meeting(where, index, transaction)[places]] if where else places
        rows = index.rows.take(places[index.rows["is_fact"][places] > 0])
        rows = rows if past_too else rows[hold(rows, clock.micros(as_of) if as_of else clock.now())]
        newest_first = rows["key"][np.lexsort((rows["position"], rows["valid_from"]))[::-1]]
        seqs = list(dict.fromkeys((newest_first >> PASSAGE_BITS).tolist()))[:limit]
        stored = queries.at_seqs(transaction, scope.space, seqs)
    return [stored[seq].record for seq in seqs if seq in stored]


def trace(scope: Scope, ids: Sequence[str]) -> list[Record]:
    """The facts among these records or stated in them, and those linked to any by replacing or being replaced."""
    scope.engine.learner.settle(scope.space)
    with scope.read() as transaction:
        space, named = scope.space, set(ids)
        stated = [each for each in queries.citing(transaction, space, ids) if named.intersection(each.record.sources)]
        reached = [*queries.latest(transaction, space, ids).values(), *stated]
        found = {each.record.id: each for each in stated if each.record.form == WITHDRAWAL}
        while new := {each.record.id: each for each in reached if _is_new_fact(each.record, found)}:
            found |= new
            later = {id for each in new.values() for id in _successors(each.record)}.difference(found)
            citing = queries.citing(transaction, space, list(new))
            earlier = [each for each in citing if not new.keys().isdisjoint(_successors(each.record))]
            reached = [*queries.latest(transaction, space, list(later)).values(), *earlier]
    return [version.record for version in sorted(found.values(), key=lambda version: version.position)]


def _is_new_fact(record: Record, found: Collection[str]) -> bool:
    return tags.is_fact(record) and record.id not in found


def _successors(fact: Record) -> list[str]:
    return [link.source for link in links_of(fact) if link.relation is Relation.CLOSES]


def _naming(index: SpaceIndex, about: str) -> Array:
    """The passages with this name or, if it is nobody's name, with these words: a role, such as "sister"."""
    named, words = index.holding(tags.entity_facet(about)), term_ids(about)
    return named if len(named) or not words else functools.reduce(np.intersect1d, map(index.holding, words))


def hold(rows: Array, when: int) -> Array:
    holds: Array = (rows["valid_from"] <= when) & (when < rows["valid_until"])
    return holds
