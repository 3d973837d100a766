"""Decide how a later statement bears on an earlier one."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from remanent.facts.model import fact_model
from remanent.text.words import figures, plain_words

Relation = Literal["same", "replaces", "ends", "related", "unrelated"]
Judge = Callable[[Sequence[tuple[str, str]]], list[dict[str, float]]]
CHANGES = ("replaces", "ends")
"""The relations after which the earlier statement no longer holds."""
# A wrong link costs a line of context, but a wrong closure or merge hides the truth.
CLOSING, LINKING = 0.93, 0.35
_ONE_AT_A_TIME, _LEEWAY = ("name", "home"), 0.23  # few people have two of these, so a change is likelier


class Pair(NamedTuple):
    earlier: str
    later: str
    category: str | None = None
    """That of both, if they share one."""


def relate(pairs: Sequence[Pair], judge: Judge | None = None, sure: float | None = None) -> dict[Pair, Relation]:
    """By the fact model, unless another `judge` is given. `sure` is the probability from which a change counts."""
    unlike = [pair for pair in dict.fromkeys(pairs) if not is_verbatim(pair.earlier, pair.later)]
    probabilities = (judge or fact_model().relations)([pair[:2] for pair in unlike]) if unlike else []
    judged = dict(zip(unlike, probabilities, strict=True))
    return {pair: _decide(judged[pair], pair, sure or CLOSING) if pair in judged else "same" for pair in pairs}


def is_verbatim(first: str, second: str) -> bool:
    return plain_words(first) == plain_words(second) and figures(first) == figures(second)


def _decide(probability: dict[str, float], pair: Pair, sure: float) -> Relation:
    changed = probability["replaces"] + probability["ends"]
    if changed >= sure - _LEEWAY * (pair.category in _ONE_AT_A_TIME):
        return "replaces" if probability["replaces"] >= probability["ends"] else "ends"
    if probability["same"] >= sure and figures(pair.later) <= figures(pair.earlier):
        return "same"
    return "related" if changed + probability["related"] >= LINKING else "unrelated"
