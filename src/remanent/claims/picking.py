"""Pick a claim's value, and its topic, out of a run of words."""

import re
from itertools import groupby, pairwise

from remanent.claims import grammar, lexicon
from remanent.claims.anatomy import Anatomy
from remanent.claims.claim import Claim, ValueType
from remanent.claims.words import (
    VERB_STEMS,
    Word,
    any_in,
    first_run,
    following,
    lowered,
    place_of,
    plain,
    topics,
)

_AND = frozenset({grammar.AND})
_LINKS = grammar.PREPOSITIONS | lexicon.NAMING_WORDS
_IN_A_DATE = lexicon.MONTHS | {lexicon.AGO}
_MEASURES = {
    name: re.compile(rf"[\d.,]*(?:[a-z]{{3,}} | )?(?:{units})(?!\w)") for name, units in lexicon.MEASURES.items()
}
_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT_OR_SEPARATOR = re.compile(r"^[$€£]|(?<=\d)(?:,|[a-z]{1,3}$)")


def take_value(parts: Anatomy, claim: Claim, words: list[Word]) -> list[Word]:
    value, claim.value_type = _value_in(parts, words)
    claim.value, claim.link = spelled(value), _link(parts, value)
    claim.measure = _measure(parts, value[-1]) if claim.value_type == "number" else ""
    return value


def take_next_value(parts: Anatomy, claim: Claim, others: list[Word]) -> None:
    marked = [word for word in others if word in parts.names or word.is_number or word.names_a_time]
    if not marked:
        periods = [word for before, word in pairwise(others) if before.lower in lexicon.EVERY]
        if any_in(periods[:1], lexicon.TIMES):
            claim.next_value, claim.next_type = spelled(periods[:1]), "time"
        return
    value, value_type = _value_in(parts, [word for word in others if word in marked or not word.is_topic])
    if value_type and not (value_type == "time" and claim.has("past")):
        claim.next_value, claim.next_type = spelled(value), value_type


def take_topic(parts: Anatomy, claim: Claim, words: list[Word], value: list[Word]) -> None:
    nouns = [word for word in topics(words) if word not in value and word is not parts.verb]
    claim.topic = lowered(nouns)
    claim.compounds = [
        f"{first.lower} {second.lower}"
        for first, second in pairwise(nouns)
        if second.start == first.end + 1 and not first.is_number
    ]


def listed_in(words: list[Word]) -> list[str]:
    """As in "peanuts, eggs and tree nuts"."""
    words = words[: place_of(words, grammar.PREPOSITIONS | grammar.BEFORE_A_REASON)]
    if not any_in(words, _AND):
        return []
    runs = [list(run) for is_between, run in groupby(words, _is_between_items) if not is_between]
    items = [nouns[-1].lower for run in runs if (nouns := topics(run)) and not _is_a_further_verb(run)]
    return items if len(items) > 1 else []


def spelled(value: list[Word]) -> list[str]:
    return [_bare(word.lower) for word in value]


def _value_in(parts: Anatomy, words: list[Word]) -> tuple[list[Word], ValueType]:
    """The first name or number; else a time that is all that is said; else the first ordinary words."""
    names = [word for word in words if word in parts.names]
    numbers = [word for word in words if word.is_number and word not in names]
    figures = [word for word in numbers if not _is_date(word, words)]
    if names and not (figures and _outranks(figures[0], names[0])):
        return first_run(words, names + [word for word in figures if word.lower not in lexicon.NUMBER_WORDS]), "name"
    if figures:
        return first_run(words, figures), "number"
    times = [word for word in words if word.names_a_time and (parts.is_copula or word.lower != lexicon.YESTERDAY)]
    ordinary = [word for word in topics(words) if word is not parts.verb and not (word.is_number or word in times)]
    if times and (not ordinary or times[0].start < ordinary[0].start):
        return numbers + first_run(words, times), "time"
    periods = [
        before for before, word in pairwise(words) if before.lower in lexicon.TIMES_OF_DAY and word in ordinary[:1]
    ]
    return first_run(words, periods + ordinary) or ([parts.verb] if parts.verb else []), ""


def _measure(parts: Anatomy, figure: Word) -> str:
    with_unit = plain([figure, *following(parts.words, figure)[:1]])
    return next((name for name, unit in _MEASURES.items() if unit.match(with_unit)), "")


def _link(parts: Anatomy, value: list[Word]) -> str:
    before = parts.words[: parts.words.index(value[0])][-1:] if value else []
    return before[0].lower if any_in(before, _LINKS) else ""


def _outranks(figure: Word, name: Word) -> bool:
    """In "two Labradors" the name is the value, and in "costs 20 at Lidl" the figure."""
    return figure.start < name.start and figure.lower not in lexicon.NUMBER_WORDS


def _is_date(number: Word, words: list[Word]) -> bool:
    place = words.index(number)
    near = words[max(place - 1, 0) : place + 3]
    if any_in(near[-2:-1], grammar.PREPOSITIONS - {grammar.OF}):  # "1550 from March"
        near = near[:-1]
    is_year = bool(_YEAR.fullmatch(number.lower)) and any_in(near[:1], lexicon.BEFORE_A_YEAR)
    return is_year or any_in(near, _IN_A_DATE)


def _bare(word: str) -> str:
    """A number without its unit or separators, so that "8s" and "eight seconds" agree."""
    is_figure = word[0] in "$€£" or word[0].isdigit()
    return _UNIT_OR_SEPARATOR.sub("", word) if is_figure else lexicon.NUMBER_WORDS.get(word, word)


def _is_between_items(word: Word) -> bool:
    return word.is_pause or word.lower in _AND


def _is_a_further_verb(words: list[Word]) -> bool:
    """As in "Jenkins, and takes forever"."""
    return len(words) > 1 and words[0].stem in VERB_STEMS and words[0].text.islower()
