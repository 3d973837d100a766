"""Which everyday subject a claim is on: that Zed and Vim are both editors is more than a small model knows."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from remanent.claims.claim import Claim
from remanent.claims.subject_list import SUBJECTS, Subject
from remanent.claims.words import sense

Subjects = frozenset[str]


def _index(words_of: Callable[[Subject], Iterable[str]]) -> dict[str, Subjects]:
    index: dict[str, Subjects] = defaultdict(frozenset)
    for subject in SUBJECTS:
        for word in words_of(subject):
            index[word] |= {subject.name}
    return dict(index)


_BY_NAME = _index(lambda subject: subject.names.lower().split())
_BY_WORD = _index(lambda subject: subject.words.split())
_BY_NOUN = _index(lambda subject: map(sense, subject.nouns.split()))
_BY_HINT = _index(lambda subject: map(sense, f"{subject.nouns} {subject.hints}".split()))
NOUNS = frozenset(noun for subject in SUBJECTS for noun in subject.nouns.split())
SEVERAL = frozenset(subject.name for subject in SUBJECTS if subject.several)
ALWAYS_NAMES = frozenset(name for subject in SUBJECTS for name in subject.names.split() if name == name.lower())


def is_known_name(word: str) -> bool:
    return word in _BY_NAME


def of_value(claim: Claim) -> Subjects:
    """Those of which its value is a well-known one."""
    return _of_value(tuple(claim.value), claim.value_type == "name")


@functools.lru_cache(maxsize=1 << 12)
def _of_value(value: tuple[str, ...], is_name: bool) -> Subjects:
    pairs = list(map("_".join, pairwise(value)))
    found = _looked_up(_BY_NAME, pairs) or (is_name and _looked_up(_BY_NAME, value))
    return found or _looked_up(_BY_WORD, [*pairs, *value[-1:]])


def of_name(name: list[str]) -> Subjects:
    return _of_value(tuple(name), True)


def named_by(words: Iterable[str]) -> Subjects:
    return _looked_up(_BY_NOUN, map(sense, words))


def hinted_by(words: Iterable[str]) -> Subjects:
    return _looked_up(_BY_HINT, map(sense, words))


def _looked_up(index: dict[str, Subjects], words: Iterable[str]) -> Subjects:
    return frozenset().union(*filter(None, map(index.get, words)))
