"""Markdown and plain text. Each paragraph or bullet is a note, so that a file that has grown adds only what is new."""

import functools
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import yaml

from remanent import inputs
from remanent.transfer.importers import obsidian, titles
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Found, Item, Skip
from remanent.transfer.importers.times import DATE, Times

MAX_NOTE = 100_000
_MAX_FRONT_MATTER = 200  # lines
_DATE_FIELDS = ("date", "created", "created_at", "createdat", "creation date", "date created", "published")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(\S.{0,300})")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_RULE = re.compile(r" {0,3}(?:[-*_=] ?){3,}")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_BULLET = re.compile(r"[-*+•][ \t\xa0]+")
_STEP = re.compile(r"\d{1,3}[.)]\s")
_WEEKDAY = re.compile(r"\W*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+)?", re.IGNORECASE)


def read_file(file: File, times: Times) -> Found:
    with file.text() as stream:
        yield from read_page(lines_of(stream), file.name, times)


def lines_of(stream: IO[str]) -> Iterator[str]:
    return map(str.rstrip, iter(functools.partial(stream.readline, MAX_NOTE), ""))


def read_page(lines: Iterator[str], name: str, times: Times) -> Found:
    """Its front matter is each note's metadata, and the note itself where it has no other."""
    fields, body = _front_matter(lines)
    if "excalidraw-plugin" in fields:
        yield Skip("drawing")
        return
    written = next((value for key, value in fields.items() if key.lower() in _DATE_FIELDS and value), None)
    created = times.read_or_none(written, "in its front matter")
    at = created or date_in_name(name, times)
    title, has_notes = titles.title_of(name, fields), False
    # A page on a subject is no event, whenever it was made: a fact cut from one of its notes would lose the subject.
    is_on_subject = title and created and not _date_within(name)

    def placed(note: Item) -> Item:
        kind = "semantic" if is_on_subject and note.at == at else note.kind
        return note._replace(kind=kind, thread=name[-inputs.MAX_NAME :], metadata=fields)

    for note in read(body, times, at, title):
        has_notes = has_notes or isinstance(note, Item)
        yield note if isinstance(note, Skip) else placed(note)
    listed = "\n".join(f"{key}: {shown}" for key, value in fields.items() if (shown := _property(value)))
    if listed and not has_notes and isinstance(note := _note(title, "", listed, at), Item):
        yield placed(note)


def date_in_name(name: str, times: Times) -> str | None:
    return times.read_or_none(_date_within(name), "in its name")


def _date_within(name: str) -> str | None:
    found = DATE.search(re.sub(r"(?<=\d)_(?=\d)", "-", name).replace("_", " "))
    return found and found[0]


def _property(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key} {_property(inner)}" for key, inner in value.items()]
    return ", ".join(filter(None, map(_property, value))) if isinstance(value, list) else str(value)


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


def read(lines: Iterator[str], times: Times, at: str | None = None, title: str = "") -> Found:
    """A note begins with the headings that it is under. One that begins with a date is a diary's, and dates it."""
    headings: list[tuple[int, str, str | None]] = []
    path, said, is_bare = "", at, False
    for level, text in _blocks(lines):
        if level:
            if is_bare and level <= headings[-1][0]:
                yield _note(title, path, None, said)
            headings = [heading for heading in headings if heading[0] < level]
            date = DATE.match(text, _WEEKDAY.match(text).end())  # type: ignore[union-attr]
            said = (date and times.read_or_none(date[0], "in a heading")) or (headings[-1][2] if headings else at)
            headings.append((level, text, said))
            path = " > ".join(heading[1] for heading in headings)
        else:
            yield _note(title, path, text, said)
        is_bare = bool(level)
    if is_bare:
        yield _note(title, path, None, said)


def _note(title: str, path: str, body: str | None, at: str | None) -> Item | Skip:
    """`body` is None for a heading with nothing under it."""
    raw = path if body is None else f"{path}\n{body}" if path else body
    shown, lead = obsidian.rendered(body or ""), obsidian.rendered(path)
    if body and not shown:
        return Skip("only an embedded file")
    if title and not titles.words(title) <= titles.words(f"{lead} {shown[:1000]}"):
        lead = title if titles.words(lead) <= titles.words(title) else f"{title} > {lead}"
    note = Item(raw, kind="episodic" if at else "semantic", at=at, key=at or "")
    return note.reworded("\n".join(filter(None, (lead, shown))))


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
