"""List facts, and the people, places and systems that link them."""

from collections import Counter, defaultdict
from datetime import datetime

import numpy as np

from remanent import clock
from remanent.claims import tags
from remanent.records import Entity, Record
from remanent.scope import Scope
from remanent.store import queries
from remanent.store.vectors import PASSAGE_BITS

_MAX_LINKS = 20
_FACTS_FOR_ENTITIES = 5000


def facts(
    scope: Scope, as_of: datetime | None, *, about: str | None = None, past_too: bool = False, limit: int | None = None
) -> list[Record]:
    """Newest first."""
    scope.engine.learner.settle(scope.space)
    when = clock.micros(as_of) if as_of else clock.now()
    with scope.engine.indexes.get().current(scope.space) as (index, transaction, _):
        places = index.alive.nonzero()[0] if about is None else index.tagged(tags.entity(about.strip()))
        places = places[(index.rows["is_fact"][places] > 0)]
        start, end, position, key = (
            index.rows[name][places] for name in ("valid_from", "valid_until", "position", "key")
        )
        holds = (past_too | ((start <= when) & (when < end))).nonzero()[0]
        newest_first = key[holds[np.lexsort((position[holds], start[holds]))[::-1]]]
        seqs = list(dict.fromkeys((newest_first >> PASSAGE_BITS).tolist()))[:limit]
        stored = queries.at_seqs(transaction, scope.space, seqs)
    return [stored[seq].record for seq in seqs if seq in stored]


def entities(scope: Scope, limit: int) -> list[Entity]:
    """The most spoken of first, in the newest facts."""
    spelled: dict[str, str] = {}
    counts: Counter[str] = Counter()
    links: dict[str, Counter[str]] = defaultdict(Counter)
    for fact in facts(scope, None, limit=_FACTS_FOR_ENTITIES):
        named = {name.casefold(): name for name in tags.names_in(tags.claims_of(fact))}
        spelled |= named
        counts.update(named.keys())
        for name in named:
            links[name].update(named.keys() - {name})
    return [
        Entity(
            name=spelled[name], facts=count, linked=[spelled[other] for other, _ in links[name].most_common(_MAX_LINKS)]
        )
        for name, count in counts.most_common(limit)
    ]
