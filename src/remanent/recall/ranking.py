"""Run the stages, and add up their signals with fitted weights."""

import functools
import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from remanent.index.arrays import Array, best
from remanent.index.space_index import SpaceIndex
from remanent.models.encoder import Encoded
from remanent.recall import blend, relevance
from remanent.recall.layout import Layout
from remanent.recall.question import Question
from remanent.recall.request import Request
from remanent.recall.signals import Candidates, with_model, without_model
from remanent.recall.survey import Signals, survey
from remanent.recall.word_match import match
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
CANDIDATES = 88
_SMALL_SPACE = 10_000
_PASSAGES_PER_RECORD = 3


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


@functools.cache
def weights() -> dict[str, dict[str, float]]:
    """The sets that benchmarks/fit.py fitted, by name."""
    fitted: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())
    return fitted


def rank(
    question: Question,
    query: Encoded | None,
    index: SpaceIndex,
    transaction: Transaction,
    layout: Layout,
    allowed: Array,
    request: Request,
) -> Ranking:
    """Score enough of the allowed passages to fill the request. At least one must be allowed."""
    leaning = blend.leaning(index, request)
    found = shortlist(question, query, index, transaction, layout, allowed, request.k, leaning)
    signals = plain = without_model(found)
    model = "words"
    embedded = index.has_vector[found.places]
    if query is not None and embedded.any():
        signals = plain | with_model(found, query, transaction)
        model = "tokens" if "tokens.own" in signals else "pooled"
    shares = _shares(signals, model)
    scores = shares.sum(axis=0)
    odds = _log_odds(relevance.evidence(found, signals, scores), model)
    if model != "words" and not embedded.all():
        by_words = _shares(plain, "words").sum(axis=0)
        scores[~embedded] = _on_the_same_scale(by_words[~embedded], by_words[embedded], scores[embedded])
        if not embedded[scores.argmax()]:
            odds = max(odds, _log_odds(relevance.evidence(found, plain, by_words), "words"))
    if leaning:
        names, shares = leaning.blend(found.places, scores, list(signals), shares)
        return Ranking(found.places, shares.sum(axis=0), names, shares, odds)
    return Ranking(found.places, scores, list(signals), shares, odds)


def shortlist(
    question: Question,
    query: Encoded | None,
    index: SpaceIndex,
    transaction: Transaction,
    layout: Layout,
    allowed: Array,
    records: int,
    leaning: blend.Leaning | None = None,
) -> Candidates:
    words = match(question, index, layout, transaction)
    surveyed = survey(question, query, words, index, layout)
    chosen = weights()["survey" if "meaning" in surveyed.signals else "survey_words"]
    scores, share = np.zeros((2, index.size), np.float32)
    for name, values in surveyed.signals.items():
        scores += np.multiply(values, np.float32(chosen[name]), out=share)
    places = _best_places(
        leaning.tilt(scores, allowed) if leaning else scores, allowed, index, max(_enough(index.size), 2 * records)
    )
    return Candidates(question, words, surveyed, index, layout, places)


def _enough(passages: int) -> int:
    """The larger the space, the more lookalikes the survey puts before the evidence."""
    return round(CANDIDATES * math.pow(max(passages / _SMALL_SPACE, 1), 0.2))


def _best_places(scores: Array, allowed: Array, index: SpaceIndex, count: int) -> Array:
    """The best passages, newest first among equals. A long record's many passages don't crowd out other records."""
    eligible = int(np.count_nonzero(allowed))
    masked = np.where(allowed, scores, -np.inf)
    reach = count
    while True:
        places = best(masked, min(reach, eligible))
        places = places[np.lexsort((-places, -masked[places]))]
        records = index.column["key"][places] >> PASSAGE_BITS
        order = records.argsort(kind="stable")
        nth = np.arange(len(places)) - records[order].searchsorted(records[order])
        if reach >= eligible or np.count_nonzero(nth == 0) >= count // 2:
            kept: Array = places[np.sort(order[nth < _PASSAGES_PER_RECORD])]
            return kept[: count // 2 * _PASSAGES_PER_RECORD]
        reach *= 2


def _shares(signals: Signals, model: str) -> Array:
    chosen = weights()[model]
    shares = np.array(list(signals.values()), np.float32)
    shares *= np.array([chosen[name] for name in signals], np.float32)[:, None]
    return shares


def _log_odds(evidence: dict[str, float], model: str) -> float:
    chosen = weights()[f"relevance_{model}"]
    return math.fsum(value * chosen[name] for name, value in evidence.items())


def _on_the_same_scale(waiting: Array, by_words: Array, in_full: Array) -> Array:
    """A passage with no vector yet scores as the passages do that stand level with it by their words."""
    by_words, in_full = np.sort(by_words), np.sort(in_full)
    level: Array = np.interp(waiting, by_words, in_full) + waiting - waiting.clip(by_words[0], by_words[-1])
    return level
