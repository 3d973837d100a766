"""Word a statement so that it stands by itself: in the third person, and with its dates spelled out."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise

from remanent.claims import cues, grammar
from remanent.claims.attributes import NAME
from remanent.claims.claim import USER
from remanent.claims.reading import Statement
from remanent.claims.words import Word, any_in, lowered, past_adverbs, plain, word_at
from remanent.language.dates import Period, find_periods

_UNINFLECTED = grammar.MODALS | grammar.UNCHANGED_PAST - grammar.MOSTLY_PRESENT | {grammar.BEEN}
_MAX_GAP = 4  # characters


def worded(statement: Statement, source: str, speaker: str, said: date) -> str:
    name = grammar.THE_USER if speaker == USER else speaker
    claim, clause = statement.claim, statement.clause
    words = [word for word in clause.words if word not in statement.left_out]
    if claim.attribute == NAME and claim.own and clause.verb == 0:
        value = " ".join(word.text for word in words if word.lower in claim.value)
        return _as_sentence(grammar.WISH_TO_BE_CALLED.format(name=name, value=value))
    if claim.former:
        words = _as_a_switch(words)
    if statement.implied:
        words = statement.implied + words
    elif clause.verb == 0 and claim.own and not claim.has("rule"):
        words = _with_subject(words)
    gaps = [_gap(source, before, word) for before, word in pairwise(words)]
    text = "".join(gap + shown for gap, shown in zip(["", *gaps], _in_third_person(words, name), strict=False))
    return with_dates(_as_sentence(text), said)


def _as_a_switch(words: list[Word]) -> list[Word]:
    """Without its former value, "replaced Jenkins with Drone" would read "replaced with Drone"."""
    for place, pair in enumerate(pairwise(words)):
        if cues.SWAPPING.fullmatch(plain(pair)):
            return [*words[:place], *map(word_at, cues.SWITCHED_TO), *words[place + 2 :]]
    return words


def _with_subject(words: list[Word]) -> list[Word]:
    """For a clause that leaves out its "I"."""
    verb = (past_adverbs(words) or words)[0]
    supplied = [grammar.SPEAKER]
    if words[0].lower == grammar.BEING:
        return [*map(word_at, [*supplied, grammar.AM]), *words[1:]]
    if verb.is_gerund:
        supplied.append(grammar.AM)
    elif verb.lower == grammar.BEEN:
        supplied.append(grammar.HAVE_NOW)
    return [*map(word_at, supplied), words[0]._replace(text=words[0].lower), *words[1:]]


def _in_third_person(words: list[Word], name: str) -> Iterator[str]:
    is_named = awaits_verb = False
    for place, word in enumerate(words):
        if word.lower in grammar.IN_THIRD_PERSON:
            is_again = is_named and word.lower in grammar.ONCE_NAMED
            yield (grammar.ONCE_NAMED if is_again else grammar.IN_THIRD_PERSON)[word.lower].format(name=name)
            is_named, awaits_verb = True, awaits_verb or _is_the_whole_subject(words, place)
        elif awaits_verb and not _is_an_adverb(word):
            is_read_already = word.lower in grammar.MOSTLY_PRESENT and any_in(words, grammar.PAST_TIMES)
            yield word.text if is_read_already else _agreeing(word)
            awaits_verb = False
        else:
            yield word.text


def _is_the_whole_subject(words: list[Word], place: int) -> bool:
    """Whether this word is "I", and not half of "Ada and I"."""
    beside = words[max(place - 1, 0) : place + 2]
    return words[place].lower == grammar.SPEAKER and grammar.AND not in lowered(beside)


def _is_an_adverb(word: Word) -> bool:
    is_formed_as_one = word.lower.endswith(grammar.ADVERB_ENDING) and word.lower not in grammar.VERBS
    return is_formed_as_one or word.lower in grammar.ADVERBS


def _agreeing(verb: Word) -> str:
    word = verb.lower
    if word in grammar.THIRD_PERSON:
        return grammar.THIRD_PERSON[word]
    agrees_already = verb.ends_in_s and word[:-1] in grammar.VERBS
    if agrees_already or verb.is_past or word in _UNINFLECTED or verb.is_gerund or not word.isalpha():
        return verb.text
    ending, replacement = next(rule for rule in grammar.THIRD_PERSON_ENDINGS if re.search(rule[0], word))
    return re.sub(ending, replacement, word, count=1)


def _gap(source: str, before: Word, word: Word) -> str:
    """The spacing and punctuation that stood between two words, if nothing else did."""
    if word.lower == grammar.POSSESSIVE:
        return ""
    between = source[before.end : word.start] if 0 <= word.start - before.end <= _MAX_GAP else None
    if between is None or not before.end or any(map(str.isalnum, between)):
        return " "
    is_by_a_dash = any(each.is_pause and each.text[0] in "-–—" for each in (before, word))
    return re.sub(r"\s+", " ", between) or " " * is_by_a_dash


def _as_sentence(text: str) -> str:
    text = text.strip(" ,;:(")
    text += ")" * (text.count("(") - text.count(")"))
    text += "]" * (text.count("[") - text.count("]"))
    text += '"' * (text.count('"') % 2) + "”" * (text.count("“") - text.count("”"))
    first = text.partition(" ")[0].removesuffix(grammar.POSSESSIVE)
    return f"{text[0].upper()}{text[1:]}." if first.isalpha() and first.islower() else f"{text}."


def with_dates(text: str, said: date) -> str:
    """A word such as "yesterday" means nothing later on, so the date follows it."""
    relative = {
        period.span[1]: period
        for period in find_periods(text, said)
        if period.relative and cues.COUNTED_FROM_TODAY.search(text[slice(*period.span)].lower())
    }
    for end, period in sorted(relative.items(), reverse=True):
        text = f"{text[:end]} ({_shown(period)}){text[end:]}"
    return text


def _shown(period: Period) -> str:
    return str(period.start) if period.start == period.end else f"{period.start} {grammar.TO} {period.end}"
