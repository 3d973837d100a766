"""The numbers, days, years and names that time phrases are made of."""

from collections.abc import Callable
from datetime import date

from remanent.text.dates import english
from remanent.text.dates.arithmetic import Days, whole_months
from remanent.text.dates.context import Context


def integer(word: str) -> int | None:
    return int(word) if len(word) <= 5 and word.isdecimal() else None


def ordinal(word: str) -> int | None:
    return english.ORDINALS.get(word) or (integer(word[:-2]) if word.endswith(english.ORDINAL_ENDINGS) else None)


class Match:
    """What a rule read. A floating match ("March", "Friday") takes its year or week from its surroundings."""

    __slots__ = ("days", "floating", "relative", "stop")

    def __init__(self, days: Days, stop: int, *, relative: bool = True, floating: bool = False) -> None:
        self.days, self.stop, self.relative, self.floating = days, stop, relative, floating

    def moved(self, days: Days) -> "Match":
        return Match(days, self.stop, relative=self.relative, floating=self.floating)


class Pieces(Context):
    """Most of these return a value, and the index of the word after it."""

    def _named_time(self, at: int) -> tuple[Callable[[int], Days], int] | None:
        """A time that comes round every year, as a function of the year."""
        word = self.words[at]
        if word in english.MONTHS:
            dotted = self._after_month(at)
            return lambda year: whole_months(year, english.MONTHS[word]), dotted if self._year(dotted) else at + 1
        if first := english.SEASONS.get(word) or english.QUARTERS.get(word):
            return lambda year: whole_months(year, first, 3), at + 1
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
        year = integer(words[at])
        return (year, at + 1, False) if year and 1600 <= year < 2200 and words[at + 1] not in english.MEASURES else None

    def _day(self, at: int) -> tuple[int, int] | None:
        word = self.words[at]
        if tens := english.TENS.get(word):
            at = self._skip(at + 1, "-")
            ones = english.ORDINALS.get(self.words[at])
            number = ones and tens + ones
        else:
            number = integer(word) or ordinal(word)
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

    def _in_year(self, at: int, days_in: Callable[[int], Days]) -> Match:
        """Place a yearly time in the year written at `at`, or else in the nearest that fits the tense."""
        if year := self._year(at):
            return Match(days_in(year[0]), year[1], relative=year[2])
        return Match(self._occurrence(days_in, self._direction(at - 1)), at, floating=True)

    def _occurrence(self, days_in: Callable[[int], Days], direction: int, *, may_be_now: bool = True) -> Days:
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
