"""Decide how a later statement bears on an earlier one."""

from collections.abc import Sequence
from typing import Literal

from remanent.facts.model import fact_model
from remanent.text.words import figures, plain_words

Relation = Literal["same", "replaces", "ends", "related", "unrelated"]
# A wrong link costs a line of context, but a wrong closure or merge hides the truth.
CLOSING, MERGING, LINKING = 0.9, 0.9, 0.35


def relate(pairs: Sequence[tuple[str, str]]) -> list[Relation]:
    """For each pair of an earlier and a later statement."""
    unlike = [pair for pair in pairs if not is_verbatim(*pair)]
    judged = dict(zip(unlike, fact_model().relations(unlike), strict=True)) if unlike else {}
    return [decide(judged[pair], *pair) if pair in judged else "same" for pair in pairs]


def is_verbatim(first: str, second: str) -> bool:
    return plain_words(first) == plain_words(second) and figures(first) == figures(second)


def decide(probability: dict[str, float], earlier: str, later: str) -> Relation:
    changed = probability["replaces"] + probability["ends"]
    if changed >= CLOSING:
        return "replaces" if probability["replaces"] >= probability["ends"] else "ends"
    if probability["same"] >= MERGING and figures(later) <= figures(earlier):
        return "same"
    return "related" if changed + probability["related"] >= LINKING else "unrelated"
