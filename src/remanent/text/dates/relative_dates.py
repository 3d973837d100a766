"""Phrases that count from the day on which they are said: "yesterday", "last week", "on Friday"."""

from datetime import timedelta

from remanent.text.dates import english
from remanent.text.dates.arithmetic import calendar_unit, weekday_from, window
from remanent.text.dates.calendar_dates import CalendarDates
from remanent.text.dates.pieces import Match, ordinal

_CLOSE_REACH = 7  # it takes a closer cue to move "this Friday" out of this week


class RelativeDates(CalendarDates):
    """Rules, as `Scanner` describes them."""

    def _ago(self, at: int) -> Match | None:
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
        return Match(window(self.today, -1, least, most, unit), stop + 1)

    def _near_day(self, at: int) -> Match | None:
        """Yesterday evening; this morning; last night; the other day."""
        word, after = self.words[at : at + 2]
        if word == "the" and after == "other" and self.words[at + 2] in ("day", "night"):
            return Match(window(self.today, -1, 1, 7, "day"), at + 3)
        if word in english.NEAR_DAYS:
            shift = english.NEAR_DAYS[word]
        elif word == "this" and after in english.TIMES_OF_DAY:
            shift = 0
        elif word == "last" and after == "night" and self.words[at - 1] not in english.DETERMINERS:
            shift = -1
        else:
            return None
        day = self.today + timedelta(shift)
        return Match((day, day), self._skip(at + 1, *english.TIMES_OF_DAY))

    def _stepped(self, at: int) -> Match | None:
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
        if word in english.CALENDAR_UNITS:
            looks_back = word == "weekend" and not step and today.weekday() < 5 and self._tense(at, _CLOSE_REACH) < 0
            return Match(calendar_unit(word, today, -1 if looks_back else step), at + 2)
        if self._is_everyday_word(at + 1) and not step:
            return None
        if word in english.WEEKDAYS:
            weekday = english.WEEKDAYS[word]
            direction = (
                step or self._tense(at, _CLOSE_REACH) or self.direction or (1 if weekday >= today.weekday() else -1)
            )
            day = weekday_from(today + timedelta(step), weekday, direction)
            return Match((day, day), self._skip(at + 2, *english.TIMES_OF_DAY))
        if not (named := self._named_time(at + 1)):
            return None
        days_in, stop = named
        if self._year(stop):
            return self._in_year(stop, days_in)
        if step:
            return Match(self._occurrence(days_in, step, may_be_now=False), stop)
        latest = self._occurrence(days_in, -1)
        current = latest[1] >= today or self._tense(at) < 0 or (latest[0].year == today.year and self._tense(at) <= 0)
        return Match(latest if current else self._occurrence(days_in, 1), stop)

    def _rolling(self, step: int, count: float, unit: int) -> Match | None:
        if self.words[unit + 1] == "of":
            return None
        far = self.today + timedelta(step * round(count * english.UNIT_DAYS[self.words[unit]]))
        return Match((min(far, self.today), max(far, self.today)), unit + 1)

    def _weekday(self, at: int, sure: bool) -> Match | None:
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
            day = calendar_unit("week", self.today, english.STEPS[words[week]])[0] + timedelta(weekday)
            return Match((day, day), week + 2)
        day = weekday_from(self.today, weekday, self._direction(at))
        return Match((day, day), stop, floating=True)

    def _the_weekend(self, at: int) -> Match | None:
        if self.words[at - 1] not in ("over", "during", "for") or self.words[at : at + 2] != ["the", "weekend"]:
            return None
        step = -1 if self.today.weekday() < 5 and self._direction(at) < 0 else 0
        return Match(calendar_unit("weekend", self.today, step), at + 2)

    def _day_of_month(self, at: int, sure: bool) -> Match | None:
        """On the 15th, but not on the 15th floor."""
        article, word, after = self.words[at : at + 3]
        number = ordinal(word) if sure and article == "the" and word[:1].isdecimal() else None
        if not number or self.words[at - 1] == "in":
            return None
        if after == "of":
            month = self._stepped(at + 3) if self.words[at + 4] == "month" else None
            return month and month.moved((month.days[0].replace(day=number),) * 2)
        if after == "-" or self._is_content_word(at + 2):
            return None
        direction = self._direction(at)
        for step in range(3):
            first, last = calendar_unit("month", self.today, direction * step)
            if number <= last.day and direction * ((day := first.replace(day=number)) - self.today).days >= 0:
                return Match((day, day), at + 2, floating=True)
        return None
