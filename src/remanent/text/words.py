"""Text as the terms that are searched: stems, whole and split identifiers, and pairs from unspaced scripts.

Stored segments hold these terms, so a change here must raise `index.passage_table.FORMAT`.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import Stemmer

from remanent.hashing import hash64
from remanent.text.english import FIRST_PERSON, IRREGULAR, STOP_WORDS

_ASCII_COMPOUND = re.compile(r"[A-Za-z0-9]+(?:(?:[-_./:@']+|,(?=\d{3}\b))[A-Za-z0-9]+)*(?:(?<=[A-Za-z])(?:\+\+|#))?")
_ASCII_PART = re.compile(r"[A-Z]{2,}s\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_CAMEL_CASE = re.compile(r"\b(?:[a-z]{2,20}|(?:[A-Z][a-z]{1,20}){2})(?:[A-Z][A-Za-z]{1,40})\b")
_JOINERS = re.compile(r"(?<!\d)[-_./:@']+|[-_./:@']+(?!\d)|,")
# Han, kana, Hangul (whose particles are not spaced off), Thai, Lao, Tibetan, Myanmar and Khmer.
_UNSPACED = (
    (0x0E00, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x3007),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7A3),
    (0x20000, 0x323AF),
)
_FIRST_HAN, _FIRST_INDIC = 0x3400, 0x0900
_LONGEST_CACHED = 40
_stemmer = Stemmer.Stemmer("english", 0)  # with no cache, a call is one step under the GIL
word_caches: list[Any] = []
"""Other modules' caches of users' words, which an erasure must empty too."""


class Term(NamedTuple):
    id: int
    word: str
    """As it was spelled, where that is a word that a model may know; else ""."""


class Chunk(NamedTuple):
    """What lies between two spaces."""

    terms: tuple[Term, ...]
    words: tuple[str, ...]
    first_person: bool


def chunks(text: str) -> list[Chunk]:
    return [_cached_chunk(piece) if len(piece) <= _LONGEST_CACHED else _chunk(piece) for piece in text.split()]


def terms(text: str) -> list[Term]:
    return [term for chunk in chunks(text) for term in chunk.terms]


def term_ids(text: str) -> set[int]:
    return {term.id for term in terms(text)}


def plain_words(text: str) -> list[str]:
    """Words without their case, accents or possessive ending; stop words too."""
    return [word for chunk in chunks(text) for word in chunk.words]


def figures(text: str) -> set[str]:
    """A minus sign counts, but not the hyphen in QX-4471."""
    return set(re.findall(r"(?:(?<!\w)-)?\d+", text))


@functools.lru_cache(maxsize=1 << 15)
def stem(lowered: str) -> str:
    stemmed: str = _stemmer.stemWord(IRREGULAR.get(lowered, lowered))
    return stemmed


def spelled_out(text: str) -> str:
    """With identifiers as words, which a model reads better: it cuts `createSession` into "creates", "ess", "ion"."""
    return _CAMEL_CASE.sub(lambda name: " ".join(_ASCII_PART.findall(name[0])), text)


def forget_cached_words() -> None:
    for cached in (_cached_chunk, stem, *word_caches):
        cached.cache_clear()


def _chunk(piece: str) -> Chunk:
    compounds = _compounds(piece)
    found = tuple(term for compound in compounds for term in _terms_of(compound))
    words = tuple(compound.lower().removesuffix("'s") for compound in compounds)
    return Chunk(found, words, not FIRST_PERSON.isdisjoint(words))


_cached_chunk = functools.lru_cache(maxsize=1 << 16)(_chunk)


def _compounds(piece: str) -> list[str]:
    if piece.isascii():
        return _ASCII_COMPOUND.findall(piece)
    spaced = "".join(map(_fold, unicodedata.normalize("NFKC", piece))).replace("\0\0", "").replace("\0", " ")
    return [found for run in spaced.split() for found in (_compounds(run) if run.isascii() else _letter_runs(run))]


@functools.lru_cache(maxsize=1 << 14)
def _fold(character: str) -> str:
    """Accents dropped, symbols spaced off, and the characters of unspaced scripts set between NULs."""
    code = ord(character)
    if character.isascii():
        return character
    if character in "’ʼ":
        return "'"
    category = unicodedata.category(character)
    if category == "So":
        return f" {character} "
    if category == "Cf" or (category == "Mn" and not _FIRST_INDIC <= code < 0xFE00):
        return ""
    if category[0] not in "LMN":
        return " "
    if is_unspaced(character):
        return f"\0{character}\0"
    if code >= _FIRST_INDIC and not 0x1E00 <= code < 0x2000:
        return character
    bare = "".join(part for part in unicodedata.normalize("NFD", character) if not unicodedata.combining(part))
    return bare if bare.isascii() else bare.casefold()


def _letter_runs(run: str) -> list[str]:
    return "".join(" " if letter.isascii() and not letter.isalnum() else letter for letter in run).split()


def is_unspaced(character: str) -> bool:
    code = ord(character)
    return code >= _UNSPACED[0][0] and any(low <= code <= high for low, high in _UNSPACED)


def _terms_of(compound: str) -> Iterator[Term]:
    if not compound.isascii():
        yield from _character_terms(compound) if is_unspaced(compound[0]) else _word_term(compound)
        return
    if compound.lower() in STOP_WORDS:
        yield from _word_term(compound)
        return
    compound = re.sub(r"'[sS]$", "", compound)
    parts = _ASCII_PART.findall(compound)
    if len(parts) > 1 or compound.endswith(("+", "#")):
        # `create_session`, `createSession` and `CREATE-SESSION` are one term, but 1.2 is not 12.
        yield from (Term(term.id, "") for term in _word_term(_JOINERS.sub("", compound)))
    for part in parts:
        yield from _word_term(part.lower() if len(parts) > 1 else part)


def _word_term(word: str) -> Iterator[Term]:
    lowered = word.lower()
    if lowered in STOP_WORDS and not (word.isupper() and 1 < len(word) < 4):  # US, IT and WHO are names
        return
    yield Term(hash64(stem(lowered)), lowered if lowered.isalpha() and 2 < len(lowered) < 25 else "")


def _character_terms(run: str) -> Iterator[Term]:
    for place, character in enumerate(run):
        if len(run) == 1 or ord(character) >= _FIRST_HAN:  # one such character is often a word
            yield Term(hash64(character), "")
        if place:
            yield Term(hash64(run[place - 1 : place + 1]), "")


def prior_importance(text: str) -> float:
    pieces = chunks(text[:400])
    held = {term.id for piece in pieces for term in piece.terms}
    return round(0.1 + 0.05 * min(len(held), 4) + 0.1 * (bool(held) and any(piece.first_person for piece in pieces)), 2)
