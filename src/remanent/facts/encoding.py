"""The fact model's inputs and outputs. Training uses this file too, so a change here needs new weights."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from remanent.records import CATEGORIES
from remanent.text.english import STOP_WORDS
from remanent.text.words import stem

RELATIONS = ("same", "replaces", "ends", "related", "unrelated")
_WORD = re.compile(r"\w+(?:[^\w\s]\w+)*|[^\w\s]")
_START, _SEPARATOR = 101, 102
_MAX_PIECES, _MAX_TOKENS = 10, 384
_STATEMENT_WORDS, _OPENING_WORDS, _QUESTION_WORDS = 64, 24, 20
SHORT_ANSWER = 14
"""The most words in a message that is read with the question before it."""


class Feature(IntEnum):
    """What the model is told of each token, besides its id."""

    EXTRACT = 0
    RELATE = 1
    ANSWER = 2
    SECOND_TEXT = 3
    CAPITALISED = 4
    STARTS_LINE = 5
    STARTS_PARAGRAPH = 6
    IN_BOTH_TEXTS = 7
    ROLE_PLAY = 8


class Output(IntEnum):
    """The columns of the model's logits. From `ROLE_PLAY` on, only the first token's count."""

    INSIDE = 0
    STARTS = 1
    ENDS = 2
    NAME = 3
    STARTS_NAME = 4
    SPEAKER = 5
    IMPORTANCE = 6
    NEEDS_QUESTION = 7
    CATEGORY = 8
    ROLE_PLAY = CATEGORY + len(CATEGORIES)
    ANSWERS = ROLE_PLAY + 1
    RELATION = ANSWERS + 1


OUTPUTS = Output.RELATION + len(RELATIONS)


class Word(NamedTuple):
    """A word or a punctuation mark."""

    text: str
    start: int
    end: int
    breaks: int
    """The line breaks before it."""


class Row(NamedTuple):
    """One input to the model."""

    ids: NDArray[np.int64]
    features: NDArray[np.float32]
    places: list[int]
    """The first token of each word of the second text that fitted."""


def words_of(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    words, position = [], start
    for match in _WORD.finditer(text, start, len(text) if end is None else end):
        breaks = text.count("\n", position, match.start())
        words.append(Word(match[0].replace("’", "'"), *match.span(), breaks))
        position = match.end()
    return words


class Encoding:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer

    def message(
        self, words: Sequence[Word], *, question: Sequence[Word] = (), opening: Sequence[Word] = (), role_play: bool
    ) -> Row:
        """`opening` is how the role-play's last turn began or, for a later part of a long message, how that did."""
        before = [*opening[:_OPENING_WORDS], *(question[-_QUESTION_WORDS:] if len(words) <= SHORT_ANSWER else ())]
        return self._row(before, words, [Feature.EXTRACT, *[Feature.ROLE_PLAY] * role_play])

    def topic(self, words: Sequence[Word]) -> Row:
        return self._row([], words[:_STATEMENT_WORDS], [])

    def pair(self, task: Feature, first: Sequence[Word], second: Sequence[Word]) -> Row:
        first, second = first[:_STATEMENT_WORDS], second[:_STATEMENT_WORDS]
        shared = set(map(_stem, first)).intersection(map(_stem, second)) - {""}
        return self._row(first, second, [task], shared)

    def _row(
        self, first: Sequence[Word], second: Sequence[Word], task: list[Feature], shared: set[str] | None = None
    ) -> Row:
        ids, places = [_START], []
        marked: list[tuple[int, int, Feature]] = []
        second_start = _MAX_TOKENS + 1
        for is_second, words in enumerate((first, second)):
            if is_second and first:
                ids.append(_SEPARATOR)
            second_start = len(ids)
            for word in words:
                start, pieces = len(ids), self._tokenizer.encode(word.text, add_special_tokens=False).ids
                if start > (_MAX_TOKENS if is_second else _MAX_TOKENS // 2):
                    break
                ids += pieces[:_MAX_PIECES] or [_SEPARATOR]
                places += [start] * is_second
                if word.text[0].isupper():
                    marked.append((start, start + 1, Feature.CAPITALISED))
                if word.breaks:
                    marked.append(
                        (start, start + 1, Feature.STARTS_PARAGRAPH if word.breaks > 1 else Feature.STARTS_LINE)
                    )
                if shared and _stem(word) in shared:
                    marked.append((start, len(ids), Feature.IN_BOTH_TEXTS))
        ids.append(_SEPARATOR)
        features = np.zeros((len(ids), len(Feature)), np.float32)
        features[:, task] = 1
        features[second_start:, Feature.SECOND_TEXT] = bool(task)
        for start, end, feature in marked:
            features[start:end, feature] = 1
        return Row(np.array(ids, np.int64), features, places)


def _stem(word: Word) -> str:
    """ "" for a word whose being in both texts tells nothing."""
    lowered = word.text.lower().removesuffix("'s")
    return stem(lowered) if lowered[:1].isalnum() and lowered not in STOP_WORDS else ""
