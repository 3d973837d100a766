"""The cells under a secret's heading in a Markdown, CSV or tab-separated table."""

from collections.abc import Iterator
from typing import NamedTuple

from remanent.security.masking.names import CERTAIN, NAME_CUES, POSSIBLE, judge_name
from remanent.security.masking.scanning import CONTEXT, Span, compiled, matches, mentions
from remanent.security.masking.values import (
    HOMEMADE,
    JUDGED_LENGTH,
    ORDINARY_WORDS,
    could_be_chosen,
    fits,
    is_placeholder,
    is_reference,
)

_HEADING_CUE = (
    r"(?:pass[a-z]{0,6}|pwd?|psk|secret|token|key|pin|cv[vc])(?: \([^()\n]{1,20}\))?"
    r"""[*`"'_ ]{0,40}+(?:[|,;\t\r\n]|\\[nrt"])"""
)
_DELIMITERS = "|\t,;"
_HEADING = r"(?u)[\w#/().'’-]{0,40}(?: [\w#/().'’-]{1,20}){0,3}"
_RULE = r"[ \t|:+=]*+-[ \t|:+=-]*\r?"
_ACCOUNT = r"(?i)user|login|account|mail|host|card|ssid"
_ACCOUNT_HEADING = r"(?i)user(?:[ _]?name)?|login|account|e-?mail|host"
_WRAPPERS = ('"', "'", "`", "**")
# A table inside a JSON string becomes a plain one of the same length.
_ESCAPES = {"\\n": " \n", "\\r": "  ", "\\t": " \t", '\\"': ' "', '"': "\n"}


class _Table(NamedTuple):
    delimiter: str
    width: int
    secrets: dict[int, tuple[str, int]]
    """The kind and certainty of each secret column."""
    is_doubtful: bool
    """It may be prose, code or a list of settings, so only unusual values count."""


def find_columns(text: str, lowered: str) -> Iterator[Span]:
    has_lines, has_escapes = "\n" in text, "\\n" in text
    if not (has_lines or has_escapes) or not compiled(_HEADING_CUE).search(lowered):
        return
    if has_lines:
        yield from _in_lines(text)
    if has_escapes:
        yield from _in_lines(compiled(r'\\.|"').sub(lambda found: _ESCAPES.get(found[0], found[0]), text))


def _in_lines(text: str) -> Iterator[Span]:
    lines = text.split("\n")
    table: _Table | None = None
    offset = 0
    for previous, line, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        start, offset = offset, offset + len(line) + 1
        if matches(_RULE, line):
            continue
        if table and table.delimiter not in line:
            table = None
        if not table or (table.delimiter == "|" and "|" in following and matches(_RULE, following)):
            table = _headed_by(line, previous, following)
            continue
        cells = _cells(line, table.delimiter)
        is_doubtful = table.is_doubtful or len(cells) != table.width
        for column, (at, value) in enumerate(cells):
            if (secret := table.secrets.get(column)) and _is_secret(value, *secret, is_doubtful=is_doubtful):
                yield start + at, start + at + len(value), secret[0]


def _headed_by(line: str, previous: str, following: str) -> _Table | None:
    if not mentions(line.lower(), NAME_CUES):
        return None
    is_ruled = matches(_RULE, following)
    for delimiter in _DELIMITERS:
        if delimiter not in line:
            continue
        headings = [value for _, value in _cells(line, delimiter)]
        if not is_ruled and not all(matches(_HEADING, each) for each in headings[1:]):  # a lead-in may share the first
            continue
        least = POSSIBLE if compiled(_ACCOUNT).search(line) else POSSIBLE + 1  # "Pass" and "Pin" mean much else
        judged = (judge_name(each.partition(" (")[0][-CONTEXT:]) for each in headings)
        if secrets := {column: each for column, each in enumerate(judged) if each[1] >= least}:
            is_mid_table = previous.count(delimiter) == line.count(delimiter) or matches(_RULE, previous)
            if delimiter == "|" and is_mid_table and not is_ruled and not previous.startswith("+"):
                return None
            is_sure = is_ruled or (all(headings) and any(matches(_ACCOUNT_HEADING, each) for each in headings))
            is_settings = len(headings) == 2 and 0 in secrets
            is_prose = delimiter in ",;" and (f"{delimiter} " in line or line.rstrip().endswith(delimiter))
            return _Table(delimiter, len(headings), secrets, not is_sure and (is_mid_table or is_settings or is_prose))
    return None


def _cells(line: str, delimiter: str) -> list[tuple[int, str]]:
    """Each cell's offset and value, without padding or quotes."""
    quoted = "`[^`]*+`" if delimiter == "|" else '"(?:[^"]|"")*+"'
    pattern = compiled(rf" *+{quoted}[ \r]*+(?![^{delimiter}])|(?:\\\||[^{delimiter}])*+")
    position = line.index("|") + 1 if delimiter == "|" and line.lstrip("> \t").startswith("|") else 0
    cells = []
    while position <= len(line) and (cell := pattern.match(line, position)):
        value = cell[0].strip()
        at = position + cell[0].index(value)
        for mark in _WRAPPERS:
            if len(value) >= 2 * len(mark) and value.startswith(mark) and value.endswith(mark):
                at, value = at + len(mark), value[len(mark) : -len(mark)]
        cells.append((at, value))
        position = cell.end() + 1
    return cells[:-1] if delimiter == "|" and not cells[-1][1] else cells


def _is_secret(value: str, kind: str, certainty: int, *, is_doubtful: bool) -> bool:
    value = value[:JUDGED_LENGTH]
    if is_placeholder(value):
        return False
    if is_doubtful or (kind, certainty) == ("password", POSSIBLE):
        is_unusual = kind == "pin" or (matches(HOMEMADE, value) and not is_reference(value, expects_literal=False))
        return is_unusual and fits(value, kind, certainty)
    if kind != "password" or certainty != CERTAIN:
        return fits(value, kind, certainty)
    words = value.strip("()").lower().split()
    if len(words) == 1:
        return words[0] not in ORDINARY_WORDS and not matches(r"(?:requir|expir|chang|hash|encrypt|\w+abl)ed", words[0])
    return 2 * sum(could_be_chosen(word) or matches(HOMEMADE, word) for word in words) > len(words)
