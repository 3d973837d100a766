"""List facts, and the people, places and systems that link them."""

import functools
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

import numpy as np

from remanent import clock
from remanent.core.scope import Scope
from remanent.forms import WITHDRAWAL, Relation, links_of
from remanent.records import Entity, Record
from remanent.search.filters import Condition
from remanent.search.index import tags
from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex
from remanent.search.request import meeting
from remanent.store import queries
from remanent.store.vectors import PASSAGE_BITS
from remanent.text.words import term_ids

_MAX_LINKS = 20
_FACTS_FOR_ENTITIES = 5000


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
        rows = rows if past_too else rows[_hold(rows, clock.micros(as_of) if as_of else clock.now())]
        newest_first = rows["key"][np.lexsort((rows["position"], rows["valid_from"]))[::-1]]
        seqs = list(dict.fromkeys((newest_first >> PASSAGE_BITS).tolist()))[:limit]
        stored = queries.at_seqs(transaction, scope.space, seqs)
    return [stored[seq].record for seq in seqs if seq in stored]


def entities(scope: Scope, limit: int) -> list[Entity]:
    """The names in the newest facts, the most spoken of first. Each count is that of `facts(about=name)`."""
    spelled: dict[str, str] = {}
    links: dict[str, Counter[str]] = defaultdict(Counter)
    for fact in facts(scope, None, limit=_FACTS_FOR_ENTITIES):
        named = {tags.entity(name): name for name in tags.names_in(fact)}
        for tag, name in named.items():
            spelled[tag] = min(spelled.get(tag, name), name, key=str.islower)
            links[tag].update(other for other in named if other != tag)
    with scope.engine.indexes.get().current(scope.space) as (index, _, _):
        counted = _hold(index.rows, clock.now()) & (index.rows["start"] == 0)
        counts = Counter({tag: int(counted[index.tagged(tag)].sum()) for tag in spelled})
    return [
        Entity(
            name=spelled[tag], facts=count, linked=[spelled[other] for other, _ in links[tag].most_common(_MAX_LINKS)]
        )
        for tag, count in counts.most_common(limit)
    ]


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
    named, words = index.tagged(tags.entity(about)), term_ids(about)
    return named if len(named) or not words else functools.reduce(np.intersect1d, map(index.holding, words))


def _hold(rows: Array, when: int) -> Array:
    holds: Array = (rows["valid_from"] <= when) & (when < rows["valid_until"])
    return holds
