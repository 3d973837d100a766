"""A sentence as words, with its contractions spelled out, and what can be told of a word by itself."""

import functools
import re
from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from remanent.claims import cues, grammar, lexicon
from remanent.language.english import STOP_WORDS
from remanent.language.words import stem

_TOKEN = re.compile(r"[$€£]?\w+(?:(?:(?!--)[-./@:+']+|,(?=\d{3}\b))\w+)*[%+#]*|[,;:=(]|\s[-–—]+\s|[–—]|(?<=\w)--(?=\w)")
_LOWER = attrgetter("lower")
_FIGURE = re.compile(r"[$€£vV]?\d(?!\d*[A-Z][a-z]{3})")  # but not "1Password"


def stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(map(stem, words))


CHANGE_STEMS, ENDING_STEMS, _PEOPLE = stems(cues.CHANGE), stems(cues.ENDING), stems(cues.PEOPLE)
VERB_STEMS = stems(grammar.VERBS)
_FILLERS = stems(lexicon.FILLERS | grammar.TITLES | grammar.ADVERBS)
_NO_TOPICS = lexicon.NAMING_WORDS | lexicon.UNITS | lexicon.TIMES
_PAIR_OPENERS = frozenset(pair.split()[0] for pair in lexicon.TELLING_PAIRS)


class Word(NamedTuple):
    text: str
    lower: str
    stem: str
    is_content: bool
    is_past: bool
    is_topic: bool
    """Whether it can say which attribute is meant."""
    is_number: bool
    start: int = 0
    end: int = 0

    @property
    def is_pause(self) -> bool:
        return self.lower[0] in ",;:=(-–—" and not self.lower[-1].isalnum()

    @property
    def is_gerund(self) -> bool:
        return self.lower.endswith(grammar.GERUND_ENDING) and self.lower not in grammar.VERBS

    @property
    def ends_in_s(self) -> bool:
        return self.lower.endswith(grammar.PLURAL_ENDING)

    @property
    def may_be_past(self) -> bool:
        return self.is_past or self.lower in grammar.UNCHANGED_PAST

    @property
    def is_person(self) -> bool:
        return self.stem in _PEOPLE

    @property
    def names_a_time(self) -> bool:
        return self.lower in lexicon.NAMED_TIMES or (self.lower in lexicon.TIMES_IF_CAPITALISED and self.text.istitle())


def word_at(text: str, start: int = 0, end: int = 0) -> Word:
    lower = text.lower()
    stemmed = stem(lower)
    is_content = lower not in STOP_WORDS and (lower[0].isalnum() or lower[-1].isdigit())
    has_past_ending = lower.endswith(grammar.PAST_ENDING) and not lower.endswith(grammar.NOT_A_PAST_ENDING)
    is_past = lower in grammar.PAST or (has_past_ending and len(lower) > 3)
    is_filler = stemmed in _FILLERS and lower not in lexicon.NOT_FILLERS
    tells_of_change = stemmed in CHANGE_STEMS and (is_past or lower.endswith(grammar.GERUND_ENDING))
    is_topic = is_content and not (is_filler or tells_of_change or lower in _NO_TOPICS)
    is_number = bool(_FIGURE.match(text)) or lower in lexicon.NUMBER_WORDS
    return Word(text, lower, stemmed, is_content, is_past, is_topic, is_number, start, end)


def tokenised(text: str, start: int, end: int) -> list[Word]:
    words = [
        Word._make(word[:-2] + token.span())
        for token in _TOKEN.finditer(text, start, end)
        for word in _spelled_out(token[0].strip())
    ]
    for place, (before, word) in enumerate(pairwise(words), 1):
        if word.start == before.start and place + 1 < len(words) and not _names_premises(words, place):
            words[place] = word_at(_short_for(before, word, *words[place + 1 : place + 3]), word.start, word.end)
    for place, word in enumerate(words):
        if word.text in grammar.ALSO_NAMES and _is_a_name_here(words, place):
            words[place] = word._replace(lower=f"{word.lower}.", is_content=True, is_topic=True)
        elif word.lower in _PAIR_OPENERS and (pair := plain(words[place : place + 2])) in lexicon.TELLING_PAIRS:
            words[place] = word._replace(is_content=True, is_topic=lexicon.TELLING_PAIRS[pair])
    return words


