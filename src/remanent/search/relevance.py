"""Which passages bear on a question, and whether the space holds anything on it: some passage always ranks first."""

import math

import numpy as np

from remanent.search.index.arrays import Array
from remanent.search.signals import Candidates
from remanent.search.weights import Signals

_ABSOLUTE = ("words.cover", "session.cover", "meaning.own", "tokens.own", "dates.told")
# Below all of these, a passage ranks only by who said it and how. On the tuning splits, 0.2% of the evidence does.
_BARS = {
    "words.cover": 0.0,
    "words.aside": 0.0,
    "neighbours.asked": 0.2,
    "neighbours.cover": 0.2,
    "dates.told": 0.5,
    "dates.happened": 0.0,
    "similar_words.cover": 0.1,
    "meaning.own": 0.1,
}


def bearing(signals: Signals) -> Array:
    """Which candidates have anything to do with the question."""
    bears: Array = np.any([signals[name] > bar for name, bar in _BARS.items() if name in signals], axis=0)
    return bears


def evidence(found: Candidates, signals: Signals, scores: Array, among: Array) -> dict[str, float]:
    """The best matches among these candidates in absolute terms, and what chance would give in a space of this size."""
    question, words = found.question, found.words
    has_secondary = among[found.primary :].any()
    unknown = (~words.is_held if has_secondary else words.frequency == 0).tolist()
    scores = scores if has_secondary or not found.primary else scores[: found.primary]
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
        "list": question.intent == "list",
        # Where terms are single characters, chance alone matches many.
        "characters": float(signals["words.cover"].max(where=among, initial=0)) * question.is_unspaced,
        "unspaced": question.is_unspaced,
        "peak": float(scores.max() - np.sort(scores)[len(scores) // 2]) * min(size / 4, 1),
        **{name: float(signals[name].max(where=among, initial=0)) for name in _ABSOLUTE if name in signals},
    }


def _among_others(found: Candidates) -> bool:
    """Whether this is talk between named people, so that "I" is none of them in particular."""
    rows = found.index.rows
    return bool(rows["has_name"][found.places].all() and np.ptp(rows["speaker"][found.places]))
