"""The search pipeline, from a parsed question and a current index to hits.

1. Filter: which passages the request allows (`request`).
2. First stage: BM25, 1-bit vectors and a few priors over every passage give the candidates (`first_stage`).
3. Second stage: the other signals that the index alone can give leave the finalists (`shortlist`, `signals`).
4. Rerank: the finalists' vectors are fetched, and all signals are summed with fitted weights (`signals`, `weights`).
5. Relevance: a logistic model says whether the space holds anything on the question (`relevance`).
6. Temporal rerank: the fact that holds goes before those that it replaced (`temporal_rerank`).
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from remanent import clock
from remanent.models.encoder import Encoded
from remanent.records import Hit
from remanent.search import blend, outdated, pinned, relevance, shortlist
from remanent.search.corpus_stats import CorpusStats, corpus_stats_of
from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex
from remanent.search.picks import Pick, Ranking, best_records
from remanent.search.question import Question
from remanent.search.relevance import without_echoes
from remanent.search.request import Request, allowed_by, wants_facts
from remanent.search.signals import with_model, without_model
from remanent.search.temporal_rerank import TemporalReranker
from remanent.search.weights import weighed, weights
from remanent.store.database import Transaction

MAX_MARGIN = 8.0
"""No context goes beyond it."""
_SURE = 4.0
_SPARE = 2  # a fact may take the place of its source


class Found(NamedTuple):
    hits: list[Hit]
    relevance: float
    """The log odds that the space holds anything on the question."""
    margins: list[float]
    """How far each hit's log odds fall short of the best one's."""
    standing: list[Hit]


def find(
    request: Request, question: Question | None, query: Encoded | None, index: SpaceIndex, transaction: Transaction
) -> Found:
    allowed = allowed_by(index, request)
    standing_hits = _always_shown(request, question, query, index, transaction, allowed) if request.standing else []
    if question and question.asks_for_profile:
        profile = pinned.profile(index, transaction, allowed, request.k, clock.micros(request.now))
        if profile:
            return _found(profile, _SURE, standing_hits)
    stats = corpus_stats_of(index, with_facts=wants_facts(request))
    searchable = allowed & stats.searchable
    if question and request.standing:
        stats, searchable = without_echoes(question, index, stats, searchable)
    if question is None or not searchable.any():
        return _found([], -math.inf, standing_hits)
    ranking = rank(question, query, index, transaction, stats, searchable, request)
    picks = best_records(ranking, index, transaction, request.k + _SPARE, MAX_MARGIN if request.standing else math.inf)
    relevance = ranking.relevance
    if not request.weights:
        picks, is_answered = TemporalReranker(question, request, index, transaction, allowed).apply(picks)
        relevance = max(relevance, _SURE) if is_answered else relevance
    return _found(picks[: request.k], relevance, standing_hits)


def rank(
    question: Question,
    query: Encoded | None,
    index: SpaceIndex,
    transaction: Transaction,
    stats: CorpusStats,
    allowed: Array,
    request: Request,
) -> Ranking:
    """Score enough of the allowed passages to fill the request. At least one must be allowed; a prompt may get none."""
    mix = blend.for_request(index, request)
    found = shortlist.candidates(question, query, index, transaction, stats, allowed, request.k, mix)
    plain = without_model(found)
    if "meaning" in found.survey.signals:
        found, plain = shortlist.finalists(found, plain, request.k, mix)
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
    if mix:
        names, shares = mix.blend(found.places, scores, names, shares)
        scores = shares.sum(axis=0)
    return Ranking(found.places[bears], scores[bears], names, shares[:, bears], odds)


def _log_odds(evidence: dict[str, float], model: str) -> float:
    chosen = weights()[f"relevance_{model}"]
    return math.fsum(value * chosen[name] for name, value in evidence.items())


def _on_the_same_scale(waiting: Array, by_words: Array, in_full: Array) -> Array:
    """A passage with no embedding yet gets the score of passages with a similar BM25 score."""
    by_words, in_full = np.sort(by_words), np.sort(in_full)
    level: Array = np.interp(waiting, by_words, in_full) + waiting - waiting.clip(by_words[0], by_words[-1])
    return level


def _always_shown(
    request: Request,
    question: Question | None,
    query: Encoded | None,
    index: SpaceIndex,
    transaction: Transaction,
    allowed: Array,
) -> list[Hit]:
    """Pinned records and constraints and, for a context with no query, the profile."""
    picks = pinned.standing(index, transaction, allowed, request.standing, question.speakers if question else (), query)
    outdating = outdated.outdating(picks, index, transaction) if picks else {}
    picks = [each for pick in picks for each in _after_its_corrections(pick, outdating, request, allowed)]
    if not request.text.strip():
        first = [pick for pick in picks if pick.fields.get("pinned") or "corrected" in pick.fields.get("details", ())]
        profile = pinned.profile(index, transaction, allowed, request.standing, clock.micros(request.now))
        constraints = {pick.place: pick for pick in picks}
        picks = first + [constraints.get(pick.place, pick) for pick in profile] + picks
    return [Hit(**pick.fields, score=1.0, why=pick.why) for pick in picks]


def _after_its_corrections(
    pick: Pick, outdating: dict[str, list[Pick]], request: Request, allowed: Array
) -> list[Pick]:
    """A pinned message that is outdated says so, and must not be all that the context has on the matter."""
    if not (facts := outdating.get(pick.fields["id"])):
        return [pick]
    outdated.mark(pick, facts, request.as_of)
    corrections = [fact for fact in facts if "closed_by" not in fact.fields["details"] and allowed[fact.place]]
    return [*(replace(fact, why=pick.why) for fact in corrections), pick]


def _found(picks: list[Pick], relevance: float, standing_hits: list[Hit]) -> Found:
    """Scores fall with the order, also where the last stage changed that."""
    margins = [pick.margin for pick in picks]
    odds = [min(relevance, _SURE) - margin / 2 for margin in sorted(margins)]
    hits = [
        Hit(**pick.fields, score=0.5 + math.tanh(each / 2) / 2, why=pick.why)
        for pick, each in zip(picks, odds, strict=True)
    ]
    return Found(hits, relevance, margins, standing_hits)
