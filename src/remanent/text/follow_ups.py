"""Tell a message that has no subject of its own, such as "tell me more" or "how are you?", by a trained classifier."""

import re
from collections.abc import Callable

from remanent.text.linear import UNKNOWN, Classifier, ngrams, tokens

MODEL = Classifier("follow_ups")
_LONGEST = 120  # characters
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_SURE = 100  # in hundredths of log odds: a query that is wrongly taken for one gets no memories


def is_follow_up(text: str) -> bool:
    """Whether it only steers the conversation or is small talk, so that a search for its words would bring noise."""
    if len(text) > _LONGEST or not tokens(text):
        return False
    scores = MODEL.scores(features(text, MODEL.knows))
    return scores["none"] - scores["own"] > _SURE


def features(text: str, knows: Callable[[str], bool]) -> set[str]:
    """A word that the model doesn't know is most often a subject, and so is a name, so those are counted."""
    words = [word if knows(word) else UNKNOWN for word in tokens(_NAME.sub(UNKNOWN, text))]
    whole = f"= {' '.join(words)}" if len(words) <= 2 else f"#{min(len(words), 16) // 2}"
    return {*ngrams(words), whole, f"#{min(words.count(UNKNOWN), 3)} unknown", f"#{min(len(words), 3)} words"}
