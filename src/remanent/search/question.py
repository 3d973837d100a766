"""What a query says, apart from its subject: whom and when it asks about, and what sort of answer it wants."""

import re
from dataclasses import dataclass
from datetime import date

from remanent.search.index import tags
from remanent.search.index.space_index import SpaceIndex
from remanent.text import english
from remanent.text.dates import Period, find_periods
from remanent.text.words import Term, chunks, figures, plain_words, terms

_MAX_PERIODS = 6
_ASKS_FOR = {
    category: re.compile(pattern.format(who="(?:i|we|the user)"))
    for category, pattern in english.ASKS_FOR_CATEGORY.items()
}
_ASKS_FOR_PROFILE = re.compile(english.ASKS_FOR_PROFILE)
_ASKS_AMOUNT = re.compile(english.ASKS_AMOUNT)
_ASKS_NAME = re.compile(english.ASKS_NAME)
_ASKS_OF_EARLIER = re.compile(english.ASKS_OF_EARLIER)
_ASKS_NOW = re.compile(english.ASKS_NOW)
_ASKS_OF_ASSISTANT = re.compile(english.ASKS_OF_ASSISTANT)
_ASKS_OF_THE_PAST = re.compile(english.ASKS_OF_THE_PAST)
_ASKS_WHEN = re.compile(english.ASKS_WHEN)


@dataclass(frozen=True, slots=True)
class Question:
    terms: list[Term]
    """Its subject: without stop words, speakers' names or time phrases."""
    asides: list[Term]
    """The terms of those names and time phrases."""
    proper: set[int]
    """The terms that it capitalises."""
    for_model: str
    speakers: list[str]
    periods: list[Period]
    about_user: bool
    asks_for_profile: bool
    asks_of_assistant: bool
    asks_when: bool
    asks_amount: bool
    asks_name: bool
    asks_of_the_past: bool
    asks_of_earlier: bool
    """It wants an earlier state, in so many words."""
    figures: set[str]
    """The numbers in it, apart from dates."""
    category: str
    """The category of fact that it asks for about the user or a speaker, such as "home"."""


def parse(text: str, today: date, names: list[str]) -> Question:
    periods = find_periods(text, today, prefer_past=True)[:_MAX_PERIODS]
    undated = text
    for start, end in {period.span for period in periods}:
        undated = undated[:start] + " " * (end - start) + undated[end:]
    pieces = chunks(text)
    everything = list({term.id: term for piece in pieces for term in piece.terms}.values())
    subject = {term.id for term in (terms(undated) if periods else everything)} - {
        term.id for name in names for term in terms(name)
    }
    lowered = text.lower().strip()
    asks_now = bool(_ASKS_NOW.search(lowered))
    asks_of_earlier = not asks_now and bool(_ASKS_OF_EARLIER.search(lowered))
    asked = " ".join("i" if word in names else word for word in undated.lower().split())
    return Question(
        terms=[term for term in everything if term.id in subject or not subject],
        asides=[term for term in everything if subject and term.id not in subject],
        proper={term.id for word in undated.split()[1:] if word[0].isupper() for term in terms(word)},
        for_model=_without(names, text) if subject else text,
        speakers=names,
        periods=periods,
        about_user=any(chunk.first_person for chunk in pieces),
        asks_for_profile=bool(_ASKS_FOR_PROFILE.search(lowered)),
        asks_of_assistant=bool(_ASKS_OF_ASSISTANT.search(lowered)),
        asks_when=bool(_ASKS_WHEN.search(lowered)),
        asks_amount=bool(_ASKS_AMOUNT.search(lowered)),
        asks_name=bool(_ASKS_NAME.search(lowered)),
        asks_of_the_past=asks_of_earlier or (not asks_now and bool(_ASKS_OF_THE_PAST.search(lowered))),
        asks_of_earlier=asks_of_earlier,
        figures=figures(undated),
        category=next((category for category, pattern in _ASKS_FOR.items() if pattern.search(asked)), ""),
    )


def speakers_named(text: str, index: SpaceIndex) -> list[str]:
    """The words of a query that are some speaker's name."""
    words = [
        word for word in dict.fromkeys(plain_words(text)) if word not in english.STOP_WORDS or word.title() in text
    ]
    return [
        word for word, is_held in zip(words, index.holds(list(map(tags.name_facet, words))), strict=True) if is_held
    ]


def _without(names: list[str], text: str) -> str:
    """People don't call themselves by name, so a name would only draw the model to what others said."""
    return " ".join(piece for piece in text.split() if set(names).isdisjoint(plain_words(piece))) if names else text
