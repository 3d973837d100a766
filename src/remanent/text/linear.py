"""A linear classifier over named features. `training/text_classifiers.py` fits the weights."""

import functools
import json
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from remanent.text.words import is_unspaced, plain_words

FOLDER = Path(__file__).with_name("classifiers")
BIAS = "*"
UNKNOWN = "xword"
"""Stands for a word that a classifier has no weight for."""


class Classifier:
    def __init__(self, name: str) -> None:
        self.path = FOLDER / f"{name}.json"

    @functools.cached_property
    def fitted(self) -> dict[str, Any]:
        """The classes, and each feature's weight for each, in hundredths."""
        fitted: dict[str, Any] = json.loads(self.path.read_bytes())
        return fitted

    def knows(self, feature: str) -> bool:
        return feature in self.fitted["weights"]

    def scores(self, features: Iterable[str]) -> dict[str, int]:
        """Each class's log odds, in hundredths and up to a constant."""
        weights = self.fitted["weights"]
        sums = map(sum, zip(weights[BIAS], *filter(None, map(weights.get, features)), strict=True))
        return dict(zip(self.fitted["classes"], sums, strict=True))


def tokens(text: str) -> list[str]:
    """Words; in a script that has no spaces, characters."""
    words = plain_words(text)
    return words if text.isascii() else [part for word in words for part in (word if is_unspaced(word[0]) else [word])]


def ngrams(words: list[str]) -> set[str]:
    """The words, their pairs, and the first three together. "^" and "$" mark the two ends."""
    return {*words, *map(" ".join, pairwise(["^", *words, "$"])), " ".join(["^", *words[:2]])}
