"""Run the stages, and add up the finalists' signals."""

import math
from dataclasses import dataclass

import numpy as np

from remanent.index.arrays import Array
from remanent.index.space_index import SpaceIndex
from remanent.models.encoder import Encoded
from remanent.recall import blend, relevance, shortlist
from remanent.recall.layout import Layout
from remanent.recall.question import Question
from remanent.recall.request import Request
from remanent.recall.signals import with_model, without_model
from remanent.recall.weights import weighed, weights
from remanent.store.database import Transaction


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


def rank(
    question: Question,
    query: Encoded | None,
    index: SpaceIndex,
    transaction: Transaction,
    layout: Layout,
    allowed: Array,
    request: Request,
) -> Ranking:
    """Score enough of the allowed passages to fill the request. At least one must be allowed; a prompt may get none."""
    leaning = blend.leaning(index, request)
    found = shortlist.candidates(question, query, index, transaction, layout, allowed, request.k, leaning)
    plain = without_model(found)
    if "meaning" in found.survey.signals:
        found, plain = shortlist.finalists(found, plain, request.k, leaning)
    signals, model = plain, "words"
    embedded = index.has_vector[found.places]
    if query is not None and embedded.any():
        signals = plain | with_model(found, query, transaction)
        model = "tokens" if "tokens.own" in signals else "pooled"
    shares = weighed(signals, model)
    scores = shares.sum(axis=0)
    bears = relevance.bearing(found, signals) if request.standing else np.ones(len(scores), bool)
    odds = _log_odds(relevance.evidence(found, signals, scores, bears), model)
    if model != "words" and not embedded.all():
        by_words = weighed(plain, "words").sum(axis=0)
        scores[~embedded] = _on_the_same_scale(by_words[~embedded], by_words[embedded], scores[embedded])
        if not embedded[scores.argmax()]:
            odds = max(odds, _log_odds(relevance.evidence(found, plain, by_words, bears), "words"))
    names = list(signals)
    if leaning:
        names, shares = leaning.blend(found.places, scores, names, shares)
        scores = shares.sum(axis=0)
    return Ranking(found.places[bears], scores[bears], names, shares[:, bears], odds)


def _log_odds(evidence: dict[str, float], model: str) -> float:
    chosen = weights()[f"relevance_{model}"]
    return math.fsum(value * chosen[name] for name, value in evidence.items())


def _on_the_same_scale(waiting: Array, by_words: Array, in_full: Array) -> Array:
    """A passage with no vector yet scores as the passages do that stand level with it by their words."""
    by_words, in_full = np.sort(by_words), np.sort(in_full)
    level: Array = np.interp(waiting, by_words, in_full) + waiting - waiting.clip(by_words[0], by_words[-1])
    return level
