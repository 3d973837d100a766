"""Show records to a language model by number, and take back only the numbers that exist."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from remanent.records import Record, days_of, outdated_since

_Record = TypeVar("_Record", bound=Record)
_LONGEST = 1000


def numbered(records: Sequence[Record]) -> dict[str, str]:
    return {str(number): _line(record) for number, record in enumerate(records, 1)}


def cited(records: Sequence[_Record], numbers: Iterable[int]) -> list[_Record]:
    return [records[number - 1] for number in dict.fromkeys(numbers) if 0 < number <= len(records)]


def _line(record: Record) -> str:
    state = f", about {days}" if (days := days_of(record)) else ""
    state += f", outdated since {since}" if (since := outdated_since(record)) else ""
    speaker = f"{record.speaker}: " if record.speaker else ""
    return f"({record.at.date()}{state}) {speaker}{record.text[:_LONGEST]}"
