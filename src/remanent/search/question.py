"""What a query says, apart from its subject: whom and when it asks about, and what sort of answer it wants."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

from remanent.search.index import tags
from remanent.search.index.space_index import SpaceIndex
from remanent.search.intent import LISTINGS, TIME, Intent, category_of, intent_of, subject_terms
from remanent.text import english
from remanent.text.dates import Period, find_periods
from remanent.text.follow_ups import is_follow_up
from remanent.text.language import is_foreign, may_be_foreign, term_weights
from remanent.text.words import Term, chunks, figures, is_unspaced, plain_words, terms

_MAX_PERIODS = 6
_WEEK, _FURTHEST_AHEAD = timedelta(6), 270
_DEADLINE = re.compile(english.DEADLINE)
_ASKS_FOR_PROFILE = re.compile(english.ASKS_FOR_PROFILE)
_ASKS_AMOUNT = re.compile(english.ASKS_AMOUNT)
_ASKS_NAME = re.compile(english.ASKS_NAME)
_ASKS_OF_EARLIER = re.compile(english.ASKS_OF_EARLIER)
_ASKS_NOW = re.compile(english.ASKS_NOW)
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
    term_weights: dict[int, float]
    """Below 1 for the common words of another language."""
    is_foreign: bool
    is_unspaced: bool
    for_model: str
    speakers: list[str]
    periods: list[Period]
    about_user: bool
    asks_for_profile: bool
    intent: Intent
    has_subject: bool
    """Whether it has a word besides those with which people ask for a period as a whole."""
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


def parse(text: str, today: date, names: list[str], *, in_foreign_space: bool = False) -> Question:
    periods = find_periods(text, today, prefer_past=True)[:_MAX_PERIODS]
    intent = intent_of(marked := with_times_marked(text, periods), names)
    if intent == "agenda":
        periods = _looking_ahead(text, today, periods)
    foreign = may_be_foreign(text) if in_foreign_space else is_foreign(text)
    weights = term_weights(text) if foreign else {}
    undated = text
    for start, end in {period.span for period in periods}:
        undated = undated[:start] + " " * (end - start) + undated[end:]
    pieces = chunks(text)
    everything = list({term.id: term for piece in pieces for term in piece.terms}.values())
    everything = [term for term in everything if weights.get(term.id, 1)] or everything
    subject = {term.id for term in (terms(undated) if periods else everything)} - {
        term.id for name in names for term in terms(name)
    }
    lowered, particular = text.lower().strip(), subject_terms(subject)
    if intent in LISTINGS and (len(particular) > 1 or (intent == "past" and not periods)):
        intent = "other"
    elif periods and not particular and intent in ("other", "list"):
        intent = "past" if periods[0].end < today else "agenda"
    asks_now = bool(_ASKS_NOW.search(lowered))
    asks_of_earlier = not asks_now and bool(_ASKS_OF_EARLIER.search(lowered))
    return Question(
        terms=[term for term in everything if term.id in subject or not subject],
        asides=[term for term in everything if subject and term.id not in subject],
        proper={term.id for word in undated.split()[1:] if word[0].isupper() for term in terms(word)},
        term_weights=weights if any(weights.get(term.id, 1) for term in everything) else {},
        is_foreign=foreign,
        is_unspaced=foreign and any(map(is_unspaced, text)),
        for_model=_without(names, text) if subject else text,
        speakers=names,
        periods=periods,
        about_user=foreign or any(chunk.first_person for chunk in pieces),
        asks_for_profile=bool(_ASKS_FOR_PROFILE.search(lowered)),
        intent=intent,
        has_subject=bool(particular),
        asks_when=bool(_ASKS_WHEN.search(lowered)),
        asks_amount=bool(_ASKS_AMOUNT.search(lowered)),
        asks_name=bool(_ASKS_NAME.search(lowered)),
        asks_of_the_past=asks_of_earlier or (not asks_now and bool(_ASKS_OF_THE_PAST.search(lowered))),
        asks_of_earlier=asks_of_earlier,
        figures=figures(undated),
        category=category_of(marked, names),
    )


def _looking_ahead(text: str, today: date, behind: list[Period]) -> list[Period]:
    """The periods of a question on the agenda. "By Friday" starts today, and "this week" runs on for seven days."""
    ahead = find_periods(text, today, prefer_future=True)[:_MAX_PERIODS]
    if _ASKS_OF_THE_PAST.search(text.lower()) or any((each.start - today).days > _FURTHEST_AHEAD for each in ahead):
        return behind
    for number, period in enumerate(ahead):
        if _DEADLINE.search(text[max(period.span[0] - 8, 0) : period.span[0] + 8]):
            ahead[number] = replace(period, start=min(period.start, today))
        elif period.start <= today <= period.end == period.start + _WEEK:
            ahead[number] = replace(period, end=today + _WEEK)
    return ahead


def with_times_marked(text: str, periods: list[Period]) -> str:
    for start, end in sorted({period.span for period in periods}, reverse=True):
        text = text[:start] + TIME + text[end:]
    return text


def speakers_named(text: str, index: SpaceIndex) -> list[str]:
    """The words of a query that are some speaker's name."""
    words = [
        word for word in dict.fromkeys(plain_words(text)) if word not in english.STOP_WORDS or word.title() in text
    ]
    return [
        word for word, is_held in zip(words, index.holds(list(map(tags.name_facet, words))), strict=True) if is_held
    ]


def has_no_subject(text: str, index: SpaceIndex) -> bool:
    """It reads as a follow-up, and none of its words is a name in this space: a dog may be called max."""
    if not is_follow_up(text):
        return False
    return not any(index.holds([tags.entity_facet(word) for word in plain_words(text) if terms(word)]))


def _without(names: list[str], text: str) -> str:
    """People don't call themselves by name, so a name would only draw the model to what others said."""
    return " ".join(piece for piece in text.split() if set(names).isdisjoint(plain_words(piece))) if names else text
