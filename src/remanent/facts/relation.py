"""Decide how a later statement bears on an earlier one."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from remanent.facts.model import fact_model
from remanent.text.words import figures, plain_words

Relation = Literal["same", "replaces", "ends", "related", "unrelated"]
CHANGES = ("replaces", "ends")
"""The relations after which the earlier statement no longer holds."""
# A wrong link costs a line of context, but a wrong closure or merge hides the truth.
CLOSING, MERGING, LINKING = 0.9, 0.9, 0.35
_ONE_AT_A_TIME, _LEEWAY = ("name", "home"), 0.2  # few people have two of these, so a change is likelier


class Pair(NamedTuple):
    earlier: str
    later: str
    category: str | None = None
    """That of both, if they share one."""


def relate(pairs: Sequence[Pair]) -> dict[Pair, Relation]:
    unlike = [pair for pair in dict.fromkeys(pairs) if not is_verbatim(pair.earlier, pair.later)]
    probabilities = fact_model().relations([pair[:2] for pair in unlike]) if unlike else []
    judged = dict(zip(unlike, probabilities, strict=True))
    return {pair: _decide(judged[pair], pair) if pair in judged else "same" for pair in pairs}


def is_verbatim(first: str, second: str) -> bool:
    return plain_words(first) == plain_words(second) and figures(first) == figures(second)


def _decide(probability: dict[str, float], pair: Pair) -> Relation:
    changed = probability["replaces"] + probability["ends"]
    if changed >= CLOSING - _LEEWAY * (pair.category in _ONE_AT_A_TIME):
        return "replaces" if probability["replaces"] >= probability["ends"] else "ends"
    if probability["same"] >= MERGING and figures(pair.later) <= figures(pair.earlier):
        return "same"
    return "related" if changed + probability["related"] >= LINKING else "unrelated"