def _is_a_name_here(words: list[Word], place: int) -> bool:
    """Of a word that mostly is none: "plan A", "my name is May", "Will is my brother"."""
    word, before = words[place], words[max(place - 2, 0) : place]
    if word.text == "A":
        return bool(before) and before[-1].is_content
    if not before:
        return any_in(words[1:2], grammar.AFTER_A_GIVEN_NAME) and not word.names_a_time
    return before[-1].lower == grammar.AM or bool(grammar.BEFORE_A_GIVEN_NAME.search(plain(before)))


@functools.lru_cache(maxsize=1 << 14)
def _spelled_out(token: str) -> tuple[Word, ...]:
    if token.lower() in grammar.RUN_TOGETHER and not token.isupper():
        pieces = grammar.RUN_TOGETHER[token.lower()].split()
    elif "'" in token and (parts := grammar.CONTRACTED.fullmatch(token)):
        pieces = [parts[1], grammar.CONTRACTIONS.get(parts[2].lower(), grammar.POSSESSIVE)]
    else:
        pieces = [token]
    return tuple(map(word_at, pieces))


def _names_premises(words: list[Word], place: int) -> bool:
    """As in "at Toni's on the high street"."""
    follows_a_name = words[place].lower == grammar.POSSESSIVE and words[place - 1].text.istitle()
    return follows_a_name and place > 1 and words[place - 2].lower in grammar.PREPOSITIONS


def _short_for(before: Word, ending: Word, after: Word, beyond: Word | None = None) -> str:
    """The second half of a contraction, where its neighbours must settle what it means."""
    if ending.lower == grammar.WOULD and (after.is_past or after.lower in grammar.AFTER_HAD):
        return grammar.HAD
    if ending.lower != grammar.POSSESSIVE:
        return ending.text
    is_someone = before.lower in grammar.OTHER_PERSON or before.is_person
    is_a_verb_next = after.is_past and (is_someone or not (beyond and beyond.is_topic))  # not "Ada's broken leg"
    if after.lower in grammar.AFTER_HAS or (is_a_verb_next and after.lower not in grammar.AFTER_IS):
        return grammar.HAS
    if (after.is_number or after.lower in lexicon.DAYS) and before.text.islower() and not is_someone:
        return grammar.IS
    if before.lower in grammar.BEFORE_IS or after.lower in STOP_WORDS or after.lower in grammar.AFTER_IS:
        return grammar.IS
    return ending.text


@functools.lru_cache(maxsize=1 << 14)
def sense(word: str) -> str:
    """Equal for the forms of a word, and for its common abbreviations and synonyms."""
    stemmed = _stem_of_role(word)
    return _SAME_SENSE.get(stemmed, stemmed)


def _stem_of_role(word: str) -> str:
    """The stemmer makes one word of "manager" and "manage", and of "accountant" and "account"."""
    singular = word.removesuffix(grammar.PLURAL_ENDING)
    return singular if word.endswith(grammar.ROLE_ENDINGS) and singular not in grammar.VERBS else stem(word)


_SAME_SENSE = {_stem_of_role(word): words[0] for words in map(str.split, lexicon.SYNONYMS) for word in words}


def plain(words: Iterable[Word]) -> str:
    return " ".join(map(_LOWER, words))


def lowered(words: Iterable[Word]) -> list[str]:
    return list(dict.fromkeys(map(_LOWER, words)))


def topics(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if word.is_topic]


def any_in(words: Iterable[Word], wanted: frozenset[str]) -> bool:
    return not wanted.isdisjoint(map(_LOWER, words))


def place_of(words: list[Word], wanted: frozenset[str], start: int = 0) -> int:
    """Of the first wanted word from `start` on, or the end."""
    return next((place for place in range(start, len(words)) if words[place].lower in wanted), len(words))


def past_adverbs(words: list[Word]) -> list[Word]:
    return next((words[place:] for place, word in enumerate(words) if word.lower not in grammar.ADVERBS), [])


def before_asides(words: list[Word]) -> list[Word]:
    return words[: place_of(words, grammar.BEFORE_AN_ASIDE, 2)]


def before_reasons(words: list[Word]) -> list[Word]:
    """In "I go to Paolo since Kim left", it is not the going that has ended."""
    return words[: place_of(words, grammar.BEFORE_A_REASON, 2)]


def following(words: list[Word], word: Word | None) -> list[Word]:
    return words[words.index(word) + 1 :] if word and word in words else []


def first_run(words: list[Word], wanted: list[Word]) -> list[Word]:
    """The first of `wanted`, and those that follow it without a break."""
    start, members = words.index(wanted[0]) if wanted else len(words), set(wanted)
    end = next((place for place in range(start, len(words)) if words[place] not in members), None)
    return words[start:end]
