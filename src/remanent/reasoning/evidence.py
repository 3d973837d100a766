"""Show records to a language model by number, and take back only the numbers that exist."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TypeVar

from remanent.models.llm import LLM
from remanent.records import Record, days_of, outdated_since
from remanent.text.tokens import count_tokens

_Record = TypeVar("_Record", bound=Record)
_LONGEST = 1000


def numbered(records: Sequence[Record], llm: LLM) -> dict[str, str]:
    """The first that fit the model's context."""
    lines = list(map(_line, records))
    totals = list(accumulate(map(count_tokens, lines), initial=0))
    room = llm.room(totals[-1])
    return {str(number): line for number, line in enumerate(lines, 1) if totals[number] <= room}


def cited(records: Sequence[_Record], numbers: Iterable[int]) -> list[_Record]:
    return [records[number - 1] for number in dict.fromkeys(numbers) if 0 < number <= len(records)]


def _line(record: Record) -> str:
    state = f", about {days}" if (days := days_of(record)) else ""
    state += f", outdated since {since}" if (since := outdated_since(record)) else ""
    speaker = f"{record.speaker}: " if record.speaker else ""
    return f"({record.at.date()}{state}) {speaker}{record.text[:_LONGEST]}"
