"""What sort of answer a query wants, by trained classifiers."""

import functools
from collections.abc import Callable, Collection
from typing import Literal, cast

from remanent.text.language import may_be_foreign
from remanent.text.linear import UNKNOWN, Classifier, ngrams, tokens

Intent = Literal["past", "agenda", "last", "list", "said", "other"]
"""A period's events; what is scheduled; the last conversation; several things of a kind; something that was said in
an earlier conversation; anything else."""
LISTINGS: tuple[Intent, ...] = ("past", "agenda", "last")
MODEL, CATEGORY_MODEL, LOOKUP_MODEL = Classifier("intents"), Classifier("categories"), Classifier("lookups")
TIME = " xtime "
"""Stands for a time phrase."""
_NAME = "xname"
_FOR_LISTS = 70  # in hundredths of log odds: breadth costs another question little
_FOR_OTHER = 75  # a fact of the category goes before every hit, so a doubtful question gets none
_FOR_LOOKUPS = 100  # a part that is passed over may lose its answer
_LONGEST = 400  # characters; a longer message is no plain question


def intent_of(text: str, names: Collection[str]) -> Intent:
    """`text` has `TIME` in the place of each time phrase."""
    if len(text) > _LONGEST:
        return "other"
    scores = MODEL.scores(features(text, names, MODEL.knows))
    scores["list"] += _FOR_LISTS
    return cast(Intent, max(scores, key=scores.__getitem__))


def category_of(text: str, names: Collection[str]) -> str:
    """Whether it asks for the "name", "home" or "work" of the user or of one of `names`; otherwise "".

    The answer may share no word with such a question: "call me Wren", "we moved to Ghent".
    """
    if len(text) > _LONGEST:
        return ""
    scores = CATEGORY_MODEL.scores(features(text, names, CATEGORY_MODEL.knows))
    scores[""] = scores.pop("other") + _FOR_OTHER
    return max(scores, key=scores.__getitem__)


def is_lookup(sentence: str) -> bool:
    """Whether it asks for something that was told, and not for advice or general knowledge, or only tells."""
    if may_be_foreign(sentence):  # the labels are English
        return True
    scores = LOOKUP_MODEL.scores(features(sentence, (), LOOKUP_MODEL.knows))
    return scores["lookup"] + _FOR_LOOKUPS > scores["other"]


def subject_terms(terms: set[int]) -> set[int]:
    """Those that are not among the words with which people ask for a period as a whole."""
    return terms - _generic_terms()


@functools.cache
def _generic_terms() -> set[int]:
    return set(MODEL.fitted["generic_terms"])


def features(text: str, names: Collection[str], knows: Callable[[str], bool]) -> set[str]:
    """A word that the model doesn't know is most often the question's subject, so those are counted."""
    words = [_NAME if word in names else word if knows(word) else UNKNOWN for word in tokens(text)]
    shape = f"#{min(words.count(UNKNOWN), 3)} {TIME in text}"
    return {*ngrams(words), shape, f"#{min(len(words), 24) // 3}"}
