"""Walk a text, and read phrases that are built from other phrases. No rule recurses, which keeps the scan linear."""

from collections.abc import Iterator
from datetime import date, timedelta

from remanent.text.dates import english
from remanent.text.dates.arithmetic import calendar_unit, nth, portion, weekday_from, window
from remanent.text.dates.pieces import Match, ordinal
from remanent.text.dates.relative_dates import RelativeDates

_LONGEST_LEAD = 7  # words from the start of a phrase to its first cue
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


class Scanner(RelativeDates):
    """Reads a text word by word.

    Each rule takes the index of a word and returns None if its phrase does not start there. `sure` says
    that the context calls for a time. A date that cannot exist raises, and `_attempt` drops the phrase.
    """

    def phrases(self) -> Iterator[tuple[Match, tuple[int, int]]]:
        """Each reading, and where it is in the text."""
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
                for reading in readings.values():
                    if reading.stop == stop:
                        yield reading, (self.tokens[at].start(), self.tokens[stop - 1].end())
                at = max(stop, self.impossible_until)

    def _attempt(self, at: int, *, second_reading: bool = False) -> Match | None:
        self.second_reading = second_reading
        try:
            return self._phrase(at)
        except (ValueError, OverflowError):
            return None

    def _phrase(self, at: int) -> Match | None:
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
            return Match((match.days[0], self.today), match.stop)
        return match

    def _from_now(self, at: int) -> Match | None:
        """In two weeks, unless that is how long something took."""
        count = self._count(at)
        if not count or english.UNIT_DAYS.get(unit := self.words[count[2]], 0) < 1 or self.words[count[2] + 1] == "-":
            return None
        if unit.startswith("night") or self._point(at, sure=False):  # "checked in two days ago"
            return None
        tense = self._tense(at)
        if tense < 0 or (not tense and not english.DURATION_CUES.isdisjoint(self._sentence(at, -1))):
            return None
        return Match(window(self.today, 1, count[0], count[1], unit), count[2] + 1)

    def _range(self, at: int, lead: str) -> Match | None:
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

    def _joined(self, at: int, first: Match, second: int, last: Match) -> Match | None:
        start: Match | None = first
        end: Match | None = last
        if last.floating:
            end = self._seen_from(first.days[0], 1, second)
        elif first.floating:
            start = self._seen_from(last.days[1], -1, at)
        if not start or not end or start.days[0] > end.days[1]:
            return None
        fixed = [not side.relative for side in (first, last) if not side.floating]
        return Match((start.days[0], end.days[1]), last.stop, relative=not (fixed and all(fixed)))

    def _closing_day(self, first: Match, at: int) -> Match | None:
        """The end of "August 11-15, 2023", where only the day changes."""
        start, end = first.days
        day = self._day(self._skip(at, "the"))
        if not day or start != end or day[0] <= start.day or self._is_amount(day[1] - 1):
            return None
        if self.words[first.stop - 2] not in english.MONTHS:
            return None
        match = self._in_year(day[1], lambda year: (start.replace(year), date(year, start.month, day[0])))
        return match if not match.floating else Match((start, start.replace(day=day[0])), day[1])

    def _seen_from(self, day: date, direction: int, at: int) -> Match | None:
        saved = self.today, self.direction
        self.today, self.direction = day, direction
        try:
            return self._point(at, sure=True)
        finally:
            self.today, self.direction = saved

    def _point(self, at: int, sure: bool) -> Match | None:
        return self._offset(at) or self._part(at) or self._simple(at, sure)

    def _offset(self, at: int) -> Match | None:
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
        today = Match((self.today, self.today), target + 1) if words[target] == "now" else None
        anchor = today or self._part(target) or self._simple(target, sure=False)
        if not anchor:
            return None
        edge = anchor.days[direction > 0]
        if count:
            return anchor.moved(window(edge, direction, count[0], count[1], unit))
        beside = edge + timedelta(direction)
        if unit in english.WEEKDAYS:
            near = far = weekday_from(beside, english.WEEKDAYS[unit], direction)
        elif unit == "weekend":
            near = weekday_from(beside, 5 if direction > 0 else 6, direction)
            far = near + timedelta(direction)
        else:
            length = round(english.UNIT_DAYS[unit] * (3 if unit.endswith("s") else 1))
            near, far = beside if length else edge, edge + timedelta(direction * length)
        return anchor.moved((min(near, far), max(near, far)))

    def _part(self, at: int) -> Match | None:
        """Mid-March; the end of summer 2023; the first week of August; the evening of 7 July."""
        words = self.words
        at = self._skip(at, "the")
        word, unit = words[at], words[at + 1]
        if word in english.THIRDS:
            if word in ("start", "end", "beginning", "middle") and unit != "of":
                return None
            whole = self._whole(self._skip(at + 1, "of", "-", "in"))
            return whole and whole.moved(portion(whole.days, english.THIRDS[word], 3))
        number = -1 if word in ("last", "final") else ordinal(word)
        if number and words[at + 2] in ("of", "in") and unit in _COUNTABLE_PARTS:
            whole = self._whole(at + 3)
            return whole and whole.moved(nth(unit, number, whole.days))
        if unit == "of" and word in _SURROUNDINGS and (whole := self._simple(at + 2, sure=True)):
            day, end = whole.days
            return whole.moved(calendar_unit(word, day, 0)) if day == end and word.startswith("week") else whole
        return None

    def _whole(self, at: int) -> Match | None:
        unit = self.words[at + 1]
        if self.words[at] == "the" and unit in english.CALENDAR_UNITS:
            return Match(calendar_unit(unit, self.today, 0), at + 2)
        return self._simple(at, sure=True)

    def _simple(self, at: int, sure: bool) -> Match | None:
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
