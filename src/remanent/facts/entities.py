"""List the people, places and systems that link facts. The index counts them, and few facts are read."""

import numpy as np

from remanent import clock
from remanent.core.scope import Scope
from remanent.facts.listing import hold
from remanent.records import Entity
from remanent.search.index import tags
from remanent.search.index.arrays import Array, best, ranges
from remanent.search.index.space_index import SpaceIndex
from remanent.store import queries
from remanent.store.vectors import PASSAGE_BITS

_MAX_LINKS = 20


def entities(scope: Scope, limit: int) -> list[Entity]:
    """The names in current facts, the most spoken of first. Each count is that of `facts(about=name)`."""
    scope.engine.learner.settle(scope.space)
    with scope.engine.indexes.get().current(scope.space) as (index, transaction, _):
        facets, places, spellings = _mentions(index)
        distinct, entity, counts = np.unique(facets, return_inverse=True, return_counts=True)
        is_whole = spellings >= tags.LOWER_CASE
        entity, places, spellings = entity[is_whole], places[is_whole], spellings[is_whole]
        top = _commonest(entity, counts, limit)
        links = _links(top, entity, places)
        shown = list({*top, *(other for others in links.values() for other in others)})
        # Each name is read from one fact: the newest that capitalises it, or else the newest.
        ranks = np.arange(len(entity)) + len(entity) * (spellings == tags.LOWER_CASE)
        chosen = _lowest(entity, ranks, len(distinct))[shown] % max(len(entity), 1)
        seqs = (index.column["key"][places[chosen]] >> PASSAGE_BITS).tolist()
        stored = queries.at_seqs(transaction, scope.space, list(set(seqs)))
    spelled = {
        each: name
        for each, seq in zip(shown, seqs, strict=True)
        if seq in stored
        for name in sorted(tags.names_in(stored[seq].record), key=tags.spelling)
        if tags.entity_facet(name) == distinct[each]
    }
    return [
        Entity(name=spelled[each], facts=int(counts[each]), linked=[spelled[it] for it in links[each] if it in spelled])
        for each in top
        if each in spelled
    ]


def _mentions(index: SpaceIndex) -> tuple[Array, Array, Array]:
    """For each entity of each current fact, newest fact first: its facet, the fact's place, and its spelling."""
    facets, places, spellings = index.postings.within(tags.ENTITY_FACETS)
    rows = index.rows.take(places)
    is_first_passage = index.column["key"][places - 1] >> PASSAGE_BITS != rows["key"] >> PASSAGE_BITS
    kept = (index.alive[places] & is_first_passage & (rows["is_fact"] > 0) & hold(rows, clock.now())).nonzero()[0]
    kept = kept[np.lexsort((rows["position"][kept], rows["valid_from"][kept]))[::-1]]
    return facets[kept], places[kept], spellings[kept]


def _commonest(entities: Array, counts: Array, limit: int) -> list[int]:
    """Those with the highest counts. Among equals, the first to occur."""
    first = _lowest(entities, np.arange(len(entities)), len(counts))
    occurring = (first < len(entities)).nonzero()[0]
    commonest: list[int] = occurring[best(counts[occurring] * len(entities) - first[occurring], limit)].tolist()
    return sorted(commonest, key=lambda each: (-counts[each], first[each]))


def _lowest(entities: Array, ranks: Array, count: int) -> Array:
    """For each of `count` entities, the lowest rank of its mentions."""
    lowest = np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(lowest, entities, ranks)
    return lowest


def _links(top: list[int], entities: Array, places: Array) -> dict[int, list[int]]:
    """For each of the `top`, the entities that share the most facts with it. A fact's mentions are adjacent."""
    edges = np.diff(places, prepend=-1, append=-1).nonzero()[0]
    own = np.isin(entities, top).nonzero()[0]
    fact = edges.searchsorted(own, side="right") - 1
    sizes = edges[fact + 1] - edges[fact]
    owners, others = entities[own].repeat(sizes), entities[ranges(edges[fact], sizes)]
    width = int(entities.max(initial=0)) + 1
    pairs, first, shared = np.unique((owners * width + others)[owners != others], return_index=True, return_counts=True)
    pairs = pairs[np.lexsort((first, -shared, pairs // width))]
    rank = np.arange(len(pairs)) - (pairs // width).searchsorted(pairs // width)
    links: dict[int, list[int]] = {each: [] for each in top}
    for pair in pairs[rank < _MAX_LINKS].tolist():
        links[pair // width].append(pair % width)
    return links
