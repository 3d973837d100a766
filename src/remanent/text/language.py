"""Tell English from other languages, by how common a text's words are in each. `training/` makes the table."""

import functools
import json
from collections import Counter
from pathlib import Path

from remanent.text.words import chunks, is_unspaced, plain_words, term_ids, word_caches

TABLE = Path(__file__).with_name("word_frequencies.json")
ENGLISH = "en"
LAST_LATIN = "\u024f"
_UNLISTED = 3.8  # the Zipf frequency that a word missing from a language's list is taken to have
_OTHER_SCRIPT = 2.0  # what a word in another script counts for
_ACCENTED = 0.7
_NAME = 0.5  # a capitalised word may be a name, in any language
_SURE = 2.5
_PIECES_READ = 32
_TELLING, _STOP_WORD = 5.0, 6.2  # Zipf frequencies


def is_foreign(text: str) -> bool:
    """Whether the text is surely not English. Names, code and a foreign dish or two are not enough."""
    return _lead_over_english(text, _SURE) >= _SURE


def may_be_foreign(text: str) -> bool:
    """For where other languages are common: whether the text is not likelier to be English."""
    return _lead_over_english(text, 0.0) >= 0.0


def term_weights(text: str) -> dict[int, float]:
    """For the terms of a text's common words, a weight below 1: in place of a stop list for each language."""
    words = [
        part
        for word in plain_words(text)
        for part in ([*word, *map(str.__add__, word, word[1:])] if is_unspaced(word[0]) else [word])
    ]
    levels = max(_table().values(), key=lambda each: sum(each.get(word, _UNLISTED) for word in words))
    weights: dict[int, float] = {}
    for word in words:
        # A pair of characters that is no word says no more than its commoner half.
        halves = [levels.get(half, 0.0) for half in word] if is_unspaced(word[0]) else ()
        level = levels.get(word) or max(halves, default=0.0)
        if level > _TELLING:
            for id in term_ids(word):
                weights[id] = min(weights.get(id, 1.0), max((_STOP_WORD - level) / (_STOP_WORD - _TELLING), 0.0))
    return weights


def _lead_over_english(text: str, bar: float) -> float:
    """In log10 odds, for the likeliest other language. Below `bar`, it may be given too high."""
    pieces = [_evidence(piece[:40]) for piece in text.split(maxsplit=_PIECES_READ)[:_PIECES_READ]]
    shared = sum([each for each, _, _ in pieces])
    if (at_most := shared + sum([most for _, most, _ in pieces])) < bar:
        return at_most
    totals: Counter[str] = Counter()
    for _, _, by_language in pieces:
        totals.update(by_language)
    return shared + max(totals.values(), default=0.0)


@functools.lru_cache(maxsize=1 << 15)
def _evidence(piece: str) -> tuple[float, float, dict[str, float]]:
    """What lies between two spaces gives: to every other language, at most to one, and to each."""
    weight, shared = _NAME if piece[0].isupper() and piece.isascii() else 1.0, 0.0
    by_language: dict[str, float] = {}
    words = chunks(piece)[0].words
    for word in words if len(words) == 1 or not piece.isascii() else ():  # several are code
        if word[0] > LAST_LATIN and word[0].isalpha():
            shared += _OTHER_SCRIPT * (len(word) / 2 if is_unspaced(word[0]) else len(word) > 1)
            continue
        for language, levels in _table().items():
            if level := levels.get(word):
                by_language[language] = by_language.get(language, 0.0) + weight * (level - _UNLISTED)
    shared += _ACCENTED * any("\xdf" <= letter <= LAST_LATIN or letter in "¿¡" for letter in piece)
    shared -= by_language.pop(ENGLISH, 0.0)
    return shared, max(by_language.values(), default=0.0), by_language


word_caches.append(_evidence)


@functools.cache
def _table() -> dict[str, dict[str, float]]:
    """Each language's common words, with their Zipf frequencies."""
    table: dict[str, dict[str, float]] = {}
    for language, by_level in json.loads(TABLE.read_bytes()).items():
        for level, words in by_level.items():
            table.setdefault(language, {}).update(dict.fromkeys(words.split(), float(level)))
    return table
