"""Narrow a space down in two steps: to candidates by the first stage, then to the finalists that are reranked."""

from dataclasses import replace

import numpy as np

from remanent.models.encoder import Encoded
from remanent.search.blend import Blend
from remanent.search.corpus_stats import CorpusStats
from remanent.search.first_stage import survey
from remanent.search.index.arrays import Array, best
from remanent.search.index.space_index import SpaceIndex
from remanent.search.question import Question
from remanent.search.signals import LEADERS, Candidates, estimated_meaning
from remanent.search.weights import Signals, weighed, weights
from remanent.search.word_match import match
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS

_CANDIDATES = 128
_SMALL_SPACE = 10_000
_PASSAGES_PER_RECORD = 3


def sizes(passages: int) -> tuple[int, int]:
    """How many candidates and finalists. The larger the space, the more lookalikes come before the evidence."""
    growth = max(passages / _SMALL_SPACE, 1)
    return round(_CANDIDATES * growth**0.5), round(LEADERS * growth**0.2)


def candidates(
    question: Question,
    query: Encoded | None,
    index: SpaceIndex,
    transaction: Transaction,
    stats: CorpusStats,
    allowed: Array,
    records: int,
    mix: Blend | None = None,
) -> Candidates:
    words = match(question, index, stats, transaction)
    surveyed = survey(question, query, words, index, stats)
    chosen = weights()["survey" if "meaning" in surveyed.signals else "survey_words"]
    scores, share = np.zeros((2, index.size), np.float32)
    for name, values in surveyed.signals.items():
        scores += np.multiply(values, np.float32(chosen[name]), out=share)
    if mix:
        scores = mix.tilt(scores, scores[allowed].max())
    scores[~allowed] = -np.inf
    count = max(sizes(index.size)[0], 2 * records)
    places = _best(scores, index.column["key"], count, int(np.count_nonzero(allowed)))
    return Candidates(question, words, surveyed, index, stats, places)


def finalists(
    found: Candidates, signals: Signals, records: int, mix: Blend | None = None
) -> tuple[Candidates, Signals]:
    """Chosen by all that the index alone can tell. Also returns their part of the `signals`."""
    scores = weighed(signals | estimated_meaning(found), "sift").sum(axis=0)
    if mix:
        scores = mix.tilt(scores, scores.max(), found.places)
    count = max(sizes(found.index.size)[1], 2 * records)
    kept = _best(scores, found.index.column["key"][found.places], count, len(scores))
    return replace(found, places=found.places[kept]), {name: values[kept] for name, values in signals.items()}


def _best(scores: Array, keys: Array, count: int, eligible: int) -> Array:
    """The best passages, newest first among equals. A long record's many passages don't crowd out other records."""
    reach = count
    while True:
        places = best(scores, min(reach, eligible))
        places = places[np.lexsort((-keys[places], -scores[places]))]
        records = keys[places] >> PASSAGE_BITS
        order = records.argsort(kind="stable")
        nth = np.arange(len(places)) - records[order].searchsorted(records[order])
        if reach >= eligible or np.count_nonzero(nth == 0) >= count // 2:
            kept: Array = places[np.sort(order[nth < _PASSAGES_PER_RECORD])]
            return kept[: count // 2 * _PASSAGES_PER_RECORD]
        reach *= 2
