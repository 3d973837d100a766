"""Which passages bear on a question, and whether the space holds anything on it: some passage always ranks first."""

import math
from dataclasses import replace

import numpy as np

from remanent.search.corpus_stats import CorpusStats
from remanent.search.index.arrays import Array
from remanent.search.index.space_index import NONE, SpaceIndex
from remanent.search.question import Question
from remanent.search.signals import Candidates
from remanent.search.weights import Signals

_ABSOLUTE = ("words.cover", "session.cover", "meaning.own", "tokens.own", "dates.told")
# Below all of these, a passage ranks only by who said it and how. On the tuning splits, 0.2% of the evidence does.
_FIRM = {"words.cover": 0.0, "words.aside": 0.0, "neighbours.asked": 0.2, "dates.told": 0.5, "dates.happened": 0.0}
_LOOSE = {"similar_words.cover": 0.1, "meaning.own": 0.1, "neighbours.cover": 0.2}
_BARE_QUESTION = 3  # terms


def without_echoes(
    question: Question, index: SpaceIndex, stats: CorpusStats, allowed: Array
) -> tuple[CorpusStats, Array]:
    """No echo is a hit, but one that got a reply still points to it."""
    places = _echoes(question, index)
    if not len(places):
        return stats, allowed
    speakers, replies = index.rows["speaker"], index.next[places]
    unanswered = places[(replies == NONE) | (speakers[replies] == speakers[places])]
    allowed, searchable = allowed.copy(), stats.searchable.copy()
    allowed[places] = searchable[unanswered] = False
    return replace(stats, searchable=searchable, passages=max(stats.passages - len(unanswered), 1)), allowed


def _echoes(question: Question, index: SpaceIndex) -> Array:
    asked = np.array([term.id for term in question.terms + question.asides], np.int64)
    holders = index.postings.find(asked).passages
    places, held = np.unique(holders[index.column["length"].take(holders) == len(asked)], return_counts=True)
    places = places[(held == len(asked)) & index.alive[places]]
    echoes: Array = places[are_questions(index.rows.take(places))]
    return echoes


def are_questions(rows: Array) -> Array:
    """Which of these passages are turns that end by asking."""
    asking: Array = (rows["ends_asking"] & rows["is_message"]) > 0
    return asking


def bearing(found: Candidates, signals: Signals) -> Array:
    """Which candidates have anything to do with the question. A short question needs more than to sound like it."""
    firm, loose = (
        np.any([signals[name] > bar for name, bar in bars.items() if name in signals], axis=0)
        for bars in (_FIRM, _LOOSE)
    )
    rows = found.index.rows.take(found.places)
    is_bare_question = are_questions(rows) & (rows["length"] <= _BARE_QUESTION)
    bears: Array = firm | (loose & ~is_bare_question)
    return bears


def evidence(found: Candidates, signals: Signals, scores: Array, bears: Array) -> dict[str, float]:
    """The best matches in absolute terms, and what chance alone would give in a space of this size."""
    question, words = found.question, found.words
    unknown = (words.frequency == 0).tolist()
    strangers = [missing for term, missing in zip(words.terms, unknown, strict=True) if term.id in question.proper]
    size = math.log(found.stats.passages + 1)
    return {
        "base": 1.0,
        "size": size,
        "large": max(size - 4, 0),
        "unknown": float(words.weights @ unknown) * min(size / 6, 1),
        "unknown_names": sum(strangers) / max(len(strangers), 1),
        "named_speaker": bool(question.speakers),
        "whose": question.about_user and not question.speakers and _among_others(found),
        "peak": float(scores.max() - np.sort(scores)[len(scores) // 2]) * min(size / 4, 1),
        **{name: float(signals[name].max(where=bears, initial=0)) for name in _ABSOLUTE if name in signals},
    }


def _among_others(found: Candidates) -> bool:
    """Whether this is talk between named people, so that "I" is none of them in particular."""
    rows = found.index.rows
    return bool(rows["has_name"][found.places].all() and np.ptp(rows["speaker"][found.places]))
