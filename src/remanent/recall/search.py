"""Answer a request: catch up with what was just written, read the question, rank, and fetch the records."""

import math
import warnings
from collections.abc import Callable
from typing import NamedTuple

from remanent.errors import ModelError, ModelUnavailable, RemanentWarning, StoreError
from remanent.index.cache import IndexCache
from remanent.index.space_index import SpaceIndex
from remanent.models.encoder import Centres, Encoded, Encoder, centred
from remanent.recall import filters, standing
from remanent.recall.currency import Currency
from remanent.recall.layout import layout_of
from remanent.recall.picks import Pick, best_records
from remanent.recall.question import Question, parse, speakers_named
from remanent.recall.ranking import rank
from remanent.recall.request import Request
from remanent.records import Hit
from remanent.store import jobs, spaces
from remanent.store.database import Transaction
from remanent.store.store import Store
from remanent.store.vectors import PASSAGE_BITS
from remanent.upkeep.embedding import embed_stretch

_EMBEDDED_ON_THE_SPOT = 32
"""So few waiting passages are embedded by the search itself: what was just said is what is asked about next."""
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


class _Guess(NamedTuple):
    state: spaces.SpaceState
    question: Question | None
    query: Encoded | None


class Searcher:
    def __init__(
        self,
        store: Store,
        indexes: IndexCache,
        encoder: Callable[[str], Encoder],
        call_workers: Callable[[], None],
        settle: Callable[[str], None],
    ) -> None:
        self._store = store
        self._indexes = indexes
        self._encoder = encoder
        self._call_workers = call_workers
        self._settle = settle
        self._refused: set[tuple[str, int]] = set()

    def search(self, space: str, request: Request) -> Found:
        """No transaction is open while the model runs."""
        conditions = filters.conditions(request.where)
        guess = None if request.fast else self._guess(space, request)
        with self._indexes.current(space) as (index, transaction, before):
            self._store.check_embedder(before.embedder)
            if guess and guess.state == before:
                return _answer(request, conditions, guess.question, guess.query, index, transaction)
            question = _question(request, index)
            if request.fast:
                return _answer(request, conditions, question, None, index, transaction)
            waiting = _waiting(index)
            is_learned = not jobs.of_task(transaction, space, jobs.LEARN.task, limit=1)
            centres = index.centres = index.centres or spaces.centres(transaction, before.embedder)
            index.settled = before if is_learned and not waiting else None
        if not is_learned:
            with index.settling:
                self._settle(space)
            with self._indexes.current(space) as (index, _, _):
                waiting = _waiting(index)
        query = self._encode(question.for_model, index, before.embedder, centres, waiting, guess) if question else None
        with self._indexes.current(space) as (index, transaction, state):
            return _answer(
                request, conditions, question, query if state.embedder == before.embedder else None, index, transaction
            )

    def _guess(self, space: str, request: Request) -> _Guess | None:
        """Most often nothing has changed since the last search, and one look at the store is then enough."""
        with self._indexes.as_last_seen(space) as index:
            if index is None or not (state := index.settled) or not (centres := index.centres):
                return None
            question = _question(request, index)
        try:
            encoder = self._encoder(state.embedder)
            return _Guess(state, question, _encoded(question.for_model, encoder, centres) if question else None)
        except ModelError:
            return None  # the store may have changed its model since; if not, the full search tells the user

    def _encode(
        self, text: str, index: SpaceIndex, model: str, centres: bytes | None, waiting: list[int], guess: _Guess | None
    ) -> Encoded | None:
        try:
            encoder = self._encoder(model)
            if len(waiting) > _EMBEDDED_ON_THE_SPOT:
                self._call_workers()
            elif waiting:
                with index.settling:
                    self._embed_waiting(index.space, encoder, waiting)
            if (
                guess
                and guess.query
                and guess.question
                and (guess.state.embedder, guess.question.for_model) == (model, text)
            ):
                return guess.query
            if centres is None:
                with self._store.database.read() as transaction:
                    if not (centres := spaces.centres(transaction, model)):
                        return None
            return _encoded(text, encoder, centres)
        except ModelError as error:
            warnings.warn(f"Searching by words alone. {error}", RemanentWarning, stacklevel=2)
            return None

    def _embed_waiting(self, space: str, encoder: Encoder, waiting: list[int]) -> None:
        for first, last in jobs.stretches(
            (seq, seq) for seq in dict.fromkeys(waiting) if (space, seq) not in self._refused
        ):
            try:
                embed_stretch(self._store.database, space, encoder, first, last, between=lambda: None, patient=False)
            except ModelUnavailable:
                raise
            except ModelError:
                self._refused.update((space, seq) for seq in range(first, last + 1))  # the workers retry, and report
            except StoreError:
                return  # busy, or read-only


def _encoded(text: str, encoder: Encoder, centres: bytes) -> Encoded:
    known = Centres.from_bytes(centres)
    encoder.check(known)
    return centred(encoder.embed([text])[0], known)


def _waiting(index: SpaceIndex) -> list[int]:
    """For each passage that has no vector yet, its version."""
    seqs: list[int] = (index.column["key"][index.alive > index.has_vector] >> PASSAGE_BITS).tolist()
    return seqs


def _question(request: Request, index: SpaceIndex) -> Question | None:
    if not request.k or index.size == 1 or not request.text.strip():
        return None
    return parse(request.text, request.now.date(), speakers_named(request.text, index))


def _answer(
    request: Request,
    conditions: filters.Conditions,
    question: Question | None,
    query: Encoded | None,
    index: SpaceIndex,
    transaction: Transaction,
) -> Found:
    allowed = filters.allowed(index, request, conditions)
    always = (
        standing.standing(index, transaction, allowed, request.standing, question.speakers if question else (), query)
        if request.standing
        else []
    )
    if request.standing and not request.text.strip():
        always += standing.profile(index, transaction, allowed, request.standing)
    standing_hits = [Hit(**pick.fields, score=1.0, why=pick.why) for pick in always]
    layout = layout_of(index, with_facts=filters.wants_facts(request, conditions))
    if question is None or not (searchable := allowed & layout.searchable).any():
        return Found([], -math.inf, [], standing_hits)
    ranking = rank(question, query, index, transaction, layout, searchable, request)
    picks, relevance = (
        best_records(ranking, index, transaction, request.k + _SPARE, MAX_MARGIN if request.standing else math.inf),
        ranking.relevance,
    )
    if not request.weights:
        picks, is_answered = Currency(question, request, index, transaction, allowed).apply(picks)
        relevance = max(relevance, _SURE) if is_answered else relevance
    picks = picks[: request.k]
    return Found(_hits(picks, relevance), relevance, [pick.margin for pick in picks], standing_hits)


def _hits(picks: list[Pick], relevance: float) -> list[Hit]:
    """Scores fall with the order, also where the last stage changed that."""
    odds = [min(relevance, _SURE) - margin / 2 for margin in sorted(pick.margin for pick in picks)]
    return [
        Hit(**pick.fields, score=0.5 + math.tanh(each / 2) / 2, why=pick.why)
        for pick, each in zip(picks, odds, strict=True)
    ]
