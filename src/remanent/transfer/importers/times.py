"""Times as programs, spreadsheets and people write them."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from typing import Any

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


class Times:
    """Reads one file's times. A first pass gathers what they show of their order, and `settle` then fixes it."""

    def __init__(self, order: DateOrder | None = None) -> None:
        self._order = order
        self._shown: dict[DateOrder, str] = {}
        self._doubtful = ""

    def settle(self, name: str) -> None:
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
        if year < 100:
            year += 2000 if year < 69 else 1900
        return f"{year}-{month:02}-{day:02}"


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
