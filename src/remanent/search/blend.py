"""Rank as Generative Agents does: relevance, recency and importance, each from 0 to 1, under the caller's weights."""

from dataclasses import dataclass

import numpy as np

from remanent import clock
from remanent.search.index.arrays import Array
from remanent.search.index.passage_table import importances
from remanent.search.index.space_index import SpaceIndex
from remanent.search.request import Request

_HALF_LIFE = 7 * clock.DAY
_SPAN = 12.0  # the log odds between the best match and one that counts as irrelevant


@dataclass(frozen=True, slots=True)
class Blend:
    """All in log odds, so that scores and margins keep their meaning."""

    relevance: float
    recency: Array
    importance: Array

    def tilt(self, scores: Array, best: float, places: Array | slice = slice(None)) -> Array:
        tilted: Array = self._relevance(scores, best) + self.recency[places] + self.importance[places]
        return tilted

    def blend(self, places: Array, scores: Array, names: list[str], shares: Array) -> tuple[list[str], Array]:
        gains = shares.clip(0) * np.array([[not name.startswith("sort.")] for name in names]) + 1e-6
        gains *= self._relevance(scores, scores.max()) / gains.sum(axis=0)
        return [*names, "recency", "importance"], np.vstack([gains, self.recency[places], self.importance[places]])

    def _relevance(self, scores: Array, best: float) -> Array:
        relevance: Array = (scores - best + _SPAN).clip(0) * self.relevance
        return relevance


def for_request(index: SpaceIndex, request: Request) -> Blend | None:
    if not (weights := request.weights):
        return None
    total = sum(weights.values())
    if not isinstance(importance := index.derived.get("importance"), np.ndarray):
        importance = index.derived["importance"] = importances(index.rows, index.alive)
    age = (clock.micros(request.now) - index.rows["at"]).clip(0)
    return Blend(
        relevance=weights["relevance"] / total,
        recency=0.5 ** (age / _HALF_LIFE) * (_SPAN * weights.get("recency", 0) / total),
        importance=importance * (_SPAN * weights.get("importance", 0) / total / 100),
    )
