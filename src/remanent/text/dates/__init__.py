"""Find English time phrases and resolve them to days.

Weeks begin on Monday and seasons are northern. "Since March" runs on to today; after any other
preposition ("before", "until") the period is the one named, and the caller can read the word from the span.
"""

from dataclasses import dataclass
from datetime import date

from remanent.forking import no_fork
from remanent.text.dates import english

__all__ = ["Period", "find_periods"]
# Lower-cases letters, turns every digit to "0" and blanks the rest.
_SHAPES = bytes(c | 32 if chr(c).isalpha() else 48 if chr(c).isdigit() else 32 for c in range(128)).ljust(256)
_CUE_SHAPES = frozenset(
    cue.encode().translate(_SHAPES)
    for cue in (*english.CUES, "0000", *(digits + end for digits in ("0", "00") for end in english.ORDINAL_ENDINGS))
)


@dataclass(frozen=True, slots=True)
class Period:
    """The days that a phrase refers to."""

    start: date
    end: date  # inclusive
    span: tuple[int, int]  # where the phrase is in the text, with its leading preposition
    relative: bool  # whether it depends on the day it was said


def find_periods(text: str, today: date, *, prefer_past: bool = False, prefer_future: bool = False) -> list[Period]:
    """Return the periods named in `text`, said on `today`, in order of appearance.

    A date with no year is the latest that has begun, unless the sentence looks ahead; `prefer_past` and
    `prefer_future` ignore the tense. A phrase with two readings ("3/4/2023", "winter 2023")
    gives two periods with one span.
    """
    if not _has_cue(text):
        return []
    with no_fork:  # most texts name no time, and a short-lived process need not load the rules
        from remanent.text.dates.scanner import Scanner

    scanner = Scanner(text, date(today.year, today.month, today.day), prefer_future - prefer_past)
    return [Period(*match.days, span, match.relative) for match, span in scanner.phrases()]


def _has_cue(text: str) -> bool:
    shape = text.encode("ascii", "replace").translate(_SHAPES)
    return not _CUE_SHAPES.isdisjoint(shape.split()) or (b"0 0" in shape and ("/" in text or b"0000" in shape))
