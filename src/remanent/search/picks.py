"""From ranked passages to the records that they belong to."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex
from remanent.search.index.tags import STANDING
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
    is_primary: Array
    relevance: float
    """The log odds that the primary passages hold anything on the question."""
    relevance_of_all: float


@dataclass(slots=True)
class Pick:
    """A hit in the making."""

    fields: dict[str, Any]
    place: int
    margin: float
    """How far its log odds fall short of the best one's."""
    why: dict[str, float]
    is_filler: bool = False
    """It may fill up a list of hits, but is worth no place in a prompt."""


def best_records(
    ranking: Ranking, among: Array, index: SpaceIndex, transaction: Transaction, count: int, floor: float, top: float
) -> list[Pick]:
    """Each record once, as its best passage, down to the score `floor`. Margins count from `top`.

    Among equals, the newest comes first.
    """
    scores, places = ranking.scores, ranking.places
    order = np.lexsort((-places, -index.rows["at"][places], -scores))
    order = order[(among & (scores >= floor))[order]]
    seqs = (index.column["key"][places[order]] >> PASSAGE_BITS).tolist()
    best_of_record = dict(zip(reversed(seqs), reversed(order.tolist()), strict=True))
    if not (chosen := [best_of_record[seq] for seq in list(dict.fromkeys(seqs))[:count]]):
        return []
    margins = (top - scores[chosen]).tolist()
    return at_places(places[chosen].tolist(), index, transaction, margins, list(_reasons(ranking, chosen)))


def by_id(id: str, index: SpaceIndex, transaction: Transaction, allowed: Array, why: dict[str, float]) -> Pick | None:
    version = queries.latest(transaction, index.space, [id]).get(id)
    keys = index.column["key"]
    place = min(int(keys.searchsorted(version.seq << PASSAGE_BITS)), len(keys) - 1) if version else 0
    is_there = version and allowed[place] and keys[place] >> PASSAGE_BITS == version.seq
    return next(iter(at_places([place], index, transaction, [0.0], [why])), None) if is_there else None


def at_places(
    places: list[int], index: SpaceIndex, transaction: Transaction, margins: list[float], whys: list[dict[str, float]]
) -> list[Pick]:
    """Each with only its passage's text, but a pinned record that is always shown, which is whole."""
    rows = index.rows.take(places)
    seqs = (rows["key"] >> PASSAGE_BITS).tolist()
    stored = queries.fields_at(transaction, index.space, seqs)
    picks = []
    for seq, start, end, *rest in zip(
        seqs, rows["start"].tolist(), rows["end"].tolist(), places, margins, whys, strict=True
    ):
        if fields := stored.pop(seq, None):
            if end - start < len(fields["text"]) and not (fields.get("pinned") and STANDING in rest[-1]):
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


def each_once(picks: list[Pick]) -> list[Pick]:
    """A fact and the record that it came from never take two places, unless a correction has made them differ."""
    shown: set[str] = set()
    cited: set[str] = set()
    kept = []
    for pick in picks:
        id, is_corrected = pick.fields["id"], "corrected" in pick.fields.get("details", ())
        is_derived = pick.fields["form"] in ("fact", "note") and not is_corrected
        sources = pick.fields.get("sources", ()) if is_derived else ()
        if id not in shown and id not in cited and shown.isdisjoint(sources):
            kept.append(pick)
            shown.add(id)
            cited.update(sources)
    return kept
