"""From ranked passages to the records that they belong to."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex
from remanent.store import queries
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS


@dataclass(frozen=True, slots=True)
class Ranking:
    places: Array
    scores: Array
    """Log odds, up to a constant."""
    signals: list[str]
    shares: Array
    """What each signal gave to each place."""
    relevance: float
    """The log odds that the space holds anything on the question."""


@dataclass(slots=True)
class Pick:
    """A hit in the making."""

    fields: dict[str, Any]
    place: int
    margin: float
    """How far its log odds fall short of the best one's."""
    why: dict[str, float]


def best_records(
    ranking: Ranking, index: SpaceIndex, transaction: Transaction, count: int, widest: float
) -> list[Pick]:
    """Each record once, as its best passage. Among equals, the newest comes first."""
    if not len(ranking.places):
        return []
    scores = ranking.scores.round(3)
    order = np.lexsort((-ranking.places, -index.rows["at"][ranking.places], -scores))
    seqs = (index.column["key"][ranking.places[order]] >> PASSAGE_BITS).tolist()
    best_of_record = dict(zip(reversed(seqs), reversed(order.tolist()), strict=True))
    chosen = [best_of_record[seq] for seq in list(dict.fromkeys(seqs))[:count]]
    margins = [margin for margin in (scores[chosen[0]] - scores[chosen]).tolist() if margin <= widest]
    chosen = chosen[: len(margins)]
    return at_places(ranking.places[chosen].tolist(), index, transaction, margins, list(_reasons(ranking, chosen)))


def at_places(
    places: list[int], index: SpaceIndex, transaction: Transaction, margins: list[float], whys: list[dict[str, float]]
) -> list[Pick]:
    rows = index.rows.take(places)
    seqs = (rows["key"] >> PASSAGE_BITS).tolist()
    stored = queries.fields_at(transaction, index.space, seqs)
    picks = []
    for seq, start, end, *rest in zip(
        seqs, rows["start"].tolist(), rows["end"].tolist(), places, margins, whys, strict=True
    ):
        if fields := stored.pop(seq, None):
            if end - start < len(fields["text"]):
                fields["text"] = fields["text"][start:end].strip()
            picks.append(Pick(fields, *rest))
    return picks


@functools.lru_cache(maxsize=256)
def _groups(signals: tuple[str, ...]) -> tuple[list[str], Array]:
    groups = [name.partition(".")[0] for name in signals]
    names = [name for name in dict.fromkeys(groups) if name != "sort"]
    return names, np.array([[group == name for group in groups] for name in names], np.float32)


def _reasons(ranking: Ranking, chosen: list[int]) -> Iterator[dict[str, float]]:
    names, members = _groups(tuple(ranking.signals))
    gains = (members @ ranking.shares[:, chosen]).clip(0).astype(float)
    for shares in (gains / np.maximum(gains.sum(axis=0), 1e-9)).round(4).T.tolist():
        yield {name: share for name, share in zip(names, shares, strict=True) if share}
