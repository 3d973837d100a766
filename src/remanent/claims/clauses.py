"""Cut a text into the clauses that assert something."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from remanent.claims import cues, grammar
from remanent.claims.verbs import find_verb
from remanent.claims.words import Word, plain, tokenised

_MAX_SENTENCE, _MAX_ORDER = 1200, 100  # characters
_MAX_CLAUSE, _MAX_OPENING, _MAX_CO_SUBJECT, _MAX_TAG = 70, 7, 3, 2  # words
_BEFORE_A_STATE = grammar.PREPOSITIONS | grammar.ADVERBS
_SENTENCE_END = re.compile(r"(?<![.!?…])[.!?…]+[\"')\]”]*(?=\s|$)|\n|[。！？]")
_MAY_HAVE_PARTS = re.compile(rf"(?i)[,;:=(–—-]|\b(?:{'|'.join(sorted(grammar.JOINERS))})\b")
# Code, and what someone else said: a quotation long enough to be a statement.
_NOT_THE_SPEAKERS = re.compile(r"(?ms)```.*?(?:```|\Z)|^>[^\n]*|[\"“](?:[^\s\"“”]{1,40} ){2,200}[^\s\"“”]{1,40}[\"”]")


class Clause(NamedTuple):
    words: list[Word]
    verb: int | None
    """Where the verb group starts; 0 if the subject is left out, and None if there is no verb."""
    sentence: str
    """In lower case, with contractions spelled out."""
    opens_sentence: bool


def assertions(text: str) -> Iterator[Clause]:
    """Leaves out questions, daydreams, quotations and code."""
    text = _NOT_THE_SPEAKERS.sub(lambda quoted: "\n" * len(quoted[0]), text.replace("’", "'"))
    for start, end in sentences(_before_any_draft(text)):
        asks = "?" in text[max(end - 3, start) : end]
        if end - start <= _MAX_SENTENCE and (not asks or _MAY_HAVE_PARTS.search(text, start, end)):
            yield from _asserted(tokenised(text, start, end), asks=asks)


def _before_any_draft(text: str) -> str:
    order, colon, _ = text.partition(":")
    return order if colon and cues.BEFORE_A_DRAFT.search(order[-_MAX_ORDER:]) else text


def sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in _SENTENCE_END.finditer(text):
        last_word = text[max(start, end.start() - 8) : end.start()].rpartition(" ")[2]
        if end[0] == "." and _is_abbreviation(last_word):
            continue
        if end.start() > start:
            yield start, end.end()
        start = end.end()
    if start < len(text):
        yield start, len(text)


def _is_abbreviation(word: str) -> bool:
    return word.lower() in grammar.ABBREVIATIONS or (len(word) == 1 and word.isupper())


def _asserted(words: list[Word], *, asks: bool) -> Iterator[Clause]:
    parts, sentence = _parts(words), plain(words)
    if cues.SARCASM.match(plain(words[:_MAX_TAG])):
        return
    may_be_unreal = cues.UNREAL.search(sentence) or any(cues.SUPPOSING.match(plain(part[:3])) for part in parts)
    question: list[Word] = []
    for part in parts:
        phrase = cues.ASIDE.sub("", plain(part)) if may_be_unreal else ""
        if cues.SUPPOSING.search(phrase):
            return
        if cues.UNREAL.search(phrase):
            continue
        if question and not _explains(question, part):
            return
        if not question and _is_question(part, follows_a_clause=part is not parts[0] and not asks):
            question = part
            continue
        if asks and not question and (part is parts[-1] or len(parts[-1]) <= _MAX_TAG):
            return
        if len(part) <= _MAX_CLAUSE and not cues.ASIDE.match(plain(part[:_MAX_OPENING])):
            yield Clause(part, find_verb(part), sentence, part[0].start == words[0].start)


def _parts(words: list[Word]) -> list[list[Word]]:
    """Cut at commas and conjunctions, but only where what follows stands by itself."""
    cuts = [place for place, (before, word) in enumerate(pairwise(words), 1) if _is_a_cut(before, word)]
    parts: list[list[Word]] = []
    for start, end in pairwise([0, *cuts, len(words)]):
        piece = _without_openers(words[start:end])
        if piece and parts and _continues(parts[-1], words[start], piece):
            parts[-1] += words[start:end]
        elif piece:
            parts.append(piece)
    return parts


def _is_a_cut(before: Word, word: Word) -> bool:
    return word.is_pause or (word.lower in grammar.JOINERS and (before.lower, word.lower) not in grammar.NOT_JOINING)


def _continues(last: list[Word], joiner: Word, piece: list[Word]) -> bool:
    verb = find_verb(piece)
    if verb is None:
        phrase = plain(piece)
        return not (_is_question(piece) or cues.UNREAL.search(phrase) or cues.NO_MORE.match(phrase))
    if _is_a_person_awaiting_a_verb(last) and (verb == 0 or piece[0].lower in grammar.RELATIVE_WORDS):
        return True
    shares_subject = joiner.lower == grammar.AND and len(last) <= _MAX_CO_SUBJECT  # "Ada and I live ..."
    return verb > 0 and shares_subject and find_verb(last) is None


def _is_a_person_awaiting_a_verb(words: list[Word]) -> bool:
    """As in "my parents, after forty years, have moved"."""
    opens_with_a_person = words[0].lower in grammar.DETERMINERS and any(word.is_person for word in words[1:3])
    return opens_with_a_person and find_verb(words) is None


def _without_openers(words: list[Word]) -> list[Word]:
    while words:
        if words[0].lower in grammar.OPENERS or words[0].is_pause:
            words = words[1:]
        elif opening := grammar.OPENING_PHRASES.match(plain(words[:_MAX_OPENING])):
            words = words[opening[0].count(" ") + 1 :]
        else:
            break
    return words


def _explains(question: list[Word], part: list[Word]) -> bool:
    """As "I'm vegan" does after "what should I cook", though it would not after "is it true that I live here"."""
    speaks_of_oneself = part[0].lower in grammar.FIRST_PERSON | grammar.OWN
    return speaks_of_oneself and not cues.ASKING_WHAT_IS_SO.search(plain(question))


def _is_question(words: list[Word], *, follows_a_clause: bool = False) -> bool:
    first, second = words[0].lower, words[1].lower if len(words) > 1 else ""
    if first in grammar.QUESTION_WORDS:
        return first not in grammar.RELATIVE_WORDS or second in grammar.AUXILIARIES
    shares_a_subject = follows_a_clause and second in _BEFORE_A_STATE  # "Ada left, and is at Acme now"
    if shares_a_subject or grammar.NOT_ASKING.match(f"{first} {second}"):
        return False
    return first in grammar.ALWAYS_ASKING or (first in grammar.AUXILIARIES and second in grammar.INVERTED_SUBJECTS)
