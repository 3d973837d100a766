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
from remanent.search.weights import Signals, for_corpus, weighed
from remanent.search.word_match import match
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS

_CANDIDATES = 128
_SMALL_SPACE = 10_000
_PASSAGES_PER_RECORD = 3
_SECONDARY_SHARE = 4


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
    chosen = for_corpus("survey" if "meaning" in surveyed.signals else "survey_words", stats.among_people)
    scores, share = np.zeros((2, index.size), np.float32)
    for name, values in surveyed.signals.items():
        scores += np.multiply(values, np.float32(chosen.get(name, 0)), out=share)
    if mix:
        scores = mix.tilt(scores, scores[allowed].max())
    count = max(sizes(index.size)[0], 2 * records)
    is_primary = allowed & stats.primary if stats.has_secondary else allowed
    places, primary = _best_of_each(scores, index.column["key"], count, is_primary, allowed > is_primary)
    return Candidates(question, words, surveyed, index, stats, places, primary)


def finalists(
    found: Candidates, signals: Signals, records: int, mix: Blend | None = None
) -> tuple[Candidates, Signals]:
    """Chosen by all that the index alone can tell. Also returns their part of the `signals`."""
    scores = weighed(signals | estimated_meaning(found), "sift", found.stats.among_people).sum(axis=0)
    if mix:
        scores = mix.tilt(scores, scores.max(), found.places)
    count = max(sizes(found.index.size)[1] * (2 if found.question.intent == "list" else 1), 2 * records)
    is_primary = np.arange(len(scores)) < found.primary
    kept, primary = _best_of_each(scores, found.index.column["key"][found.places], count, is_primary, ~is_primary)
    signals = {name: values[kept] for name, values in signals.items()}
    return replace(found, places=found.places[kept], primary=primary), signals


def _best_of_each(scores: Array, keys: Array, count: int, primary: Array, secondary: Array) -> tuple[Array, int]:
    """The best primary passages, and how many they are; then a few secondary ones, which so crowd none out."""
    first = _best(scores, keys, count, primary)
    if not secondary.any():
        return first, len(first)
    room = max(count // _SECONDARY_SHARE, count - len(first))
    return np.concatenate([first, _best(scores, keys, room, secondary)]), len(first)


def _best(scores: Array, keys: Array, count: int, among: Array) -> Array:
    """The best passages, newest first among equals. A long record's many passages don't crowd out other records."""
    reach, eligible, scores = count, int(np.count_nonzero(among)), np.where(among, scores, np.float32(-np.inf))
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
