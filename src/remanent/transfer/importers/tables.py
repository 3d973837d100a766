"""CSV and its kin. The header is found by the names in it, and that also tells the separator."""

import csv
import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, NamedTuple

from remanent.errors import InvalidInput
from remanent.transfer.importers.columns import columns_of, words
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Found, Skip
from remanent.transfer.importers.json_stream import MAX_ENTRY
from remanent.transfer.importers.rows import Rows
from remanent.transfer.importers.times import Times

SUFFIXES = (".csv", ".tsv", ".tab")
_SEPARATORS = ",;\t|"
_LINES_TO_HEADER = 30
_MAX_HEADER = 20_000
_MAX_COLUMNS = 20_000
_AFTER_LAST_QUOTE = re.compile(r'" +$')


class Header(NamedTuple):
    line: int
    separator: str
    names: tuple[str, ...]


def _first_rows(file: File) -> Iterator[Header]:
    with file.text() as stream:
        lines = list(islice(iter(functools.partial(stream.readline, _MAX_HEADER), ""), _LINES_TO_HEADER))
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                yield Header(number, separator, tuple(cell.strip() for cell in cells))


def find_header(file: File, text_column: str | None) -> Header | None:
    """The line with the most names that we know. A title such as "Notes" has one too, but fewer columns."""
    best, best_rank = None, (0, 0)
    is_table = file.path.suffix in SUFFIXES
    rows = list(_first_rows(file))
    for row in rows:
        columns, names = columns_of(row.names, text_column), [name for name in row.names if name]
        rank = sum(map(bool, columns)), len(names)
        if not columns.has_text or rank <= best_rank:
            continue
        if rank[0] == 1 and text_column is None and len(words(columns.text or "")) > 1 and _is_title(row, rows):
            continue
        if is_table or (rank[0] > 1 and all(len(words(name)) <= 3 for name in names) and _is_followed(row, rows)):
            best, best_rank = row, rank
    if best and best_rank[1] == 1 and text_column is None and _is_title(best, rows):
        return None
    return best


def _filled(row: Header) -> int:
    return sum(map(bool, row.names))


def _is_followed(header: Header, rows: list[Header]) -> bool:
    below = (row for row in rows if row.line > header.line and row.separator == header.separator and _filled(row))
    return len(next(below, header).names) == len(header.names) and not header.names[0].startswith("#")


def _is_title(header: Header, rows: list[Header]) -> bool:
    """Whether the lines below are a wider table."""
    for separator in _SEPARATORS:
        widths = [
            len(row.names) for row in rows if row.line > header.line and row.separator == separator and _filled(row)
        ]
        if len(widths) > 1 and min(widths) > _filled(header) and len(set(widths)) == 1:
            return True
    return False


def no_header(file: File) -> str:
    widest = max(_first_rows(file), key=_filled, default=None)
    names = ", ".join(name[:30] for name in widest.names[:12]) if widest else ""
    return (
        f"{file.name} has no header that names a column of text, such as text, content, message or note; its widest "
        f"line has: {names}. Add a header, or give --text-column NAME (in Python, text_column=)."
    )


class _Lines:
    def __init__(self, stream: IO[str], name: str) -> None:
        self._stream, self._name = stream, name
        self.last = ""

    def __iter__(self) -> Iterator[str]:
        while line := self._stream.readline(MAX_ENTRY):
            if len(line) >= MAX_ENTRY or (len(line) > MAX_ENTRY // 32 and self._cells(line) > 50 * _MAX_COLUMNS):
                raise InvalidInput(
                    f"{self._name} has a line of over {MAX_ENTRY:,} characters or a million cells. Split it."
                )
            self.last = line
            yield _AFTER_LAST_QUOTE.sub('"', line) if line.endswith((" ", " \n")) else line

    def _cells(self, line: str) -> int:
        return max(map(line.count, _SEPARATORS))


def read(file: File, header: Header, times: Times, text_column: str | None) -> Found:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ENTRY))
    rows, width = Rows(times, text_column), len(header.names)
    with file.text() as stream:
        lines = _Lines(stream, file.name)
        table = csv.reader(
            islice(lines, header.line, None), delimiter=header.separator, skipinitialspace=True, strict=True
        )
        line = header.line + 1
        try:
            for cells in table:
                where, line = f"line {line:,}", header.line + table.line_num + 1
                if width == 1:
                    cells = [cells[0] if len(cells) == 1 else lines.last]
                cells = [cell.strip() for cell in cells]
                if not any(cells):
                    continue
                if tuple(cells) == header.names:
                    yield Skip("repeated header", where)
                elif width > 1 and (all(re.fullmatch(r"[-=:+]*|```\w*", cell) for cell in cells) or _is_comment(cells)):
                    yield Skip("comment or dividing line", where)
                elif any(cells[width:]):
                    yield Skip("more cells than the header has", where)
                elif len(cells) < width and any(header.names[len(cells) :]) and not lines.last.endswith("\n"):
                    raise InvalidInput(f"{file.name} is cut off in {where}. Export it again, or end that line.")
                else:
                    yield from rows.read(_named(header.names, cells), where)
        except csv.Error as error:
            raise InvalidInput(
                f"{file.name} is cut off or has a stray quotation mark, in the row that starts at line {line:,} "
                f'({error}). Export it again, or write a quotation mark within a cell as "".'
            ) from error


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and len(cells) == 1


def _named(names: tuple[str, ...], cells: list[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for number, name in enumerate(names):
        key = name if name and name not in fields else f"column {number + 1}"
        fields[key] = cells[number] if number < len(cells) else ""
    return fields
