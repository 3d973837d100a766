"""The search pipeline, from a parsed question and a current index to hits.

1. Filter: which passages the request allows (`request`).
2. First stage: BM25, 1-bit vectors and a few priors over every passage give the candidates (`first_stage`).
3. Second stage: the other signals that the index alone can give leave the finalists (`shortlist`, `signals`).
4. Rerank: the finalists' vectors are fetched, and all signals are summed with fitted weights (`signals`, `weights`).
5. Relevance: a logistic model says whether the space holds anything on the question (`relevance`).
6. Exchanges: stored questions, and replies that repeat a memory, go behind what they were about (`exchanges`).
7. Temporal rerank: the fact that holds goes before those that it replaced (`temporal_rerank`).

A question that is mostly a time gets a listing in place of all this (`periods`), and one that counts or lists has
weights of its own, and passes over near duplicates (`breadth`).
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from remanent import clock
from remanent.models.encoder import Encoded
from remanent.models.hub import MULTILINGUAL
from remanent.records import Hit
from remanent.search import blend, breadth, exchanges, intent, outdated, periods, pinned, relevance, shortlist
from remanent.search.corpus_stats import CorpusStats, corpus_stats_of
from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex
from remanent.search.picks import Pick, Ranking, best_records
from remanent.search.question import Question
from remanent.search.request import Request, allowed_by, wants_facts
from remanent.search.signals import Candidates, with_model, without_model
from remanent.search.temporal_rerank import TemporalReranker
from remanent.search.weights import Signals, weighed, weights
from remanent.store.database import Transaction

_MIN_REACH, _MAX_REACH, _LIST_REACH = 3.0, 8.0, 10.0
"""The margins up to which hits are worth a place in a prompt."""
_SURE = 4.0
_CLOSE, _LEADING = 2.5, 3
_SECOND_CHANCE = 1.2  # in log odds: the cut-off was fitted for one look at a space
_LABEL_TOKENS = 12
_IN_DOUBT, _HITS_A_LOG_ODD = 5, 8
_SPARE = 2  # a fact may take the place of its source


class Found(NamedTuple):
    hits: list[Hit]
    relevance: float
    """The log odds that the space holds anything on the question."""
    margins: list[float]
    """How far each hit's log odds fall short of the best one's; infinite for one that only fills up the list."""
    standing: Sequence[Hit]
    reach: float = _MAX_REACH
    order: periods.Order | None = None
    """Set for a listing, whose lines go in the order of time."""

    def within(self, widest: float) -> list[Hit]:
        """Nothing, if the space holds nothing on the question."""
        pairs = zip(self.hits, self.margins, strict=True) if self.relevance >= 0 else ()
        return [hit for hit, margin in pairs if margin <= widest]

    @property
    def strong(self) -> list[Hit]:
        """The hits that are worth a place in a prompt. What waits for review never is."""
        return [hit for hit in self.within(self.reach) if not hit.details.get("held")]


def find(
    request: Request, question: Question | None, query: Encoded | None, index: SpaceIndex, transaction: Transaction
) -> Found:
    allowed = allowed_by(index, request, transaction)
    standing_hits = _always_shown(request, question, query, index, transaction, allowed) if request.standing else []
    if question is None:
        return _found([], -math.inf, standing_hits)
    if question.asks_for_profile and (profile := _profile(request, request.k, index, transaction, allowed)):
        return _found(profile, _SURE, standing_hits)
    if question.intent not in intent.LISTINGS or request.weights:
        return _ranked(request, question, query, index, transaction, allowed)._replace(standing=standing_hits)
    # With a speaker or a possible subject, the question may be an ordinary one after all, and its best hits lead.
    has_subject = question.has_subject
    picks, order = periods.listing(question, request, index, transaction, allowed)
    is_ranked = has_subject or question.speakers or not picks
    ranked = _ranked(request, question, query, index, transaction, allowed) if is_ranked else None
    if ranked and (not picks or (not request.standing and ranked.relevance >= _SURE / 2)):
        return ranked._replace(standing=standing_hits, relevance=ranked.relevance if has_subject else -math.inf)
    if request.standing:
        picks = breadth.shortened(picks, index, transaction, allowed, order)
    else:
        picks.sort(key=lambda pick: order[pick.fields["id"]])
    hits = [*(ranked.within(_CLOSE)[:_LEADING] if ranked and request.standing else ()), *_found(picks, _SURE).hits]
    return Found(hits, _SURE, [0.0] * len(hits), standing_hits, order=order)


def _ranked(
    request: Request,
    question: Question,
    query: Encoded | None,
    index: SpaceIndex,
    transaction: Transaction,
    allowed: Array,
) -> Found:
    stats = corpus_stats_of(index, with_facts=wants_facts(request), with_replies=question.intent == "said")
    if not (searchable := allowed & stats.searchable).any():
        return _found([], -math.inf)
    ranking = rank(question, query, index, transaction, stats, searchable, request)
    if question.intent == "list":
        ranking = breadth.diversified(ranking, index)
    picks, relevance = _picks(ranking, question, request, index, transaction)
    if not request.weights:
        picks, is_answered = TemporalReranker(question, request, index, transaction, allowed).apply(picks)
        relevance = max(relevance, _SURE) if is_answered else relevance
    picks = picks[: request.k]
    if question.intent == "list" and request.standing:
        picks = breadth.shortened(breadth.with_changes(picks, index, transaction, allowed), index, transaction, allowed)
    return _found(picks, relevance)._replace(reach=_reach(relevance, question))


def _reach(relevance: float, question: Question) -> float:
    """The less sure the best hit is, the less reason there is to go beyond it; but a list needs all its members."""
    return _LIST_REACH if question.intent == "list" else min(_MIN_REACH + 2.5 * relevance, _MAX_REACH)


def _picks(
    ranking: Ranking, question: Question, request: Request, index: SpaceIndex, transaction: Transaction
) -> tuple[list[Pick], float]:
    """With the log odds that any of them is on the question."""
    if not len(ranking.places):
        return [], min(ranking.relevance, -_SURE)
    count, is_primary, relevance = request.k + _SPARE, ranking.is_primary, ranking.relevance
    if request.budget and question.intent != "list":
        # Where the best hit is doubtful, scores are flat, and a margin alone would let in anything.
        worthwhile = _IN_DOUBT + int(_HITS_A_LOG_ODD * max(relevance, 0))
        count = min(count, min(worthwhile, _to_fill(ranking, request.budget, index)) + len(request.besides))
    leads = is_primary if relevance >= 0 and is_primary.any() else True
    top = float(ranking.scores.max(where=leads, initial=-math.inf))
    floor = top - _reach(_SURE, question) if request.standing else -math.inf
    picks, others = best_records(ranking, is_primary, index, transaction, count, floor, top), []
    if not is_primary.all():
        floor = top - picks[-1].margin if len(picks) == count else floor
        others = best_records(ranking, ~is_primary, index, transaction, count, floor, top)
    picks = exchanges.merged(picks, others, relevance, _reach(relevance, question), question, index)
    return picks, relevance if relevance >= 0 else ranking.relevance_of_all


def _to_fill(ranking: Ranking, budget: int, index: SpaceIndex) -> int:
    """How many hits more than fill a budget, going by their lengths: reading a record costs more than ranking it."""
    places = ranking.places[np.lexsort((-ranking.scores, ~ranking.is_primary))]
    tokens = np.minimum((index.rows["end"][places] - index.rows["start"][places]) / 4, budget / 8) + _LABEL_TOKENS
    return int(tokens.cumsum().searchsorted(budget)) + _SPARE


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
    signals, embedded = plain, index.has_vector[found.places]
    if query is not None and embedded.any():
        signals = plain | with_model(found, query, transaction)
    shares = weighed(signals, ranking_model(found, signals), stats.among_people)
    scores = shares.sum(axis=0)
    bears = relevance.bearing(signals) if request.standing and question.intent != "list" else np.ones(len(scores), bool)
    if request.standing and question.intent != "said":
        bears &= ~index.says_nothing(found.places)
    is_primary = np.arange(len(scores)) < found.primary
    views = [(signals, scores.copy())]
    if signals is not plain and not embedded.all():
        by_words = weighed(plain, ranking_model(found, plain), stats.among_people).sum(axis=0)
        scores[~embedded] = _on_the_same_scale(by_words[~embedded], by_words[embedded], scores[embedded])
        views += [(plain, by_words)] * bool(not embedded[scores.argmax()])
    odds = odds_of_all = max(_log_odds(found, *view, bears & is_primary) for view in views)
    if odds < 0 and not is_primary.all():
        odds_of_all = max(_log_odds(found, *view, bears) for view in views) - _SECOND_CHANCE
    names = list(signals)
    if mix:
        names, shares = mix.blend(found.places, scores, names, shares)
        scores = shares.sum(axis=0)
    return Ranking(
        found.places[bears], scores[bears].round(3), names, shares[:, bears], is_primary[bears], odds, odds_of_all
    )


def relevance_model(found: Candidates, signals: Signals) -> str:
    """The name of the weights that suit these signals."""
    if "meaning.own" not in signals:
        return "foreign_words" if found.question.is_foreign else "words"
    return (
        "pooled" if "tokens.own" not in signals else MULTILINGUAL if found.index.embedder == MULTILINGUAL else "tokens"
    )


def ranking_model(found: Candidates, signals: Signals) -> str:
    model = relevance_model(found, signals)
    return "list" if model == "tokens" and found.question.intent == "list" else model


def _log_odds(found: Candidates, signals: Signals, scores: Array, among: Array) -> float:
    if not among.any():
        return -2 * _SURE
    chosen = weights()[f"relevance_{relevance_model(found, signals)}"]
    return math.fsum(
        value * chosen.get(name, 0) for name, value in relevance.evidence(found, signals, scores, among).items()
    )


def _profile(request: Request, most: int, index: SpaceIndex, transaction: Transaction, allowed: Array) -> list[Pick]:
    return pinned.profile(index, transaction, allowed, most, clock.micros(request.now), request.holding_at)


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
    speakers = question.speakers if question else ()
    picks = pinned.standing(index, transaction, allowed, request.standing, speakers, query, request.holding_at)
    outdating = outdated.outdating(picks, index, transaction) if picks else {}
    picks = [each for pick in picks for each in _after_its_corrections(pick, outdating, request, allowed)]
    if not request.text.strip():
        first = [pick for pick in picks if pick.fields.get("pinned") or "corrected" in pick.fields.get("details", ())]
        profile = _profile(request, request.standing, index, transaction, allowed)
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


def _found(picks: list[Pick], relevance: float, standing_hits: Sequence[Hit] = ()) -> Found:
    """Scores fall with the order, also where the last stage changed that."""
    margins = [pick.margin for pick in picks]
    odds = [min(relevance, _SURE) - margin / 2 for margin in sorted(margins)]
    hits = [
        Hit(**pick.fields, score=0.5 + math.tanh(each / 2) / 2, why=pick.why)
        for pick, each in zip(picks, odds, strict=True)
    ]
    return Found(hits, relevance, [math.inf if pick.is_filler else pick.margin for pick in picks], standing_hits)
