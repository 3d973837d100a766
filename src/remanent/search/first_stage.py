"""The first stage of ranking: BM25 and a few other cheap signals for every passage, to choose the candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from remanent.models.encoder import Encoded
from remanent.search.corpus_stats import CorpusStats
from remanent.search.index import bits, tags
from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex
from remanent.search.question import Question
from remanent.search.weights import Signals
from remanent.search.word_match import WordMatch, bm25_tf, idf
from remanent.text.dates import Period
from remanent.text.words import terms

_DAYS_TO_TELL = 7.0  # people tell of things in the days after


@dataclass(frozen=True, slots=True)
class FirstStage:
    signals: Signals
    """A value for each passage. A signal that the question gives no ground for is left out."""
    session_cover: Array
    """For each session, the share of the question that it holds."""


def survey(
    question: Question, query: Encoded | None, words: WordMatch, index: SpaceIndex, stats: CorpusStats
) -> FirstStage:
    worth = bm25_tf(words.count, stats.relative_length.take(words.passage))
    worth *= words.weights.take(words.term) * np.square(words.likeness)
    own = _scaled(_sums(words.passage, worth, index.size), stats.primary if stats.has_secondary else True)
    before = own.take(index.previous)
    session_score, session_cover = _sessions(words, stats)
    signals = {
        "own": own,
        "before": before,
        "two_before": before.take(index.previous),
        "session": session_score.take(stats.session),
    }
    if query is not None and len(index.signs):
        signals["meaning"] = _meaning(query, index)
    if stats.has_loners:
        signals["alone"] = alone = stats.session == 0
        signals["own_alone"] = own * alone
        signals["session"] += signals["own_alone"]
    if question.speakers:
        signals["named_speaker"] = spoken_by(question.speakers, index)
    elif question.intent == "said":
        signals["assistant_asked"] = stats.from_assistant
    elif question.about_user:
        signals["user_asked"] = stats.from_user
    if question.periods:
        signals["told_then"], signals["happened_then"] = _dates(question.periods, index)
    return FirstStage(signals, session_cover)


def spoken_by(names: Sequence[str], index: SpaceIndex) -> Array:
    """What these people said, and the notes that name them."""
    theirs = np.zeros(index.size, bool)
    for name in names:
        theirs[index.holding(tags.name_facet(name))] = True
        for term in terms(name):
            named = index.holding(term.id)
            theirs[named[index.rows["is_message"][named] == 0]] = True
    return theirs


def _scaled(scores: Array, among: Array | bool) -> Array:
    scores *= np.float32(1 / scores.max(where=among, initial=0.2))
    return scores


def _sessions(words: WordMatch, stats: CorpusStats) -> tuple[Array, Array]:
    """BM25 over whole sessions, and how much of the question each holds."""
    width, sessions = len(words.terms), len(stats.relative_session_length)
    cells = words.term * sessions + stats.session.take(words.passage)
    counts = _sums(cells, words.count * np.square(words.likeness) * words.likeness, width * sessions)
    counts = counts.reshape(width, sessions)
    counts[:, 0] = 0
    present = np.minimum(counts, 1)
    weights = idf(present @ stats.primary_sessions, int(np.count_nonzero(stats.primary_sessions)))
    scores = (weights / max(weights.sum(), 1e-9)) @ bm25_tf(counts, stats.relative_session_length)
    return _scaled(scores, stats.primary_sessions), words.weights @ present


def _sums(places: Array, values: Array, size: int) -> Array:
    """As `bincount`, which would work in 64 bits."""
    sums = np.zeros(size, np.float32)
    np.add.at(sums, places, values)
    return sums


def _meaning(query: Encoded, index: SpaceIndex) -> Array:
    """Cosines, estimated from signs. A passage that waits for its vector gets a good one, so as not to be left out."""
    distances = bits.distances(index.signs, bits.signs(query.pooled[None])[:, 0])
    cosines: Array = np.multiply(distances, -np.pi / len(query.pooled), dtype=np.float32)
    cosines += np.float32(np.pi / 2)
    cosines *= index.has_vector
    if (waiting := index.alive > index.has_vector).any():
        cosines[waiting] = cosines.max() / 2
    return cosines


def _dates(periods: list[Period], index: SpaceIndex) -> tuple[Array, Array]:
    day, first, last = (index.column[name] for name in ("day", "event_first", "event_last"))
    told, happened = np.zeros((2, index.size), np.float32)
    dated = first.nonzero()[0]
    first, last = first[dated], last[dated]
    for period in periods:
        start, end = period.start.toordinal(), period.end.toordinal()
        gap = np.maximum((start - day) * 3, day - end).clip(0).astype(np.float32)
        np.maximum(told, 1 / (1 + np.square(gap / np.float32(_DAYS_TO_TELL))), out=told)
        overlap = (np.minimum(last, end + 1) - np.maximum(first, start - 1) + 1).clip(0)
        happened[dated] = np.maximum(happened[dated], np.sqrt(overlap / (last - first + 1)))
    return told, happened
