"""Times as programs, spreadsheets and people write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any, get_args

from dateutil import parser

from remanent.errors import InvalidInput
from remanent.transfer.importers.report import DateOrder

_BLANK = ("", "-", "?", "n/a", "na", "#n/a", "nan", "nat", "null", "none", "unknown")
_NUMBER = re.compile(r"\d{1,19}(?:[.,]\d+)?")
_IN_DIGITS = re.compile(r"(?<![\d:.])(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])\.?")
_BRACKETED_ZONE = re.compile(r"(?<![-+]\d{4})(?<![-+]\d\d:\d\d) \(([A-Z]{3,4}(?: ?[-+][\d:]+)?)\)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
# CST, IST and BST each name several zones, and are left unread.
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "UTC": 0, "GMT": 0, "Z": 0}
_ZONES |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DATE = re.compile(
    r"(?<![\w.])(?:\d{4}([-/.])\d\d?\1\d\d?(?:[ T]\d\d:\d\d(?::\d\d)?)?|\d\d?([-/.])\d\d?\2\d{4}|20\d\d[01]\d[0-3]\d"
    rf"|\d\d?(?:st|nd|rd|th)? {_MONTH},? \d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})(?!\d)",
    re.IGNORECASE,
)
"""Finds a date within a name or a heading."""
# Each word for a part of the day, without dots or spaces, and the first of the twelve hours that it can stand beside.
_PERIODS = {
    word: first
    for first, names in {
        0: "am vorm morgens vormittags inthemorning damanhã damadrugada delamañana delamadrugada öö πμ sa fm ص "
        "上午 凌晨 清晨 早上 午前 오전 새벽",
        11: "mittags noon 中午",
        12: "pm nachm nachmittags abends intheafternoon intheevening datarde delatarde ös μμ ch em م "
        "下午 傍晚 午後 오후",
        18: "nachts night danoite delanoche 晚上 밤",
    }.items()
    for word in names.split()
}
_NO_PERIOD = ("", "t", "kl", "klo", "um", "uhr", "u", "h", "à", "às", "alas", "г", "ч", "гч", "น")
_MAX_DAYS = 50_000


class Times:
    """Reads one file's times. A first pass gathers what they show of their order, and `settle` then fixes it."""

    def __init__(self, order: DateOrder | None = None) -> None:
        self._order = order
        self._shown: dict[DateOrder, str] = {}
        self._doubtful = ""
        self._days: dict[str, str] = {}

    def settle(self, name: str) -> None:
        days, self._days = list(self._days), {}
        if self._order:
            return
        possible = _chronological_orders(days)
        if len(possible) == 1 and (possible == ["ymd"] or len(self._shown) < 2):
            (self._order,) = possible
        elif "ymd" in possible:
            raise InvalidInput(
                f"In {name}, the date {days[0]!r} could have the year first or last. "
                'Give --date-order ymd, dmy or mdy (in Python, date_order="ymd" and so on).'
            )
        if self._order or not self._doubtful:
            return
        if len(self._shown) != 1:
            why = f"it has both {' and '.join(self._shown.values())}" if self._shown else "no other date settles it"
            raise InvalidInput(
                f"In {name}, the date {self._doubtful} could have the day or the month first, and {why}. "
                'Give --date-order dmy or --date-order mdy (in Python, date_order="dmy" or "mdy").'
            )
        (self._order,) = self._shown

    def read(self, value: object, where: str = "") -> str | None:
        """As an ISO string, with a zone only if it had one. None for a blank; ValueError if it is no time."""
        if isinstance(value, int | float) and 1e8 <= value < 1e10:  # most exports, so spare it the rest
            return datetime.fromtimestamp(value, UTC).isoformat()
        text = "" if value is None else unicodedata.normalize("NFKC", str(value)[:100]).strip().removeprefix("'")
        if text.lower() in _BLANK or value == 0:
            return None
        try:
            at = _counted(text) if _NUMBER.fullmatch(text) else self._written(text, where)
        except (OverflowError, OSError) as error:
            raise ValueError(text) from error
        if not 1000 <= at.year < 9000:
            raise ValueError(text)
        return at.isoformat()

    def read_or_none(self, value: object, where: str = "in a header") -> str | None:
        try:
            return self.read(value, where)
        except ValueError:
            return None

    def read_next_day(self, written: str, where: str) -> str:
        """A date in digits from a log. Its days come in order, which may settle how they are written."""
        if written not in self._days:
            day = (self.read("/".join(re.findall(r"\d+", written)), where) or "")[:10]
            if len(self._days) == _MAX_DAYS:
                return day
            self._days[written] = day
        return self._days[written]

    def _written(self, text: str, where: str) -> datetime:
        text = re.sub(r" ?→[^(]*", " ", text).strip()  # of one of Notion's ranges, the start
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            text = re.sub(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", r"\1-\2-\3 ", text).strip("[] ")
        if digits := _IN_DIGITS.search(text):
            text = f"{self._iso_date(digits, where)} {text[: digits.start()]} {text[digits.end() :].lstrip('T, ')}"
        text = _BRACKETED_ZONE.sub(r" \1", text)
        # dateutil would take "GMT+1" as POSIX does: an hour behind.
        text = re.sub(r"(?:GMT|UTC) ?(?=[-+]\d)|(?<=\d) ?\([A-Za-z ]{5,}\)$", "", text).strip()
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _in_words(text)

    def _iso_date(self, digits: re.Match[str], where: str) -> str:
        first, second, third = (int(digits[group]) for group in (1, 3, 4))
        if len(digits[1]) == 4 or (self._order == "ymd" and len(digits[4]) < 4):
            year, month, day = first, second, third
        else:
            order: DateOrder | None = self._order if self._order != "ymd" else None
            if max(first, second) > 12:
                shown: DateOrder = "dmy" if first > 12 else "mdy"
                self._shown.setdefault(shown, repr(digits[0]))
                order = order or shown
            elif first != second:
                self._doubtful = self._doubtful or f"{digits[0]!r} ({where})"
            year, month, day = (third, second, first) if order == "dmy" else (third, first, second)
        return f"{_full_year(year)}-{month:02}-{day:02}"


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 69 else 1900)


