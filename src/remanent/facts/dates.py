"""Resolve the dates in a fact's words. They count from the day on which it was said."""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from remanent.records import UPCOMING, Record
from remanent.text.dates import Period, find_periods

_UNTIL = re.compile(r"(?i)(?:until|till?)\b")
_SINCE = re.compile(r"(?i)since\b")


def dated(fact: Record, words: str) -> Record:
    """A plan or to-do lapses when its date has passed. Anything else holds from the past date that it names."""
    today, category = fact.at.date(), fact.details["category"]
    periods = find_periods(words, today, prefer_future=category in UPCOMING)
    ahead = [
        period
        for period in periods
        if period.end >= today
        and not _SINCE.match(words, period.span[0])
        and (category in UPCOMING or _UNTIL.match(words, period.span[0]))
    ]
    if ahead:
        # In "moved from Tuesday to Friday" the last date counts, but nothing lapses while either may be meant.
        return lapsing(fact, ahead[-1].start, ahead[-1].end, max(period.end for period in ahead))
    if len(periods) != 1 or category in UPCOMING or periods[0].start > today:
        return fact
    return _backdated(fact, periods[0])


def lapsing(fact: Record, first: date, last: date, holds_through: date) -> Record:
    end = _midnight_after(holds_through, fact.at)
    details = fact.details | {"when": [str(first), str(last)], "lapses": end.isoformat()}
    return replace(fact, valid_until=min(fact.valid_until or end, end), details=details)


def _backdated(fact: Record, period: Period) -> Record:
    details = (
        fact.details | {"when": [str(period.start), str(period.end)]}
        if fact.details["category"] == "event"
        else fact.details
    )
    if period.start == fact.at.date():
        return replace(fact, details=details)
    known = min(_midnight_after(period.end, fact.at), fact.at)
    start = datetime.combine(period.start, time(), fact.at.tzinfo)
    return replace(fact, valid_from=start, details=details | {"by": known.isoformat()})


def _midnight_after(day: date, like: datetime) -> datetime:
    return datetime.combine(min(day, date(9998, 1, 1)) + timedelta(1), time(), like.tzinfo)
