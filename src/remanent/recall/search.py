"""Answer a request: read the question, run the model on it, rank, and fetch the records."""

import math
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from remanent.errors import ModelError, ModelUnavailable, RemanentWarning, StoreError
from remanent.index.cache import IndexCache
from remanent.index.space_index import SpaceIndex
from remanent.models.encoder import Centres, Encoded, Encoder, centred
from remanent.recall import filters
from remanent.recall.question import parse, speakers_named
from remanent.recall.ranking import Ranking, rank
from remanent.recall.request import Request
from remanent.records import Hit
from remanent.store import codec, queries, spaces
from remanent.store.database import Transaction
from remanent.store.jobs import stretches
from remanent.store.store import Store
from remanent.store.vectors import PASSAGE_BITS
from remanent.upkeep.embedding import embed_stretch

_EMBEDDED_ON_THE_SPOT = 32
"""So few waiting passages are embedded by the search itself: what was just said is what is asked about next."""
_SUREST = 4.0


class Found(NamedTuple):
    hits: list[Hit]
    relevance: float
    """The log odds that the space holds anything on the question."""
    margins: list[float]
    """How far each hit's log odds fall short of the best one's."""


NOTHING = Found([], -math.inf, [])


class Searcher:
    def __init__(self, store: Store, encoder: Callable[[str], Encoder], call_workers: Callable[[], None]) -> None:
        self.indexes = IndexCache(store.database)
        self._store = store
        self._encoder = encoder
        self._call_workers = call_workers
        self._refused: set[tuple[str, int]] = set()

    def search(self, space: str, request: Request) -> Found:
        conditions = filters.conditions(request.where)
        if not request.k or not request.text.strip():
            return NOTHING
        # Two views of the store, with the model's run between them.
        with self.indexes.current(space) as (index, transaction, before):
            if not index.alive.any():
                return NOTHING
            self._store.check_embedder(before.embedder)
            names = speakers_named(request.text, index)
            waiting = index.column["key"][index.alive > index.has_vector] >> PASSAGE_BITS
            centres = None if request.fast else spaces.centres(transaction, before.embedder)
        question = parse(request.text, request.now.date(), names)
        query = (
            None
            if request.fast
            else self._encode(question.for_model, space, before.embedder, centres, waiting.tolist())
        )
        with self.indexes.current(space) as (index, transaction, state):
            allowed = filters.allowed(index, request, conditions)
            if not allowed.any():
                return NOTHING
            ranking = rank(
                question, query if state.embedder == before.embedder else None, index, transaction, allowed, request.k
            )
            return _found(ranking, index, transaction, request.k)

    def _encode(self, text: str, space: str, model: str, centres: bytes | None, waiting: list[int]) -> Encoded | None:
        try:
            encoder = self._encoder(model)
            if len(waiting) > _EMBEDDED_ON_THE_SPOT:
                self._call_workers()
            elif waiting:
                self._embed_waiting(space, encoder, waiting)
            if centres is None:
                with self._store.database.read() as transaction:
                    if not (centres := spaces.centres(transaction, model)):
                        return None
            known = Centres.from_bytes(centres)
            encoder.check(known)
            return centred(encoder.embed([text])[0], known)
        except ModelError as error:
            warnings.warn(f"Searching by words alone. {error}", RemanentWarning, stacklevel=2)
            return None

    def _embed_waiting(self, space: str, encoder: Encoder, waiting: list[int]) -> None:
        for first, last in stretches((seq, seq) for seq in dict.fromkeys(waiting) if (space, seq) not in self._refused):
            try:
                embed_stretch(self._store.database, space, encoder, first, last, between=lambda: None, patient=False)
            except ModelUnavailable:
                raise
            except ModelError:
                self._refused.update((space, seq) for seq in range(first, last + 1))  # the workers retry, and report
            except StoreError:
                return  # busy, or read-only


def _found(ranking: Ranking, index: SpaceIndex, transaction: Transaction, k: int) -> Found:
    order = np.lexsort((-ranking.places, -index.rows["at"][ranking.places], -ranking.scores.round(3)))
    seqs = (index.column["key"][ranking.places[order]] >> PASSAGE_BITS).tolist()
    best_of_record = dict(zip(reversed(seqs), reversed(order.tolist()), strict=True))
    chosen = list(dict.fromkeys(seqs))[:k]
    bodies = queries.bodies(transaction, index.space, chosen)
    picks = [best_of_record[seq] for seq in chosen]
    margins = (ranking.scores[picks[0]].round(3) - ranking.scores[picks].round(3)).tolist()
    spans = index.rows[["start", "end"]][ranking.places[picks]].tolist()
    hits = []
    for seq, (start, end), margin, why in zip(chosen, spans, margins, _reasons(ranking, picks), strict=True):
        fields = codec.fields(bodies[seq])
        if end - start < len(fields["text"]):
            fields["text"] = fields["text"][start:end].strip()
        hits.append(Hit(**fields, score=_probability(min(ranking.relevance, _SUREST) - margin / 2), why=why))
    return Found(hits, ranking.relevance, margins)


def _reasons(ranking: Ranking, picks: list[int]) -> Iterator[dict[str, float]]:
    groups = [name.partition(".")[0] for name in ranking.signals]
    names = [name for name in dict.fromkeys(groups) if name != "sort"]
    members = np.array([[group == name for group in groups] for name in names], np.float32)
    gains = (members @ ranking.shares[:, picks]).clip(0).astype(float)
    for shares in (gains / np.maximum(gains.sum(axis=0), 1e-9)).round(4).T.tolist():
        yield {name: share for name, share in zip(names, shares, strict=True) if share}


def _probability(log_odds: float) -> float:
    return 0.5 + math.tanh(log_odds / 2) / 2
