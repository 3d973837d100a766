"""Phrases that name a place in the calendar: a date, a month, a season, a holiday or a year."""

from datetime import date

from remanent.text.dates import english
from remanent.text.dates.arithmetic import whole_months
from remanent.text.dates.pieces import Match, Pieces, integer


class CalendarDates(Pieces):
    """Rules, as `Scanner` describes them."""

    def _numeric_date(self, at: int) -> Match | None:
        """2023-05-08T13:56Z; 15.3.2023; 3/15/23; 3/15; 10/2023."""
        word = self.words[at]
        if not word[:1].isdecimal() or self._is_attached(at):
            return None
        if len(word) == 13 and word[4] == word[7] == "-" and word[10] == "/":  # ISO's short interval: 2026-07-25/26
            start = date.fromisoformat(word[:10])
            return Match((start, max(start, start.replace(day=int(word[11:])))), at + 1, relative=False)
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
        return Match((day, day), at + 1, relative=False)

    def _slashed_pair(self, at: int, first: int, second: int) -> Match | None:
        before, after = self.words[at - 1], self.words[at + 1]
        if self._is_amount(at) or after == "of" or before in english.SCORE_WORDS or (first, second) == (24, 7):
            return None
        if 1900 <= second < 2100 and 1 <= first <= 12:
            return Match(whole_months(second, first), at + 1, relative=False)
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

    def _written_date(self, at: int, sure: bool) -> Match | None:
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

    def _yearly(self, at: int, sure: bool) -> Match | None:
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

    def _bare_year(self, at: int, sure: bool) -> Match | None:
        """In 2019; the year 2019; 2019-2021; in 2023-05."""
        words = self.words
        if words[at] == "the" and words[at + 1] == "year":
            at, sure = at + 2, True
        year = integer(words[at])
        if not year or not 1900 <= year < 2100 or self._is_amount(at):
            return None
        before = words[at - 1]
        if before not in ("in", "since", "during", "year", "of"):
            # "From 1920 to 2048" and "around 2000" are more likely amounts.
            spans_years = words[at + 1] in english.DASHES and 0 < (integer(words[at + 2]) or 0) - year < 50
            closes_years = before in english.DASHES and 0 < year - (integer(words[at - 2]) or 0) < 50
            sure = sure or before in ("by", "before", "after", "around") or spans_years or closes_years
            sure = sure and before != "on" and year not in (1900, 1920, 2000, 2048)
            sure = sure and (closes_years or not self._is_attached(at))
        if not sure:
            return None
        month = integer(words[at + 2]) if words[at + 1] == "-" and len(words[at + 2]) == 2 else None
        if month and month <= 12:
            return Match(whole_months(year, month), at + 3, relative=False)
        return Match(whole_months(year, 1, 12), at + 1, relative=False)
