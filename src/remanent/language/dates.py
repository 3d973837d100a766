"""Find English time phrases and resolve them to days.

Weeks begin on Monday and seasons are northern. "Since March" runs on to today; after any other
preposition ("before", "until") the period is the one named, and the caller can read the word from the span.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from remanent.language import calendar_words as english

_Days = tuple[date, date]

_TOKEN = (
    r"\d+(?:[-/.]\d+){2,}(?:T[\d:.]+(?:[-+][\d:]+)?)?\w*"  # a date in digits, with any time
    r"|\d+(?:[/.:]\d+|,\d{3}(?!\d))*\w*|\w+(?:'\w+)?|\S"
)
# Lower-cases letters, turns every digit to "0" and blanks the rest.
_SHAPES = bytes(c | 32 if chr(c).isalpha() else 48 if chr(c).isdigit() else 32 for c in range(128)).ljust(256)
_CUE_SHAPES = frozenset(
    cue.encode().translate(_SHAPES)
    for cue in (*english.CUES, "0000", *(digits + end for digits in ("0", "00") for end in english.ORDINAL_ENDINGS))
)
_LONGEST_LEAD = 7  # words from the start of a phrase to its first cue
_TENSE_REACH = 14  # words searched for a tense
_CLOSE_REACH = 7  # it takes a closer cue to move "this Friday" out of this week
_PADDING = 24  # blank words after the text, so that rules can look to either side unchecked
_DAY = timedelta(1)
_CALENDAR_UNITS = frozenset(("week", "weekend", *english.UNIT_MONTHS))
_COUNTABLE_PARTS = frozenset(("half", "quarter", "month", "week", "weekend", "day", *english.WEEKDAYS))
_SURROUNDINGS = frozenset(("week", "weekend", "month", *english.TIMES_OF_DAY))
_OPENERS = english.CUES.union(
    english.NUMBERS,
    english.TENS,
    english.ORDINALS,
    english.VAGUE_COUNTS,
    english.STEPS,
    english.THIRDS,
    english.HEDGES,
    english.HOLIDAY_OPENERS,
    ("the", "half", "final"),
)


@dataclass(frozen=True, slots=True)
class Period:
    """The days that a phrase refers to."""

    start: date
    end: date  # inclusive
    span: tuple[int, int]  # where the phrase is in the text, with its leading preposition
    relative: bool  # whether it depends on the day it was said


def find_periods(text: str, today: date, *, prefer_past: bool = False) -> list[Period]:
    """Return the periods named in `text`, said on `today`, in order of appearance.

    A date with no year is the latest that has begun, unless the sentence looks ahead; `prefer_past`
    ignores the tense. A phrase with two readings ("3/4/2023", "winter 2023") gives two periods with one span.
    """
    if not _has_cue(text):
        return []
    return list(_Scanner(text, date(today.year, today.month, today.day), prefer_past).periods())


def _has_cue(text: str) -> bool:
    shape = text.encode("ascii", "replace").translate(_SHAPES)
    return not _CUE_SHAPES.isdisjoint(shape.split()) or (b"0 0" in shape and ("/" in text or b"0000" in shape))


def _integer(word: str) -> int | None:
    return int(word) if len(word) <= 5 and word.isdecimal() else None


def _ordinal(word: str) -> int | None:
    return english.ORDINALS.get(word) or (_integer(word[:-2]) if word.endswith(english.ORDINAL_ENDINGS) else None)


def _months(year: int, month: int, count: int = 1) -> _Days:
    """`count` whole months; `month` may run past either end of the year."""
    first_year, first = divmod(year * 12 + month - 1, 12)
    last_year, last = divmod(year * 12 + month + count - 2, 12)
    end = date(last_year, 12, 31) if last == 11 else date(last_year, last + 2, 1) - _DAY
    return date(first_year, first + 1, 1), end


def _calendar_unit(unit: str, day: date, step: int) -> _Days:
    """The week, weekend, month, quarter or year that is `step` away from the one around `day`."""
    if size := english.UNIT_MONTHS.get(unit):
        return _months(day.year, day.month - (day.month - 1) % size + step * size, size)
    monday = day + timedelta(7 * step - day.weekday())
    return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6)


def _weekday_from(day: date, weekday: int, direction: int) -> date:
    """The first such weekday met going from `day`, itself included."""
    return day + timedelta(direction * (direction * (weekday - day.weekday()) % 7))


def _window(day: date, direction: int, least: float, most: float, unit: str) -> _Days:
    """The days some units from `day`, give or take half a unit, because people round."""
    size = english.UNIT_DAYS[unit]
    if unit.startswith("weekend"):
        near, far = (_calendar_unit("weekend", day, direction * round(count)) for count in (least, most))
        return min(near + far), max(near + far)
    slack = size // 2
    ends = [day + timedelta(direction * days) for days in (round(least * size) - slack, round(most * size) + slack)]
    return min(ends), max(ends)


def _slice(days: _Days, index: int, parts: int) -> _Days:
    start, end = days
    length = (end - start).days + 1
    months = (end.year - start.year) * 12 + end.month - start.month + 1
    if start.day == 1 and length > 31 and months % parts == 0:
        return _months(start.year, start.month + index * months // parts, months // parts)
    first = index * length // parts
    return start + timedelta(first), start + timedelta(max(first, (index + 1) * length // parts - 1))


def _nth(unit: str, number: int, days: _Days) -> _Days:
    """The first, second... (or, for -1, the last) half, quarter, month, week, weekend or weekday of `days`."""
    start, end = days
    if parts := {"half": 2, "quarter": 4, "month": max(1, round((end - start).days / 30.44))}.get(unit):
        first, last = _slice(days, parts - 1 if number < 0 else number - 1, parts)
    elif unit in ("day", "week"):
        size = timedelta(english.UNIT_DAYS[unit])
        first = end - (size - _DAY) if number < 0 else start + size * (number - 1)
        last = min(end, first + (size - _DAY))
    else:
        weekday = english.WEEKDAYS.get(unit, 5)
        first = _weekday_from(end, weekday, -1) if number < 0 else _weekday_from(start, weekday, 1)
        first += timedelta(7 * max(0, number - 1))
        last = first + _DAY if unit == "weekend" else first
    if first > end:
        raise ValueError(f"There is no {unit} number {number} between {start} and {end}.")
    return first, last


class _Match:
    """What a rule read. A floating match ("March", "Friday") takes its year or week from its surroundings."""

    __slots__ = ("days", "floating", "relative", "stop")

    def __init__(self, days: _Days, stop: int, *, relative: bool = True, floating: bool = False) -> None:
        self.days, self.stop, self.relative, self.floating = days, stop, relative, floating

    def moved(self, days: _Days) -> "_Match":
        return _Match(days, self.stop, relative=self.relative, floating=self.floating)


class _Scanner:
    """Reads a text word by word.

    Each rule takes the index of a word and returns None if its phrase does not start there. `sure` says
    that the context calls for a time. A date that cannot exist raises, and `_attempt` drops the phrase.
    """

    def __init__(self, text: str, today: date, prefer_past: bool) -> None:
        self.text = text.replace("’", "'")
        self.tokens = list(re.finditer(_TOKEN, self.text))
        self.words = [token[0].lower().removesuffix("'s") for token in self.tokens] + [""] * _PADDING
        self.today = today
        self.direction = -1 if prefer_past else 0  # where floating dates lie; 0 leaves it to the tense
        self.ambiguous = False
        self.second_reading = False
        self.impossible_until = 0  # the end of the latest date that cannot exist

    def periods(self) -> Iterator[Period]:
        at = 0
        for cue, word in enumerate(self.words):
            if word not in english.CUES and not (word[:1].isdecimal() and len(word) > 2):
                continue
            at = max(at, cue - _LONGEST_LEAD)
            while at <= cue:
                self.ambiguous = False
                match = self._attempt(at)
                other = self._attempt(at, second_reading=True) if self.ambiguous else None
                readings = {reading.days: reading for reading in (match, other) if reading}
                stop = max((reading.stop for reading in readings.values()), default=at + 1)
                for days, reading in readings.items():
                    if reading.stop == stop:
                        yield Period(*days, (self.tokens[at].start(), self.tokens[stop - 1].end()), reading.relative)
                at = max(stop, self.impossible_until)

    def _attempt(self, at: int, *, second_reading: bool = False) -> _Match | None:
        self.second_reading = second_reading
        try:
            return self._phrase(at)
        except (ValueError, OverflowError):
            return None

    # Phrases built from other phrases. None is recursive, which keeps the scan linear.

    def _phrase(self, at: int) -> _Match | None:
        words = self.words
        if words[at - 1] in english.HABIT_WORDS or (words[at - 1] == "other" and words[at - 2] == "every"):
            return None
        lead, body = "", at
        if words[at] == "as" and words[at + 1] == "of":
            lead, body = "during", at + 2
        elif words[at] in english.PREPOSITIONS:
            lead, body = words[at], at + 1
        elif words[at] in ("earlier", "later"):
            body = at + 1
        if words[body] not in _OPENERS and not words[body][:1].isdecimal():
            return None
        if lead == "in" and (match := self._from_now(body)):
            return match
        match = self._range(body, lead) or self._point(body, lead in english.TIME_PREPOSITIONS)
        if match and lead == "since" and match.floating:
            match = self._seen_from(self.today, -1, body)
        if match and lead == "since" and match.days[0] <= self.today:
            return _Match((match.days[0], self.today), match.stop)
        return match

    def _range(self, at: int, lead: str) -> _Match | None:
        """From March to May; between August 11 and 15; 11-15 August; 2019-2021."""
        words = self.words
        links = ("and",) if lead == "between" else english.RANGE_LINKS
        if (day := self._day(self._skip(at, "the"))) and words[day[1]] in links:
            last = self._written_date(self._skip(day[1] + 1, "the"), sure=False)
            if last and last.days[0] == last.days[1] and day[0] < last.days[0].day:
                return last.moved((last.days[0].replace(day=day[0]), last.days[1]))
        sure = lead in english.TIME_PREPOSITIONS or lead in ("from", "between")
        first = self._point(at, sure)
        if not first or words[first.stop] not in links:
            return None
        second = first.stop + 1
        last = self._point(second, sure=sure and lead != "on")
        if not last:
            return self._closing_day(first, second)
        return self._joined(at, first, second, last)

    def _joined(self, at: int, first: _Match, second: int, last: _Match) -> _Match | None:
        start: _Match | None = first
        end: _Match | None = last
        if last.floating:
            end = self._seen_from(first.days[0], 1, second)
        elif first.floating:
            start = self._seen_from(last.days[1], -1, at)
        if not start or not end or start.days[0] > end.days[1]:
            return None
        fixed = [not side.relative for side in (first, last) if not side.floating]
        return _Match((start.days[0], end.days[1]), last.stop, relative=not (fixed and all(fixed)))

    def _closing_day(self, first: _Match, at: int) -> _Match | None:
        """The end of "August 11-15, 2023", where only the day changes."""
        start, end = first.days
        day = self._day(self._skip(at, "the"))
        if not day or start != end or day[0] <= start.day or self._is_amount(day[1] - 1):
            return None
        if self.words[first.stop - 2] not in english.MONTHS:
            return None
        match = self._in_year(day[1], lambda year: (start.replace(year), date(year, start.month, day[0])))
        return match if not match.floating else _Match((start, start.replace(day=day[0])), day[1])

    def _seen_from(self, day: date, direction: int, at: int) -> _Match | None:
        saved = self.today, self.direction
        self.today, self.direction = day, direction
        try:
            return self._point(at, sure=True)
        finally:
            self.today, self.direction = saved

    def _point(self, at: int, sure: bool) -> _Match | None:
        return self._offset(at) or self._part(at) or self._simple(at, sure)

    def _offset(self, at: int) -> _Match | None:
        """The weekend before 4 October; two days after Christmas; a week from today."""
        words = self.words
        count = self._count(at)
        at = count[2] if count else self._skip(self._skip(at, "the"), "last")
        unit, direction = words[at], english.DIRECTIONS.get(words[at + 1])
        if not direction or not (unit in english.UNIT_DAYS or (unit in english.WEEKDAYS and not count)):
            return None
        target = self._skip(at + 2, "to")
        if words[at + 1] == "from" and not (count and words[target] in ("now", "today", "tomorrow")):
            return None
        today = _Match((self.today, self.today), target + 1) if words[target] == "now" else None
        anchor = today or self._part(target) or self._simple(target, sure=False)
        if not anchor:
            return None
        edge = anchor.days[direction > 0]
        if count:
            return anchor.moved(_window(edge, direction, count[0], count[1], unit))
        beside = edge + timedelta(direction)
        if unit in english.WEEKDAYS:
            near = far = _weekday_from(beside, english.WEEKDAYS[unit], direction)
        elif unit == "weekend":
            near = _weekday_from(beside, 5 if direction > 0 else 6, direction)
            far = near + timedelta(direction)
        else:
            length = round(english.UNIT_DAYS[unit] * (3 if unit.endswith("s") else 1))
            near, far = beside if length else edge, edge + timedelta(direction * length)
        return anchor.moved((min(near, far), max(near, far)))

    def _part(self, at: int) -> _Match | None:
        """Mid-March; the end of summer 2023; the first week of August; the evening of 7 July."""
        words = self.words
        at = self._skip(at, "the")
        word, unit = words[at], words[at + 1]
        if word in english.THIRDS:
            if word in ("start", "end", "beginning", "middle") and unit != "of":
                return None
            whole = self._whole(self._skip(at + 1, "of", "-", "in"))
            return whole and whole.moved(_slice(whole.days, english.THIRDS[word], 3))
        number = -1 if word in ("last", "final") else _ordinal(word)
        if number and words[at + 2] in ("of", "in") and unit in _COUNTABLE_PARTS:
            whole = self._whole(at + 3)
            return whole and whole.moved(_nth(unit, number, whole.days))
        if unit == "of" and word in _SURROUNDINGS and (whole := self._simple(at + 2, sure=True)):
            day, end = whole.days
            return whole.moved(_calendar_unit(word, day, 0)) if day == end and word.startswith("week") else whole
        return None

    def _whole(self, at: int) -> _Match | None:
        unit = self.words[at + 1]
        if self.words[at] == "the" and unit in _CALENDAR_UNITS:
            return _Match(_calendar_unit(unit, self.today, 0), at + 2)
        return self._simple(at, sure=True)

    # Simple phrases.

    def _simple(self, at: int, sure: bool) -> _Match | None:
        body = self._skip(at, "the")
        return (
            self._numeric_date(at)
            or self._written_date(body, sure)
            or self._ago(at)
            or self._near_day(at)
            or self._stepped(body)
            or self._weekday(at, sure)
            or self._yearly(body, sure)
            or self._bare_year(at, sure)
            or self._the_weekend(at)
            or self._day_of_month(at, sure)
        )

    def _numeric_date(self, at: int) -> _Match | None:
        """2023-05-08T13:56Z; 15.3.2023; 3/15/23; 3/15; 10/2023."""
        word = self.words[at]
        if not word[:1].isdecimal() or self._is_attached(at):
            return None
        mark = "/" if "/" in word else "-" if "-" in word else "."
        fields = (word.partition("t")[0] if ":" in word else word).split(mark)
        if not 2 <= len(fields) <= 3 or not all(field.isdecimal() and len(field) in (1, 2, 4) for field in fields):
            return None
        first, second, *rest = map(int, fields)
        if not rest:
            return self._slashed_pair(at, first, second) if mark == "/" else None
        if len(fields[0]) == 4 and 1000 <= first < 3000:
            day = date(first, second, rest[0])
        elif len(fields[2]) == 4 and 1000 <= rest[0] < 3000:
            day = date(rest[0], *self._month_and_day(first, second))
        elif len(fields[2]) == 2 and mark == "/":
            day = date(rest[0] + (2000 if rest[0] < 69 else 1900), *self._month_and_day(first, second))
        else:
            return None
        return _Match((day, day), at + 1, relative=False)

    def _slashed_pair(self, at: int, first: int, second: int) -> _Match | None:
        before, after = self.words[at - 1], self.words[at + 1]
        if self._is_amount(at) or after == "of" or before in english.SCORE_WORDS or (first, second) == (24, 7):
            return None
        if 1900 <= second < 2100 and 1 <= first <= 12:
            return _Match(_months(second, first), at + 1, relative=False)
        like_a_fraction = second in (2, 3, 4, 5, 8, 10, 16, 20) and first <= second and self.words[at][0] != "0"
        announced = before in english.TIME_PREPOSITIONS or before == "due"
        likely = second > 12 or before in english.PREPOSITIONS or before in english.RANGE_LINKS
        if not announced and (like_a_fraction or not likely):
            return None
        month, day = self._month_and_day(first, second)
        return self._in_year(at + 1, lambda year: (date(year, month, day),) * 2)

    def _month_and_day(self, first: int, second: int) -> tuple[int, int]:
        either = first <= 12 and second <= 12
        self.ambiguous |= either
        return (second, first) if first > 12 or (either and self.second_reading) else (first, second)

    def _written_date(self, at: int, sure: bool) -> _Match | None:
        """16 June, 2023; the 1st of May; Feb. 1st; 15-Mar-2023."""
        words = self.words
        if words[at] in english.MONTHS:
            name, day = at, self._day(self._skip(self._after_month(at), "the"))
            if not day or self._is_amount(day[1] - 1):
                return None
            stop = day[1]
            # "In May the first guests came" names no day.
            if words[stop - 1].isalpha() and self._is_content_word(stop):
                return None
        elif day := self._day(at):
            name = self._skip(day[1], "of", "-")
            stop = name + 1
            if words[name] not in english.MONTHS or (self._is_attached(at) and not self._day(at - 2)):
                return None
        else:
            return None
        if self._is_everyday_word(name) and not self._year(stop) and not (sure and name == at):
            return None
        month, number = english.MONTHS[words[name]], day[0]
        try:
            return self._in_year(stop, lambda year: (date(year, month, number),) * 2)
        except ValueError:
            # Or "31 February 2023" would be read again as "February 2023".
            self.impossible_until = year[1] if (year := self._year(stop)) else stop
            raise

    def _ago(self, at: int) -> _Match | None:
        """Two weeks ago; a few days back; a year and a half ago; months ago."""
        words = self.words
        count = self._count(at)
        if not count and words[at].endswith("s") and not self._may_be_count(at - 1):
            count = (2, 10, at)
        if not count or (unit := words[count[2]]) not in english.UNIT_DAYS:
            return None
        least, most, stop = count[0], count[1], count[2] + 1
        if words[stop : stop + 3] == ["and", "a", "half"]:
            least, most, stop = least + 0.5, most + 0.5, stop + 3
        if words[stop] != "ago" and not (words[stop] == "back" and words[stop + 1] not in ("to", "at", "-")):
            return None
        return _Match(_window(self.today, -1, least, most, unit), stop + 1)

    def _from_now(self, at: int) -> _Match | None:
        """In two weeks, unless that is how long something took."""
        count = self._count(at)
        if not count or english.UNIT_DAYS.get(unit := self.words[count[2]], 0) < 1 or self.words[count[2] + 1] == "-":
            return None
        if unit.startswith("night") or self._point(at, sure=False):  # "checked in two days ago"
            return None
        tense = self._tense(at)
        if tense < 0 or (not tense and not english.DURATION_CUES.isdisjoint(self._sentence(at, -1))):
            return None
        return _Match(_window(self.today, 1, count[0], count[1], unit), count[2] + 1)

    def _near_day(self, at: int) -> _Match | None:
        """Yesterday evening; this morning; last night; the other day."""
        word, after = self.words[at : at + 2]
        if word == "the" and after == "other" and self.words[at + 2] in ("day", "night"):
            return _Match(_window(self.today, -1, 1, 7, "day"), at + 3)
        if word in english.NEAR_DAYS:
            shift = english.NEAR_DAYS[word]
        elif word == "this" and after in english.TIMES_OF_DAY:
            shift = 0
        elif word == "last" and after == "night" and self.words[at - 1] not in english.DETERMINERS:
            shift = -1
        else:
            return None
        day = self.today + timedelta(shift)
        return _Match((day, day), self._skip(at + 1, *english.TIMES_OF_DAY))

    def _stepped(self, at: int) -> _Match | None:
        """Last, this or next, then a unit, a weekday, a month, a season or a holiday."""
        words, today = self.words, self.today
        if words[at] not in english.STEPS:
            return None
        before = words[at - 1]
        at += words[at] == "this" and words[at + 1] in english.STEPS  # "this past Friday"
        step, word = english.STEPS[words[at]], words[at + 1]
        count = self._count(at + 1)
        if step and count and words[count[2]] in english.UNIT_DAYS:
            return self._rolling(step, count[1], count[2])
        # "My last year" and "the last week of school" are counted within something else.
        if before in english.DETERMINERS and (before != "the" or words[at + 2] == "of"):
            return None
        rolling = step and (before == "the" or words[at] == "past") and word != "weekend"
        if rolling and english.UNIT_DAYS.get(word, 0) > 1:
            return self._rolling(step, 3 if word.endswith("s") else 1, at + 1)
        if word in _CALENDAR_UNITS:
            looks_back = word == "weekend" and not step and today.weekday() < 5 and self._tense(at, _CLOSE_REACH) < 0
            return _Match(_calendar_unit(word, today, -1 if looks_back else step), at + 2)
        if self._is_everyday_word(at + 1) and not step:
            return None
        if word in english.WEEKDAYS:
            weekday = english.WEEKDAYS[word]
            direction = (
                step or self._tense(at, _CLOSE_REACH) or self.direction or (1 if weekday >= today.weekday() else -1)
            )
            day = _weekday_from(today + timedelta(step), weekday, direction)
            return _Match((day, day), self._skip(at + 2, *english.TIMES_OF_DAY))
        if not (named := self._named_time(at + 1)):
            return None
        days_in, stop = named
        if self._year(stop):
            return self._in_year(stop, days_in)
        if step:
            return _Match(self._occurrence(days_in, step, may_be_now=False), stop)
        latest = self._occurrence(days_in, -1)
        current = latest[1] >= today or self._tense(at) < 0 or (latest[0].year == today.year and self._tense(at) <= 0)
        return _Match(latest if current else self._occurrence(days_in, 1), stop)

    def _rolling(self, step: int, count: float, unit: int) -> _Match | None:
        if self.words[unit + 1] == "of":
            return None
        far = self.today + timedelta(step * round(count * english.UNIT_DAYS[self.words[unit]]))
        return _Match((min(far, self.today), max(far, self.today)), unit + 1)

    def _weekday(self, at: int, sure: bool) -> _Match | None:
        """On Fri; Friday night; Friday next week; Friday, 23 June."""
        words = self.words
        weekday = english.WEEKDAYS.get(words[at])
        if weekday is None:
            return None
        after = self._skip(self._skip(at + 1, *english.TIMES_OF_DAY), ",")
        if dated := self._numeric_date(after) or self._written_date(self._skip(after, "the"), sure=True):
            return dated
        if not words[at].endswith("day") and (not sure or self._is_everyday_word(at)):
            return None
        habitual = words[at + 1].endswith("s") and words[at + 1][:-1] in english.TIMES_OF_DAY
        if habitual or words[at - 1] in english.DETERMINERS:
            return None
        stop = self._skip(at + 1, *english.TIMES_OF_DAY)
        week = self._skip(stop, "of")
        if words[week] in english.STEPS and words[week + 1] == "week":
            day = _calendar_unit("week", self.today, english.STEPS[words[week]])[0] + timedelta(weekday)
            return _Match((day, day), week + 2)
        day = _weekday_from(self.today, weekday, self._direction(at))
        return _Match((day, day), stop, floating=True)

    def _yearly(self, at: int, sure: bool) -> _Match | None:
        """A month, season, quarter or holiday, with or without its year."""
        if not (named := self._named_time(at)):
            return None
        days_in, stop = named
        word, before = self.words[at], self.words[at - 1]
        if self._year(stop):
            if word == "winter":  # it may begin in that year or end in it
                self.ambiguous = True
                return self._in_year(stop, lambda year: days_in(year if self.second_reading else year - 1))
            return self._in_year(stop, days_in)
        if word in english.SEASONS:
            sure = sure or (before == "the" and self.words[at - 2] in ("over", "for", "by", "before", "after"))
            sure = sure and before != "on" and self.words[stop] != "of" and not self._begins_name(at)
        elif word in english.MONTHS:
            sure = (sure or before in ("by", "before", "after")) and before not in ("on", "the")
            sure = sure and not self._is_everyday_word(at) and not self._begins_name(at)
            sure = sure or word in english.PLAIN_MONTHS
        elif word not in english.QUARTERS:
            sure = sure or before in english.PREPOSITIONS or self.words[stop - 1] in ("day", "eve")
        return self._in_year(stop, days_in) if sure else None

    def _bare_year(self, at: int, sure: bool) -> _Match | None:
        """In 2019; the year 2019; 2019-2021; in 2023-05."""
        words = self.words
        if words[at] == "the" and words[at + 1] == "year":
            at, sure = at + 2, True
        year = _integer(words[at])
        if not year or not 1900 <= year < 2100 or self._is_amount(at):
            return None
        before = words[at - 1]
        if before not in ("in", "since", "during", "year", "of"):
            # "From 1920 to 2048" and "around 2000" are more likely amounts.
            spans_years = words[at + 1] in english.DASHES and 0 < (_integer(words[at + 2]) or 0) - year < 50
            closes_years = before in english.DASHES and 0 < year - (_integer(words[at - 2]) or 0) < 50
            sure = sure or before in ("by", "before", "after", "around") or spans_years or closes_years
            sure = sure and before != "on" and year not in (1900, 1920, 2000, 2048)
            sure = sure and (closes_years or not self._is_attached(at))
        if not sure:
            return None
        month = _integer(words[at + 2]) if words[at + 1] == "-" and len(words[at + 2]) == 2 else None
        if month and month <= 12:
            return _Match(_months(year, month), at + 3, relative=False)
        return _Match(_months(year, 1, 12), at + 1, relative=False)

    def _the_weekend(self, at: int) -> _Match | None:
        if self.words[at - 1] not in ("over", "during", "for") or self.words[at : at + 2] != ["the", "weekend"]:
            return None
        step = -1 if self.today.weekday() < 5 and self._direction(at) < 0 else 0
        return _Match(_calendar_unit("weekend", self.today, step), at + 2)

    def _day_of_month(self, at: int, sure: bool) -> _Match | None:
        """On the 15th, but not on the 15th floor."""
        article, word, after = self.words[at : at + 3]
        number = _ordinal(word) if sure and article == "the" and word[:1].isdecimal() else None
        if not number or self.words[at - 1] == "in":
            return None
        if after == "of":
            month = self._stepped(at + 3) if self.words[at + 4] == "month" else None
            return month and month.moved((month.days[0].replace(day=number),) * 2)
        if after == "-" or self._is_content_word(at + 2):
            return None
        direction = self._direction(at)
        for step in range(3):
            first, last = _calendar_unit("month", self.today, direction * step)
            if number <= last.day and direction * ((day := first.replace(day=number)) - self.today).days >= 0:
                return _Match((day, day), at + 2, floating=True)
        return None

    # Pieces of phrases. Most return a value and the index of the word after it.

    def _named_time(self, at: int) -> tuple[Callable[[int], _Days], int] | None:
        """A time that comes round every year, as a function of the year."""
        word = self.words[at]
        if word in english.MONTHS:
            dotted = self._after_month(at)
            return lambda year: _months(year, english.MONTHS[word]), dotted if self._year(dotted) else at + 1
        if first := english.SEASONS.get(word) or english.QUARTERS.get(word):
            return lambda year: _months(year, first, 3), at + 1
        if word in english.HOLIDAY_OPENERS:
            for stop in (at + 3, at + 2, at + 1):
                if holiday := english.HOLIDAYS.get(" ".join(self.words[at:stop])):
                    break
            if holiday and self.words[at - 1] not in ("chinese", "lunar"):
                month, day = holiday
                return lambda year: (date(year, month, day),) * 2, stop
        return None

    def _year(self, at: int) -> tuple[int, int, bool] | None:
        """The year after a date (", 2023", "'23", "of last year"), and whether it is relative."""
        words = self.words
        at = self._skip(at, ",", "of", "in") if words[at] != "-" or not self._is_attached(at + 1) else at + 1
        if words[at] in english.STEPS and words[at + 1] == "year":
            return self.today.year + english.STEPS[words[at]], at + 2, True
        if words[at] == "'" and len(words[at + 1]) == 2 and words[at + 1].isdecimal():
            short = int(words[at + 1])
            return short + (2000 if short < 69 else 1900), at + 2, False
        year = _integer(words[at])
        return (year, at + 1, False) if year and 1600 <= year < 2200 and words[at + 1] not in english.MEASURES else None

    def _day(self, at: int) -> tuple[int, int] | None:
        word = self.words[at]
        if tens := english.TENS.get(word):
            at = self._skip(at + 1, "-")
            ones = english.ORDINALS.get(self.words[at])
            number = ones and tens + ones
        else:
            number = _integer(word) or _ordinal(word)
        return (number, at + 1) if number and number <= 31 else None

    def _count(self, at: int) -> tuple[float, float, int] | None:
        """The least and the most that "3", "about twenty-one", "two or three" or "a couple of" may mean."""
        words = self.words
        at += words[at] in english.HEDGES
        if words[at] == "half" and words[at + 1] in ("a", "an"):
            return 0.5, 0.5, at + 2
        vague = self._skip(at, "a")
        if words[vague] in english.VAGUE_COUNTS:
            return *english.VAGUE_COUNTS[words[vague]], self._skip(vague + 1, "of")
        if not (least := self._number(at)):
            return None
        number, at = least
        if words[at : at + 3] == ["and", "a", "half"]:
            return number + 0.5, number + 0.5, at + 3
        most = self._number(at + 1) if words[at] in ("or", "to", "-") else None
        return (number, *most) if most and most[0] > number else (number, number, at)

    def _number(self, at: int) -> tuple[float, int] | None:
        word = self.words[at]
        if tens := english.TENS.get(word):
            ones = self._skip(at + 1, "-")
            return (tens + n, ones + 1) if (n := english.NUMBERS.get(self.words[ones])) else (tens, at + 1)
        if word in english.NUMBERS:
            return english.NUMBERS[word], at + 1
        digits = word.replace(",", "")
        return (float(digits), at + 1) if len(digits) < 8 and digits.replace(".", "", 1).isdecimal() else None

    def _after_month(self, at: int) -> int:
        shortened = len(self.words[at]) <= 4 and self.words[at] not in ("may", "june", "july")
        return self._skip(at + 1, ".") if shortened else at + 1

    def _skip(self, at: int, *optional: str) -> int:
        return at + (self.words[at] in optional)

    # Choosing the year.

    def _in_year(self, at: int, days_in: Callable[[int], _Days]) -> _Match:
        """Place a yearly time in the year written at `at`, or else in the nearest that fits the tense."""
        if year := self._year(at):
            return _Match(days_in(year[0]), year[1], relative=year[2])
        return _Match(self._occurrence(days_in, self._direction(at - 1)), at, floating=True)

    def _occurrence(self, days_in: Callable[[int], _Days], direction: int, *, may_be_now: bool = True) -> _Days:
        # Winter may have begun last year, and 29 February may be eight years off.
        for step in range(-1, 9):
            try:
                start, end = days_in(self.today.year + direction * step)
            except ValueError:
                continue
            beyond = start > self.today if direction > 0 else end < self.today
            if beyond or (may_be_now and start <= self.today <= end):
                return start, end
        raise ValueError("No year has this date.")

    def _direction(self, at: int) -> int:
        return self.direction or self._tense(at) or -1

    def _tense(self, at: int, reach: int = _TENSE_REACH) -> int:
        """-1 for the past, 1 for the future or 0, by the nearest cue before `at` or else after it."""
        for side in (-1, 1):
            for word in self._sentence(at, side, reach):
                if word in english.FUTURE_CUES:
                    return 1
                if word in english.PAST_CUES or (side < 0 and word.endswith("ed") and word not in english.NOT_PAST):
                    return -1
        return 0

    # Context.

    def _sentence(self, at: int, side: int, reach: int = _TENSE_REACH) -> Iterator[str]:
        """The nearby words of the same sentence on one side, nearest first."""
        for index in range(at + side, at + side * reach, side):
            word = self.words[index]
            if not word or word in english.SENTENCE_ENDS:
                return
            yield word

    def _is_amount(self, at: int) -> bool:
        """Whether the number counts what follows it, as in "2048 tokens"."""
        after = self.words[at + 1]
        if after == "-" and self.words[at + 2] in english.MEASURES:
            return True
        plural = after.endswith("s") and after not in english.FUNCTION_WORDS and self.tokens[at + 1][0].islower()
        return plural or after in english.MEASURES

    def _is_attached(self, at: int) -> bool:
        """Whether the number is the tail of a price or a code, as in "$2000" or "QX-2024"."""
        before = self.words[at - 1]
        return self._touches(at) and (before in "$€£#." or (before == "-" and self._touches(at - 1)))

    def _touches(self, at: int) -> bool:
        return 0 < at < len(self.tokens) and self.tokens[at - 1].end() == self.tokens[at].start()

    def _is_everyday_word(self, at: int) -> bool:
        """Whether this is the "may" of "logging in may fail"."""
        doubtful = self.words[at] in english.EVERYDAY_WORDS and not self.tokens[at][0].istitle()
        return doubtful and self._is_content_word(at + 1)

    def _begins_name(self, at: int) -> bool:
        """Whether this is the start of "Spring Boot" or "April's car"."""
        if self.tokens[at][0].endswith("'s"):
            return True
        return self.words[at] in english.SEASONS and self._is_content_word(at + 1) and self.tokens[at + 1][0].istitle()

    def _is_content_word(self, at: int) -> bool:
        return self.words[at].isalpha() and self.words[at] not in english.FUNCTION_WORDS

    def _may_be_count(self, at: int) -> bool:
        """Whether the word is a number too large to read, or the question in "how many days ago"."""
        return self.words[at][:1].isdecimal() or self.words[at] in english.UNREAD_COUNTS
