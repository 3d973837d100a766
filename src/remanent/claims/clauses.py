"""Cut a text into the clauses that assert something, and find each one's subject and verb."""

import functools
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from remanent.claims import cues, grammar
from remanent.language.english import STOP_WORDS
from remanent.language.words import stem

_MAX_SENTENCE = 1200
_SENTENCE_END = re.compile(r"[.!?…]+[\"')\]”]*(?=\s|$)|\n|[。！？]")
# Code, and what someone else said: a quotation long enough to be a statement.
_NOT_THE_SPEAKERS = re.compile(r"(?ms)```.*?(?:```|\Z)|^>[^\n]*|[\"“](?:[^\s\"“”]{1,40} ){2,200}[^\s\"“”]{1,40}[\"”]")
_TOKEN = re.compile(r"[$€£]?\w+(?:(?:[-./@:+']+|,(?=\d{3}\b))\w+)*[%+#]*|[,;:=(]|\s[-–—]+\s|[–—]")
_CONTRACTED = re.compile(r"(?i)(.+?)('s|'m|'re|'ve|'ll|'d|n't)")
_UNREAL, _SUPPOSING, _ASIDE = map(re.compile, (cues.UNREAL, cues.SUPPOSING, cues.ASIDE))
_OPENING = re.compile(f"(?:{'|'.join(grammar.OPENING_PHRASES)})\\b")
_VERB_STEMS = frozenset(map(stem, grammar.VERBS))
_MAX_SUBJECT = 8


class Word(NamedTuple):
    text: str
    lower: str
    stem: str
    start: int
    end: int

    @property
    def is_content(self) -> bool:
        return self.lower not in STOP_WORDS and (self.lower[0].isalnum() or self.lower[-1].isdigit())

    @property
    def is_past(self) -> bool:
        word = self.lower
        return word in grammar.PAST or (word.endswith("ed") and len(word) > 3 and not word.endswith("eed"))


class Clause(NamedTuple):
    words: list[Word]
    verb: int | None
    """Where the verb group starts; 0 if the subject is left out, and None if there is no verb."""
    sentence: str
    """In lower case, with contractions spelled out."""
    opens_sentence: bool


def plain(words: list[Word]) -> str:
    return " ".join([word.lower for word in words])


def assertions(text: str) -> Iterator[Clause]:
    """Leaves out questions, daydreams, quotations and code."""
    text = _NOT_THE_SPEAKERS.sub(lambda quoted: "\n" * len(quoted[0]), text.replace("’", "'"))
    for start, end in sentences(text):
        if end - start > _MAX_SENTENCE:
            continue
        words = tokenised(text, start, end)
        parts, sentence = _parts(words), plain(words)
        if " as though " in sentence:
            continue
        asks = "?" in text[max(end - 3, start) : end]
        reached = -1
        for number, part in enumerate(parts):
            phrase = plain(part)
            # With the words that were cut off before it: "as though", "for example".
            leading = " ".join(
                word.lower for word in words if reached < word.start < part[-1].end and word.lower != ","
            )
            reached = part[-1].start
            if unreal := _UNREAL.search(_ASIDE.sub("", phrase)) or _UNREAL.search(_ASIDE.sub("", leading)):
                if _SUPPOSING.search(unreal[0]):
                    break
                continue
            if _is_question(part) or (asks and (number == len(parts) - 1 or len(parts[-1]) < 3)):
                break
            if not _ASIDE.match(phrase):
                yield Clause(part, _verb(part), sentence, part[0].start == words[0].start)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in _SENTENCE_END.finditer(text):
        before = text[max(start, end.start() - 8) : end.start()].rpartition(" ")[2]
        if end[0] != "." or not (
            before.lower() in grammar.ABBREVIATIONS - {"no"} or (len(before) == 1 and before.isupper())
        ):
            if end.start() > start:
                yield start, end.end()
            start = end.end()
    if start < len(text):
        yield start, len(text)


def tokenised(text: str, start: int, end: int) -> list[Word]:
    words: list[Word] = []
    for token in _TOKEN.finditer(text, start, end):
        for shown, lower, stemmed in _spelled_out(token[0].strip()):
            is_letter = shown == "A" and bool(words) and words[-1].is_content  # "plan A"
            words.append(Word(shown, f"{lower}." if is_letter else lower, stemmed, *token.span()))
    for place, (word, after) in enumerate(pairwise(words)):
        if (
            word.lower == "would"
            and word.start == words[place - 1].start
            and (after.is_past or after.lower in ("been", "run"))
        ):
            words[place] = word._replace(text="had", lower="had", stem="had")
        elif word.lower == "'s" and (meant := _meaning_of_s(words[place - 1], after)):
            words[place] = Word(meant, meant, meant, word.start, word.end)
    return words


@functools.lru_cache(maxsize=1 << 14)
def _spelled_out(token: str) -> tuple[tuple[str, str, str], ...]:
    if token.lower() in grammar.RUN_TOGETHER and not token.isupper():
        pieces = grammar.RUN_TOGETHER[token.lower()].split()
    elif "'" in token and (parts := _CONTRACTED.fullmatch(token)):
        pieces = [parts[1], grammar.CONTRACTIONS.get(parts[2].lower(), "'s")]
    else:
        pieces = [token]
    return tuple((piece, piece.lower(), stem(piece.lower())) for piece in pieces)


