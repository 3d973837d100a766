"""Decide how a later statement bears on an earlier one."""

from collections.abc import Sequence
from typing import Literal

from remanent.facts.model import fact_model
from remanent.text.words import figures, plain_words

Relation = Literal["same", "replaces", "ends", "related", "unrelated"]
# A wrong link costs a line of context, but a wrong closure or merge hides the truth.
CLOSING, MERGING, LINKING = 0.9, 0.9, 0.35
_ONE_AT_A_TIME, _LEEWAY = ("name", "home"), 0.2


def relate(pairs: Sequence[tuple[str, str]], category: str | None = None) -> list[Relation]:
    """For each pair of an earlier and a later statement. `category` is that of both, if they share one."""
    closing = CLOSING - _LEEWAY * (category in _ONE_AT_A_TIME)  # few people have two of those
    unlike = [pair for pair in pairs if not is_verbatim(*pair)]
    judged = dict(zip(unlike, fact_model().relations(unlike), strict=True)) if unlike else {}
    return [decide(judged[pair], *pair, closing) if pair in judged else "same" for pair in pairs]


def is_verbatim(first: str, second: str) -> bool:
    return plain_words(first) == plain_words(second) and figures(first) == figures(second)


def decide(probability: dict[str, float], earlier: str, later: str, closing: float) -> Relation:
    changed = probability["replaces"] + probability["ends"]
    if changed >= closing:
        return "replaces" if probability["replaces"] >= probability["ends"] else "ends"
    if probability["same"] >= MERGING and figures(later) <= figures(earlier):
        return "same"
    return "related" if changed + probability["related"] >= LINKING else "unrelated"