def _chronological_orders(days: list[str]) -> list[DateOrder]:
    """Those in which every date is valid and none is before the last. The year is rarely first in two digits, so
    that order counts only if it makes the log shorter than any other does."""
    numbers = [list(map(int, re.findall(r"\d+", day))) for day in days]
    spans: dict[DateOrder, timedelta] = {}
    for order in get_args(DateOrder) if numbers and all(each[0] < 100 for each in numbers) else ():
        year, month, day = map(order.index, "ymd")
        with suppress(ValueError):
            dates = [date(_full_year(each[year]), each[month], each[day]) for each in numbers]
            if dates == sorted(dates):
                spans[order] = dates[-1] - dates[0]
    year_last = [span for order, span in spans.items() if order != "ymd"]
    return [
        order for order, span in spans.items() if order != "ymd" or (span and all(span < each for each in year_last))
    ]


@lru_cache(maxsize=256)
def hour_of(hour: int, beside: str) -> int:
    """From 0 to 23, given the words beside it, such as "p. m." or "下午". ValueError if they leave it in doubt."""
    word = re.sub(r"\bat\b|[\W_]", "", beside.lower())
    if hour > 23 or (1 <= hour <= 12 and word not in _PERIODS and word not in _NO_PERIOD):
        raise ValueError(beside)
    if hour > 12 or word not in _PERIODS:
        return hour
    return (_PERIODS[word] + (hour - _PERIODS[word]) % 12) % 24


def _counted(text: str) -> datetime:
    """20240314, a spreadsheet's day number, or a count since 1970 in any unit."""
    number = float(text.replace(",", "."))
    if len(text) in (8, 14) and text.isdigit() and text.startswith(("19", "20")):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    if 20_000 < number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    while number > 1e11:
        number /= 1000
    if number < 1e8:
        raise ValueError(text)
    return datetime.fromtimestamp(number, UTC)


def _zone(name: str | None, offset: int | None) -> Any:
    if offset is None and name and name not in _ZONES:
        raise ValueError(name)
    return _ZONES[name] * 3600 if offset is None and name else offset


def _in_words(text: str) -> datetime:
    """dateutil fills in what is missing. Two defaults show whether it had to; a missing day is the first."""
    at = parser.parse(text, default=datetime(1004, 1, 1), tzinfos=_zone)
    if at.year == 1004 or (at.month == 1 and parser.parse(text, default=datetime(1004, 3, 1), tzinfos=_zone) != at):
        raise ValueError(text)
    return at
