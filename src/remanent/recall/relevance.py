"""Whether a space holds anything on a question at all. Ranking can't say: some passage always comes first."""

import math

import numpy as np

from remanent.index.arrays import Array
from remanent.recall.signals import Candidates
from remanent.recall.survey import Signals

_LEADERS = 3
_ABSOLUTE = ("words.cover", "session.cover", "meaning.own", "tokens.own", "tokens.best", "tokens.even", "dates.told")


def evidence(found: Candidates, signals: Signals, scores: Array) -> dict[str, float]:
    """The best matches in absolute terms, and what chance alone would give in a space of this size."""
    words = found.words
    leaders = scores.argsort()[-_LEADERS:]
    unknown = (words.frequency == 0).tolist()
    strangers = [
        missing for term, missing in zip(words.terms, unknown, strict=True) if term.id in found.question.proper
    ]
    size = math.log(found.layout.passages + 1)
    top = leaders[-1]
    soft = signals["words.cover"] + signals["similar_words.cover"]
    named = found.index.rows["has_name"][found.places]
    return {
        "base": 1.0,
        "size": size,
        "large": max(size - 4, 0),
        "terms": math.log(len(words.terms) + 1),
        "unknown": float(words.weights @ unknown) * min(size / 6, 1),
        "unknown_names": float(np.mean(strangers)) if strangers else 0.0,
        "named_speaker": float(bool(found.question.speakers)),
        "whose": float(found.question.about_user and not found.question.speakers and named.all()),
        "peak": float(scores[top] - np.median(scores)) * min(size / 4, 1),
        "gap": float(scores[top] - scores[leaders[0]]),
        "soft": float(soft[leaders].max()),
        "held": float(signals["words.cover"][top] * len(words.terms)) ** 0.5,
        "rare": float(signals["words.rare"][leaders].max()) ** 0.5,
        "len": float(np.log1p(found.index.rows["length"][found.places[top]])),
        **{name: float(signals[name][leaders].max()) for name in _ABSOLUTE if name in signals},
        **{"top" + name: float(signals[name][top]) for name in _ABSOLUTE if name in signals},
        **{"all" + name: float(signals[name].max()) for name in _ABSOLUTE if name in signals},
        **{"mean" + name: float(signals[name].mean()) for name in _ABSOLUTE if name in signals},
    }
