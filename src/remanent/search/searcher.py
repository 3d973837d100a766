"""Bring together a request, its encoded query and a current index. No transaction is open while the model runs."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

from remanent.errors import ModelError, RemanentWarning
from remanent.models.encoder import Centres, Encoded, Encoder, centred
from remanent.models.hub import MINILM
from remanent.search.compound import with_each_part
from remanent.search.corpus_stats import corpus_stats_of
from remanent.search.index.cache import IndexCache
from remanent.search.index.space_index import SpaceIndex
from remanent.search.pipeline import Found, find
from remanent.search.question import Question, has_no_subject, parse, speakers_named
from remanent.search.request import Request
from remanent.store import jobs, spaces
from remanent.store.store import Store
from remanent.store.vectors import PASSAGE_BITS


class Backlog(Protocol):
    """Does a little waiting background work at once."""

    def learn(self, index: SpaceIndex) -> None: ...

    def embed(self, index: SpaceIndex, encoder: Encoder, waiting: list[int]) -> None: ...


class _Guess(NamedTuple):
    state: spaces.SpaceState
    question: Question
    query: Encoded


class Searcher:
    def __init__(self, store: Store, indexes: IndexCache, encoder: Callable[[str], Encoder], backlog: Backlog) -> None:
        self._store, self._indexes, self._encoder, self._backlog = store, indexes, encoder, backlog

    def search(self, space: str, request: Request) -> Found:
        found = self._search(space, request)
        if not request.standing:
            return found
        return with_each_part(found, request.text, lambda part: self._search(space, replace(request, text=part)))

    def _search(self, space: str, request: Request) -> Found:
        guess = None if request.fast else self._guess(space, request)
        with self._indexes.current(space) as (index, transaction, before):
            if self._store.wanted_embedder not in (None, before.embedder):
                self._store.embedder(transaction)  # raises, unless only this space has another, for its language
            if guess and guess.state == before:
                return find(request, guess.question, guess.query, index, transaction)
            question = _question(request, index)
            if request.fast:
                return find(request, question, None, index, transaction)
            waiting = _without_vectors(index)
            is_learned = not jobs.of_task(transaction, space, jobs.LEARN.task, limit=1)
            centres = index.centres = index.centres or spaces.centres(transaction, before.embedder)
            index.settled = before if is_learned and not waiting else None
        if not is_learned:
            self._backlog.learn(index)
            with self._indexes.current(space) as (index, _, _):
                waiting = _without_vectors(index)
        query = None
        try:
            if question:
                encoder = self._encoder(before.embedder)
                self._backlog.embed(index, encoder, waiting)
                query = _reusable(guess, question, encoder) or self._encode(question, encoder, centres)
        except ModelError as error:
            warnings.warn(f"Searching by words alone. {error}", RemanentWarning, stacklevel=2)
        with self._indexes.current(space) as (index, transaction, state):
            return find(request, question, query if state.embedder == before.embedder else None, index, transaction)

    def _guess(self, space: str, request: Request) -> _Guess | None:
        """Most often nothing has changed since the last search, and one look at the store is then enough."""
        with self._indexes.as_last_seen(space) as index:
            if index is None or not (state := index.settled) or not (centres := index.centres):
                return None
            question = _question(request, index)
        try:
            query = question and self._encode(question, self._encoder(state.embedder), centres)
        except ModelError:
            return None  # the store may have changed its model since; if not, the full search tells the user
        return _Guess(state, question, query) if question and query else None

    def _encode(self, question: Question, encoder: Encoder, centres: bytes | None) -> Encoded | None:
        """None while the store holds no vector to compare it with, or if the model can't read it."""
        if question.is_foreign and encoder.name == MINILM:  # to that model, all such text looks alike
            return None
        if centres is None:
            with self._store.database.read() as transaction:
                if not (centres := spaces.centres(transaction, encoder.name)):
                    return None
        known = Centres.from_bytes(centres)
        encoder.check(known)
        return centred(encoder.embed([question.for_model], as_queries=True)[0], known)


def _without_vectors(index: SpaceIndex) -> list[int]:
    """For each passage that has no vector yet, its version."""
    seqs: list[int] = (index.column["key"][index.alive > index.has_vector] >> PASSAGE_BITS).tolist()
    return seqs


def _reusable(guess: _Guess | None, question: Question, encoder: Encoder) -> Encoded | None:
    is_same = guess and (guess.state.embedder, guess.question.for_model) == (encoder.name, question.for_model)
    return guess.query if guess and is_same else None


def _question(request: Request, index: SpaceIndex) -> Question | None:
    if not request.k or index.size == 1 or not request.text.strip():
        return None
    if request.standing and has_no_subject(request.text, index):
        return None
    names, is_foreign = speakers_named(request.text, index), corpus_stats_of(index).is_foreign
    return parse(request.text, request.now.date(), names, in_foreign_space=is_foreign)
