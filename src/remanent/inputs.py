"""Check what callers give us, and bring it to its normal form. The limits are listed in docs/limits.md."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Any, cast

from remanent.errors import InvalidInput
from remanent.records import KINDS, Kind, Record

MAX_TEXT = 1_000_000
MAX_NAME = 512
MAX_METADATA = 65_536
MAX_DEPTH = 32
MAX_QUERY = 8_000
MAX_RESULTS = 10_000
MAX_ALSO = 32
RESERVED = "remanent:"
MAX_BUDGET = 10_000_000
_YEARS = range(1000, 9000)

Time = datetime | date | str
Duration = timedelta | float | str
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def well_formed(text: str) -> str:
    """NUL and lone surrogates, which databases and JSON can't hold, become U+FFFD."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "\ufffd")


def text(value: object, what: str = "The text", *, may_be_blank: bool = False) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"{what} must be a string, not {type(value).__name__}.")
    if len(value) > MAX_TEXT:
        raise InvalidInput(f"{what} has {len(value):,} characters; the limit is {MAX_TEXT:,}. Store it in parts.")
    if not may_be_blank and not value.strip():
        raise InvalidInput(f"{what} is empty. Give something to remember.")
    return well_formed(value)


def query(value: object) -> str:
    """Of a very long query, the start and the end: that is where the question is."""
    if not isinstance(value, str):
        raise InvalidInput(f"A query must be a string, not {type(value).__name__}.")
    return well_formed(value if len(value) <= MAX_QUERY else f"{value[: MAX_QUERY // 2]} {value[-MAX_QUERY // 2 :]}")


def name(value: object, what: str) -> str:
    """Names match exactly, so one that would have to be altered is refused."""
    if not isinstance(value, str):
        raise InvalidInput(f"{what} must be a string, not {type(value).__name__}.")
    if not value.strip() or len(value) > MAX_NAME or well_formed(value) != value:
        raise InvalidInput(f"{what} must be a string of 1 to {MAX_NAME} characters, without NUL or lone surrogates.")
    return value


def space(value: object) -> str:
    if (checked := name(value, "A space")).startswith(RESERVED):
        raise InvalidInput(f"Names that begin with {RESERVED!r} are Remanent's own. Choose another.")
    return checked


def spaces(value: object) -> list[str]:
    if len(names := texts(value or (), "`also`")) > MAX_ALSO:
        raise InvalidInput(f"`also` takes at most {MAX_ALSO} spaces.")
    return list(map(space, names))


def record_id(value: object) -> str:
    if isinstance(value, Record):
        raise InvalidInput("This takes a record's id, not the record. Pass its `.id`.")
    return name(value, "A record's id")


def texts(value: object, what: str) -> list[str]:
    """One string stands for a list of one."""
    given = [value] if isinstance(value, str) else list(value) if isinstance(value, Iterable) else [value]
    if not all(isinstance(each, str) for each in given):
        raise InvalidInput(f"{what} must be a list of strings.")
    return cast(list[str], given)


def label(value: object, what: str) -> str:
    """A name that may also come as a number or a UUID."""
    is_id = (isinstance(value, int) and not isinstance(value, bool)) or type(value).__name__ == "UUID"
    return name(str(value) if is_id else value, what)


def count(value: object, what: str, most: int = MAX_RESULTS) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not 0 <= value.__index__() <= most:
        raise InvalidInput(f"{what} must be a whole number from 0 to {most:,}, not {value!r}.")
    return int(value.__index__())


def limit(value: object, what: str = "`limit`") -> int | None:
    return None if value is None else count(value, what, 2**62)


def amount(value: object, what: str, most: float = 1e9) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        raise InvalidInput(f"{what} must be a number from 0 to {most:,g}, not {value!r}.")
    return float(value)


def weights(value: object) -> dict[str, float]:
    """Relevance has weight 1 unless it is given. Empty if nothing else counts."""
    given = {"relevance": 1.0} | metadata(value, "`weights`")
    if not given.keys() <= {"relevance", "recency", "importance"}:
        raise InvalidInput("`weights` takes relevance, recency and importance.")
    checked = {name: amount(weight, f"The weight of {name}") for name, weight in given.items()}
    return checked if checked.get("recency") or checked.get("importance") else {}


