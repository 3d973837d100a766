"""A search as the caller asked for it, and the passages that its filters allow. Filters apply before ranking."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from remanent import clock
from remanent.records import KINDS, Kind
from remanent.search import filters
from remanent.search.filters import Condition
from remanent.search.index import tags
from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex
from remanent.store import queries
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS

_MAX_COLUMNS = 16
_READ_AT_ONCE = 1024


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    text: str
    k: int
    now: datetime
    as_of: datetime | None = None
    kinds: Sequence[Kind] | None = None
    where: Sequence[Condition] = ()
    fast: bool = False
    weights: dict[str, float] = field(default_factory=dict)
    besides: Sequence[str] = ()
    """What the prompt has already."""
    budget: int = 0
    """For a context, its tokens."""
    standing: int = 0
    """How many pinned records and constraints, or facts of the profile, to fetch as well."""

    @property
    def holding_at(self) -> int:
        return clock.micros(self.as_of) if self.as_of else clock.now()


def wants_facts(request: Request) -> bool:
    """Whether the episodes that would stand for derived facts are ruled out."""
    by_kind = request.kinds is not None and "episodic" not in request.kinds
    return by_kind or "message" not in (filters.wanted_values(request.where, "form") or ["message"])


def allowed_by(index: SpaceIndex, request: Request, transaction: Transaction) -> Array:
    mask = index.alive
    if request.kinds is not None:
        mask = mask & np.array([kind in request.kinds for kind in KINDS])[index.rows["kind"]]
    if request.as_of is not None:
        then = clock.micros(request.as_of)
        mask = mask & (index.rows["valid_from"] <= then) & (index.rows["valid_until"] > then)
    return mask & meeting(request.where, index, transaction) if request.where else mask


def meeting(conditions: Sequence[Condition], index: SpaceIndex, transaction: Transaction) -> Array:
    """`Condition.holds_for`, for every passage at once."""
    mask = np.ones(index.size, bool)
    for condition in conditions:
        matching = np.zeros(index.size, bool)
        if not (compare := filters.RANGES.get(condition.operator)):
            matching[index.postings.find(np.array(condition.facets, np.int64)).passages] = True
            if condition.path == "thread":
                matching[index.postings.find(index.rows["source"][matching]).passages] = True
        elif condition.path == filters.TIME:
            matching = compare(index.rows["at"], condition.operand)
        else:
            places, values = _column(index, transaction, condition.path, filters.sort_of(condition.operand))
            matching[places[compare(values, condition.operand).astype(bool)]] = True
        mask &= ~matching if condition.operator == filters.NONE_OF else matching
    return mask


def _column(index: SpaceIndex, transaction: Transaction, path: str, sort: type | None) -> tuple[Array, Array]:
    """A path's values of one sort, and their places. Each record is read once, when a range first asks for it."""
    read_upto, places, values = index.value_columns.pop((path, sort), (0, np.zeros(0, int), np.zeros(0, object)))
    holders = index.holding(tags.path_facet(path))
    new, found = holders[holders >= read_upto], []
    for start in range(0, len(new), _READ_AT_ONCE):
        part = new[start : start + _READ_AT_ONCE]
        seqs = (index.column["key"][part] >> PASSAGE_BITS).tolist()
        stored = queries.at_seqs(transaction, index.space, list(set(seqs)))
        found += [
            (place, value)
            for place, seq in zip(part.tolist(), seqs, strict=True)
            for value in (filters.values_at(stored[seq].record, path) if seq in stored else ())
            if filters.sort_of(value) is sort
        ]
    if found:
        places = np.append(places, [place for place, _ in found])
        values = np.append(values, np.array([value for _, value in found], object))
    if len(index.value_columns) >= _MAX_COLUMNS:
        del index.value_columns[next(iter(index.value_columns))]
    index.value_columns[path, sort] = index.size, places, values
    return places, values