def _meaning_of_s(before: Word, after: Word) -> str | None:
    """None for a possessive."""
    if after.lower in ("been", "got", "gone") or (after.is_past and before.lower in grammar.OTHER_PERSON):
        return "has"
    follows_pronoun = before.lower in grammar.SUBJECT_PRONOUNS | grammar.QUESTION_WORDS | {"that", "there", "here"}
    return "is" if follows_pronoun or after.lower in STOP_WORDS or after.lower in ("now", "called") else None


def _parts(words: list[Word]) -> list[list[Word]]:
    """Cut at commas and conjunctions, but only where what follows stands by itself."""
    cuts = [place for place, word in enumerate(words) if word.lower in grammar.JOINERS or _is_pause(word)]
    parts: list[list[Word]] = []
    for start, end in pairwise([0, *cuts, len(words)]):
        whole = words[start:end]
        piece = _without_openers(whole)
        if not piece:
            continue
        if not parts:
            parts.append(piece)
        elif (verb := _verb(piece)) is None and not (_is_question(piece) or _UNREAL.search(plain(piece))):
            parts[-1] += whole
        elif verb and whole[0].lower == "and" and _verb(parts[-1]) is None and len(parts[-1]) < 4:
            parts[-1] += whole  # two people as one subject
        else:
            parts.append(piece)
    return parts


def _is_pause(word: Word) -> bool:
    return word.lower[0] in ",;:=(-–—" and not word.lower[-1].isalnum()


def _without_openers(words: list[Word]) -> list[Word]:
    while words:
        if words[0].lower in grammar.OPENERS or _is_pause(words[0]):
            words = words[1:]
        elif opening := _OPENING.match(plain(words[:7])):
            words = words[opening[0].count(" ") + 1 :]
        else:
            break
    return words


def _is_question(words: list[Word]) -> bool:
    first, second = words[0].lower, words[1].lower if len(words) > 1 else ""
    if first in grammar.QUESTION_WORDS:
        return first not in ("which", "who", "when", "where") or second in grammar.AUXILIARIES
    inverted = second in grammar.SUBJECT_PRONOUNS or second in grammar.DETERMINERS or second == "there"
    return (
        first in grammar.AUXILIARIES
        and (inverted or first in ("is", "does", "are"))
        and not (first in grammar.HAVE and second in grammar.ARTICLES)
    )


def _verb(words: list[Word]) -> int | None:
    """No tagger is needed: pronouns, auxiliaries and endings give the verb away."""
    lead = next((place for place, word in enumerate(words) if word.lower not in grammar.ADVERBS), None)
    if lead is None:
        return None
    first, head = words[lead], words[: lead + _MAX_SUBJECT]
    colon = next((place for place, word in enumerate(words[1:-1][:5], 1) if word.lower in ":="), None)
    if colon and not any(
        word.lower in grammar.AUXILIARIES | grammar.SUBJECT_PRONOUNS or word.is_past for word in words[:colon]
    ):
        return colon
    goes_on = first.text.islower() and len(words) > 2 and words[1].lower in grammar.PREPOSITIONS | grammar.DETERMINERS
    has_auxiliary = any(word.lower in grammar.AUXILIARIES for word in head[lead + 1 : lead + 4])
    is_verb_first = (
        first.is_past
        or first.lower in grammar.UNCHANGED_PAST
        or (first.lower.endswith(("ing", "s") if lead or goes_on else "ing") and first.stem in _VERB_STEMS)
    )
    if first.lower in grammar.AUXILIARIES or (is_verb_first and not has_auxiliary and len(words) > lead + 1):
        return 0
    inflected = None
    for place, (before, word) in enumerate(pairwise(head), 1):
        is_subject = before.lower in grammar.SUBJECT_PRONOUNS and (before.lower not in ("it", "you") or place < 3)
        if (is_subject and word.lower not in grammar.JOINERS) or word.lower in grammar.AUXILIARIES:
            return inflected if inflected and (is_subject or place > inflected + 1) else _with_adverbs(words, place)
        if (
            inflected is None
            and word.lower == "me"
            and place > 1
            and before.is_content
            and before.lower not in grammar.PREPOSITIONS
        ):
            inflected = place - 1
        if (
            inflected is None
            and before.lower not in grammar.DETERMINERS | grammar.PREPOSITIONS | {"'s"}
            and _is_inflected(before, word)
        ):
            inflected = _with_adverbs(words, place)
    return inflected or (0 if first.lower in grammar.VERBS and len(words) > lead + 1 else None)


def _is_inflected(before: Word, word: Word) -> bool:
    if not word.text.islower():
        return False
    agrees = word.lower.endswith("s") != (
        before.lower.endswith("s") and before.text.islower()
    ) or before.lower.endswith("s")
    return (
        word.is_past or word.lower == "quit" or (word.stem in _VERB_STEMS and agrees and not word.lower.endswith("ing"))
    )


def _with_adverbs(words: list[Word], place: int) -> int:
    while place > 1 and words[place - 1].lower in grammar.ADVERBS:
        place -= 1
    return place