def kind(value: object) -> Kind:
    if value not in KINDS:
        raise InvalidInput(f"{value!r} is not a kind of memory. The kinds are {', '.join(KINDS)}.")
    return value


def kinds(value: object) -> list[Kind] | None:
    if value is None:
        return None
    return [kind(each) for each in (value if isinstance(value, Iterable) and not isinstance(value, str) else [value])]


def zone(value: object) -> tzinfo | None:
    """None stands for the machine's own zone."""
    if value is None or isinstance(value, tzinfo):
        return value
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(cast(str, value))
    except (KeyError, ValueError, TypeError, OSError) as error:
        raise InvalidInput(f"{value!r} is not a time zone. Give an IANA name, such as 'Europe/Lisbon'.") from error


def moment(value: object, zone: tzinfo | None, what: str = "at") -> datetime:
    """A time with the fixed offset that it was given in, or that `zone` had then. None is now."""
    try:
        given = datetime.now(zone) if value is None else value
        given = datetime.fromisoformat(given.strip()) if isinstance(given, str) else given
        if isinstance(given, date) and not isinstance(given, datetime):
            given = datetime.combine(given, time())
        if isinstance(given, datetime) and given.year in _YEARS:
            if given.utcoffset() is None:
                given = given.replace(tzinfo=zone) if zone else given.astimezone()
            return given.replace(tzinfo=timezone(given.utcoffset() or timedelta()), fold=0)
    except (ValueError, OverflowError, OSError):
        pass
    raise InvalidInput(
        f"`{what}` can't be read as a time: {str(value)[:60]!r}. Give a datetime, or an ISO string such as "
        f"'2026-03-14' or '2026-03-14T09:30+01:00', in the years {_YEARS[0]} to {_YEARS[-1]}."
    )


def duration(value: object, what: str) -> timedelta:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    if isinstance(value, str) and (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw]?)", value.strip())):
        seconds = float(match[1]) * _UNITS[match[2] or "s"]
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds < 3e10:
        raise InvalidInput(f"`{what}` must be a positive timedelta, a number of seconds, or a string such as '30d'.")
    return timedelta(seconds=seconds)


def timeout(value: object) -> float | None:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    return None if seconds is None else amount(seconds, "`timeout`")


def flag(value: object, what: str) -> bool:
    """Nothing else stands for a boolean: the string "false" would count as true."""
    if not isinstance(value, bool):
        raise InvalidInput(f"{what} must be true or false, not a value of type {type(value).__name__}.")
    return value


def metadata(value: object, what: str = "Metadata") -> dict[str, Any]:
    """As it will come back from JSON: tuples become lists, and dates ISO strings."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InvalidInput(f"{what} must be a dict, not {type(value).__name__}.")
    plain: dict[str, Any] = _Copier(what).copy(value, MAX_DEPTH)
    return plain


class _Copier:
    def __init__(self, what: str) -> None:
        self._what = what
        self._room = MAX_METADATA

    def copy(self, value: object, depth: int) -> Any:
        self._room -= len(value) + 2 if isinstance(value, str) else 2
        if self._room < 0 or depth < 0:
            raise InvalidInput(
                f"{self._what} is larger than {MAX_METADATA:,} characters or nested deeper than {MAX_DEPTH}. "
                "Store long content as text."
            )
        if isinstance(value, str):
            return well_formed(value)
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return {self.copy(key, depth): self.copy(inner, depth - 1) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.copy(inner, depth - 1) for inner in value]
        if isinstance(value, date):
            return value.isoformat()
        if value is None or (isinstance(value, int) and value.bit_length() < 256):
            return json.loads(json.dumps(value))
        if isinstance(value, float) and math.isfinite(value):
            return float(value)
        raise InvalidInput(
            f"{self._what} holds a {type(value).__name__} that JSON can't. "
            "Use strings, finite numbers, booleans, None, lists, and dicts with string keys."
        )
