"""From a question and a current index to hits: filter, rank, fetch the records, and put what holds now first."""

import math
from dataclasses import replace
from typing import NamedTuple

from remanent import clock
from remanent.index.arrays import Array
from remanent.index.space_index import SpaceIndex
from remanent.models.encoder import Encoded
from remanent.recall import filters, outdated, standing
from remanent.recall.currency import Currency
from remanent.recall.echoes import without_echoes
from remanent.recall.layout import layout_of
from remanent.recall.picks import Pick, best_records
from remanent.recall.question import Question
from remanent.recall.ranking import rank
from remanent.recall.request import Request
from remanent.records import Hit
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
    allowed = filters.allowed(index, request)
    now = clock.micros(request.now)
    always: list[Pick] = []
    if request.standing:
        speakers = question.speakers if question else ()
        always = standing.standing(index, transaction, allowed, request.standing, speakers, query)
        outdating = outdated.outdating(always, index, transaction) if always else {}
        always = [each for pick in always for each in _after_its_corrections(pick, outdating, request, allowed)]
        if not request.text.strip():
            pinned = [
                pick for pick in always if pick.fields.get("pinned") or "corrected" in pick.fields.get("details", ())
            ]
            always = pinned + standing.profile(index, transaction, allowed, request.standing, now) + always
    standing_hits = [Hit(**pick.fields, score=1.0, why=pick.why) for pick in always]
    if (
        question
        and question.asks_for_profile
        and (profile := standing.profile(index, transaction, allowed, request.k, now))
    ):
        return _found(profile, _SURE, standing_hits)
    layout = layout_of(index, with_facts=filters.wants_facts(request))
    searchable = allowed & layout.searchable
    if question and request.standing:
        layout, searchable = without_echoes(question, index, layout, searchable)
    if question is None or not searchable.any():
        return _found([], -math.inf, standing_hits)
    ranking = rank(question, query, index, transaction, layout, searchable, request)
    picks = best_records(ranking, index, transaction, request.k + _SPARE, MAX_MARGIN if request.standing else math.inf)
    relevance = ranking.relevance
    if not request.weights:
        picks, is_answered = Currency(question, request, index, transaction, allowed).apply(picks)
        relevance = max(relevance, _SURE) if is_answered else relevance
    return _found(picks[: request.k], relevance, standing_hits)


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
