"""Answer a question that is mostly a time: a period's events, its agenda, or the last conversation."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from remanent import clock
from remanent.records import ORIGINS, UPCOMING
from remanent.search import outdated
from remanent.search.first_stage import spoken_by
from remanent.search.index.arrays import Array, best
from remanent.search.index.passage_table import SHOWN, category_codes
from remanent.search.index.space_index import SESSION_GAP, SpaceIndex
from remanent.search.picks import Pick, at_places, by_id, each_once
from remanent.search.question import Question, parse
from remanent.search.request import Request
from remanent.store.database import Transaction
from remanent.text.dialogue_acts import Act
from remanent.text.words import terms

Order = dict[str, tuple[int, ...]]
"""By record id, a key that sorts by time."""
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_AHEAD = 400  # days, for a question that names no end
_STILL_TO_DO = 60
_LEAST_OVERLAP = 0.12  # of the days that a turn names: "last week" may be any day of it, but "in 2019" is too wide
_CONVERSATIONS_TRIED, _TURNS_READ = 8, 6
_ASSISTANT = ORIGINS.index("assistant")


def listing(
    question: Question, request: Request, index: SpaceIndex, transaction: Transaction, allowed: Array
) -> tuple[list[Pick], Order]:
    """What matters most comes first, as not all may fit."""
    rows = index.rows
    allowed = allowed & (rows["start"] == 0) & (rows["is_system"] == 0)
    if question.speakers:
        allowed &= spoken_by(question.speakers, index)
    is_shown = allowed & (index.column["visibility"] == SHOWN)
    if question.intent == "last":
        places = _last_conversation(request, index, transaction, is_shown)
        worth, days = np.ones(len(places)), np.zeros(len(places), int)
    else:
        places, worth, days = _in_period(question, request.now.date(), index, allowed, is_shown)
    is_small_talk = index.says_nothing(places) & ~index.asks[places]
    is_minor = index.asks[places] | (rows["origin"][places] == _ASSISTANT) | is_small_talk
    worth = worth + _importance(places, index) + _words_held(question, places, index) - is_minor
    worth -= (rows["origin"][places] == _ASSISTANT) / 2 + is_small_talk
    chosen = best(worth, 2 * request.k)
    chosen = chosen[np.argsort(-worth[chosen], kind="stable")]
    picks = at_places(
        places[chosen].tolist(), index, transaction, [0.0] * len(chosen), [{"dates": 1.0} for _ in chosen]
    )
    # Within a day, what was told on it goes before what was told of it.
    is_told_later = (index.column["day"][places] != days) & (question.intent == "past")
    keys = zip(is_minor & (question.intent != "last"), days, is_told_later, rows["at"][places], places, strict=True)
    by_place = {int(key[-1]): tuple(map(int, key)) for key in keys} if len(chosen) else {}
    order: Order = {pick.fields["id"]: by_place[pick.place] for pick in picks}
    if outdating := outdated.outdating(picks, index, transaction):
        for pick in picks:
            if facts := outdating.get(pick.fields["id"]):
                outdated.mark(pick, facts, request.as_of)
    return each_once(list(_with_later_word(picks, order, index, transaction, allowed)))[: request.k], order


def _in_period(
    question: Question, today: date, index: SpaceIndex, allowed: Array, is_shown: Array
) -> tuple[Array, Array, Array]:
    """The places, how surely each belongs to the period, and the day on which it happens."""
    rows, told = index.rows, index.column["day"]
    first, last = index.column["event_first"], index.column["event_last"]
    is_agenda = question.intent == "agenda"
    is_dated_fact = allowed & (rows["is_dated"] > 0)
    # A turn's own date is a guess by its tense, so it counts only if no fact of it has one.
    names_days = is_shown & (first > 0) & ~index.asks & ~index.replies
    names_days &= ~np.isin(rows["source"], rows["source"][is_dated_fact])
    dated = (names_days | is_dated_fact & (rows["is_closed"] == 0)).nonzero()[0]
    spans = [(each.start, each.end) for each in question.periods] or [(today, today + timedelta(_AHEAD))]
    worth, days = np.zeros(index.size), told.copy()
    for start, end in ((start.toordinal(), end.toordinal()) for start, end in spans):
        was_told = is_shown & (told >= start) & (told <= end)
        if is_agenda:
            was_told &= (first == 0) & ~index.asks & (rows["origin"] != _ASSISTANT) & (told == today.toordinal())
            was_told &= bool(question.periods)
        worth[was_told] = np.maximum(worth[was_told], 0.2 if is_agenda else 2.0)
        shared = (np.minimum(last[dated], end) - np.maximum(first[dated], start) + 1).clip(0)
        overlap = shared / (last[dated] - first[dated] + 1)
        then = dated[overlap >= _LEAST_OVERLAP]
        worth[then] = np.maximum(worth[then], np.sqrt(overlap[overlap >= _LEAST_OVERLAP]) + 0.1 * is_dated_fact[then])
        days[then] = np.maximum(first[then], start)
        if is_agenda:
            worth[then] += 1 / (1 + (days[then] - today.toordinal()).clip(0) / 7) - (last[then] < today.toordinal())
            worth[then] = worth[then].clip(0.1)
            for place, day in _recurring(start, end, index, allowed, today):
                worth[place], days[place] = max(worth[place], 0.6), day
    if is_agenda:
        is_open = allowed & (rows["is_fact"] > 0) & np.isin(rows["category"], category_codes(*UPCOMING))
        is_open &= (rows["valid_until"] == clock.NEVER) & (first == 0) & (told > today.toordinal() - _STILL_TO_DO)
        if question.periods:
            is_open &= rows["category"] == category_codes("todo")[0]
        worth[is_open], days[is_open] = 0.3 if question.periods else 1.0, date.max.toordinal()
    places = worth.nonzero()[0]
    return places, worth[places], days[places]


def _recurring(start: int, end: int, index: SpaceIndex, allowed: Array, today: date) -> Iterator[tuple[int, int]]:
    """The habits that name a day of the week, if the period is no longer than one."""
    for day in range(max(start, today.toordinal()), end + 1) if end - start < len(_WEEKDAYS) else ():
        places = index.holding(terms(_WEEKDAYS[date.fromordinal(day).weekday()])[0].id)
        rows = index.rows.take(places)
        holds = allowed[places] & (rows["category"] == category_codes("habit")[0]) & (rows["is_closed"] == 0)
        yield from ((place, day) for place in places[holds].tolist())


def _last_conversation(request: Request, index: SpaceIndex, transaction: Transaction, allowed: Array) -> Array:
    """The latest run of talk, but for the one in which this is asked, and any that only looked back as this does."""
    rows, now = index.rows, clock.micros(request.now)
    left = (allowed & (rows["is_message"] > 0) & (rows["at"] <= now + clock.DAY)).nonzero()[0]
    left = left[np.lexsort((rows["position"][left], rows["at"][left]))]
    for _ in range(_CONVERSATIONS_TRIED):
        if not len(left):
            break
        thread = left[index.column["chain"][left] == index.column["chain"][left[-1]]]
        run: Array = thread[max((np.diff(rows["at"][thread]) > SESSION_GAP).nonzero()[0], default=-1) + 1 :]
        said = run[(rows["origin"][run] != _ASSISTANT) & (rows["act"][run] != Act.CHATS)][-_TURNS_READ:].tolist()
        texts = [
            pick.fields["text"] for pick in at_places(said, index, transaction, [0.0] * len(said), [{}] * len(said))
        ]
        is_this_one = now - rows["at"][run[-1]] < SESSION_GAP and any(
            text == request.text or text in request.besides for text in texts
        )
        if not is_this_one and any(parse(text, request.now.date(), []).intent != "last" for text in texts):
            return run
        left = left[~np.isin(left, run)]
    return left[:0]


def _importance(places: Array, index: SpaceIndex) -> Array:
    """From 0 to 1. A message is as important as the most important of its facts."""
    highest = index.rows["importance"][places] * (index.rows["is_message"][places] == 0)
    owners, facts = index.facts_of(places)
    np.maximum.at(highest, owners, index.rows["importance"][facts])
    importance: Array = highest / 100
    return importance


def _words_held(question: Question, places: Array, index: SpaceIndex) -> Array:
    """In case the question has a subject after all."""
    held = index.postings.find(np.array([term.id for term in question.terms], np.int64)).passages
    return np.isin(places, held) * 0.3


def _with_later_word(
    picks: list[Pick], order: Order, index: SpaceIndex, transaction: Transaction, allowed: Array
) -> Iterator[Pick]:
    """An item that a later fact may have moved comes with that fact."""
    for pick in picks:
        related = pick.fields.get("details", {}).get("related")
        if related and (later := by_id(related, index, transaction, allowed, {"current": 1.0})):
            order.setdefault(related, order[pick.fields["id"]])
            yield later
        yield pick
