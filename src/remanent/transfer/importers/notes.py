"""Markdown and plain text. Each paragraph or bullet is a note, so that a file that has grown adds only what is new."""

import functools
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import yaml

from remanent import inputs
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Found, Item, Skip
from remanent.transfer.importers.times import Times

MAX_NOTE = 100_000
_MAX_FRONT_MATTER = 200  # lines
_DATE_FIELDS = ("date", "created", "created_at", "createdat", "creation date", "date created", "published")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(\S.{0,300})")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_RULE = re.compile(r" {0,3}(?:[-*_=] ?){3,}")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_BULLET = re.compile(r"[-*+•][ \t\xa0]+")
_STEP = re.compile(r"\d{1,3}[.)]\s")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"(?<![\w.])(?:\d{4}([-/.])\d\d?\1\d\d?(?:[ T]\d\d:\d\d(?::\d\d)?)?|\d\d?([-/.])\d\d?\2\d{4}|20\d\d[01]\d[0-3]\d"
    rf"|\d\d?(?:st|nd|rd|th)? {_MONTH},? \d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})(?!\d)",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"\W*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+)?", re.IGNORECASE)


def read_file(file: File, times: Times) -> Found:
    with file.text() as stream:
        lines = map(str.rstrip, iter(functools.partial(stream.readline, MAX_NOTE), ""))
        fields, body = _front_matter(lines)
        written = next((value for name, value in fields.items() if name.lower() in _DATE_FIELDS and value), None)
        try:
            at = times.read(written, "in its front matter")
        except ValueError:
            yield Skip("unreadable date", "front matter")
            return
        in_name = _DATE.search(re.sub(r"(?<=\d)_(?=\d)", "-", file.name).replace("_", " "))
        at = at or (in_name and times.read_or_none(in_name[0], "in its name"))
        for note in read(body, times, at):
            yield note._replace(thread=file.name[-inputs.MAX_NAME :], metadata=fields)


def _front_matter(lines: Iterator[str]) -> tuple[dict[str, Any], Iterator[str]]:
    start = list(islice(lines, _MAX_FRONT_MATTER))
    first = next((number for number, line in enumerate(start) if line), 0)
    if start[first : first + 1] == ["---"] and "---" in start[first + 1 :]:
        last = start.index("---", first + 1)
        source = "\n".join(start[first + 1 : last])
        if len(source) < inputs.MAX_METADATA and (fields := _yaml(source)):
            return fields, chain(start[last + 1 :], lines)
    return {}, chain(start, lines)


def _yaml(source: str) -> dict[str, Any]:
    try:
        return inputs.metadata(yaml.load(source, yaml.BaseLoader))  # which builds only strings, lists and dicts
    except (yaml.YAMLError, ValueError, RecursionError):
        pairs = [re.fullmatch(r"(\w[\w -]{0,40}): *(.*)", line) for line in source.splitlines() if line]
        return {pair[1]: pair[2] for pair in pairs if pair} if all(pairs) else {}  # as in "title: Tea: a history"


def read(lines: Iterator[str], times: Times, at: str | None = None) -> Iterator[Item]:
    """A note begins with the headings that it is under. One that begins with a date is a diary's, and dates it."""
    headings: list[tuple[int, str, str | None]] = []
    path, said, is_bare = "", at, False
    for level, text in _blocks(lines):
        if level:
            if is_bare and level <= headings[-1][0]:
                yield _note(path, said)
            headings = [heading for heading in headings if heading[0] < level]
            date = _DATE.match(text, _WEEKDAY.match(text).end())  # type: ignore[union-attr]
            said = (date and times.read_or_none(date[0], "in a heading")) or (headings[-1][2] if headings else at)
            headings.append((level, text, said))
            path = " > ".join(heading[1] for heading in headings)
        else:
            yield _note(f"{path}\n{text}" if path else text, said)
        is_bare = bool(level)
    if is_bare:
        yield _note(path, said)


def _note(text: str, at: str | None) -> Item:
    return Item(text, kind="episodic" if at else "semantic", at=at, key=at or "")


def _blocks(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Each heading with its level, and each note with 0."""
    block: list[str] = []
    size, fence, gap = 0, "", False
    for line in lines:
        if not line and not fence:
            gap = True
            continue
        if not fence and len(block) == 1 and not gap and _UNDERLINE.fullmatch(line) and _could_be_title(block[0]):
            yield 1 if line[0] == "=" else 2, block.pop().strip()
            continue
        heading = None if fence else _HEADING.fullmatch(line)
        is_divider = heading or (not fence and _RULE.fullmatch(line))
        if block and (is_divider or size > MAX_NOTE or (not fence and _begins_note(line, block, gap))):
            yield 0, _joined(block)
            block, size = [], 0
        if heading:
            yield len(heading[1]), re.sub(r" #+$", "", heading[2])
        elif not is_divider:
            block += ["", line] if gap and block else [line]
            size += len(line) + 1
            if marks := _FENCE.match(line):
                fence = marks[1] if not fence else "" if line.strip().startswith(fence) else fence
        gap = False
    if block:
        yield 0, _joined(block)


def _could_be_title(line: str) -> bool:
    return len(line) < 100 and not _BULLET.match(line) and not line.endswith(".")


def _begins_note(line: str, block: list[str], gap: bool) -> bool:
    """Steps stay together, code stays with the words before it, and so does a list that they introduce."""
    if line[0].isspace() or _FENCE.match(line) or block[-1].endswith(":"):
        return _BULLET.match(block[0]) is not None and _BULLET.match(line) is not None
    if _BULLET.match(line):
        return gap or not block[0].endswith(":") or _BULLET.match(block[0]) is not None
    if _STEP.match(line):
        return gap and line.startswith(("1.", "1)"))
    return gap or block[-1].endswith((".", "!", "?", "。", "！", "？"))


def _joined(block: list[str]) -> str:
    text = "\n".join(block).strip()
    return text[bullet.end() :] if (bullet := _BULLET.match(text)) else text
