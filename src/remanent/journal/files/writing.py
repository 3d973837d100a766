"""Start a journal, add lines to it, and keep its long memory condensed."""

import re
import time
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from remanent import inputs
from remanent.errors import InvalidInput, NotFound
from remanent.journal.files import choosing, criterion, disk
from remanent.journal.files.entries import DECIDED, DONE, PENDING, Entry, Page, plain_line, read_entry
from remanent.journal.files.reading import CONDENSED, MARK_DIGITS, Journal
from remanent.journal.project import CRITERION, LONG_MEMORY
from remanent.journal.spaces import IN_JOURNAL
from remanent.text.tokens import count_tokens
from remanent.transcripts.privacy import private

_BY_COMMAND = "command line"
_LONGEST_NOTE = 600
_FIXTURES = {
    CRITERION: criterion.DEFAULT,
    ".gitattributes": f"*.md merge=union\n{CRITERION} merge=text\n{disk.DROPPED} merge=union\n",
    ".gitignore": f".lock\n{IN_JOURNAL}*\n*.partial\n",
}


def start(folder: Path) -> list[Path]:
    """Returns the files that were missing."""
    with disk.locked(folder):
        missing = [folder / name for name in _FIXTURES if not (folder / name).exists()]
        for path in missing:
            disk.replace(path, _FIXTURES[path.name])
    return missing


def append(folder: Path, entries: Sequence[Entry]) -> None:
    """Each goes to the end of its section in its day's file, unless it is there already."""
    with disk.locked(folder):
        dropped = disk.dropped(folder)
        wanted = [entry for entry in entries if entry.key not in dropped and entry.turn not in dropped]
        for day, of_day in groupby(sorted(wanted, key=lambda entry: entry.day), lambda entry: entry.day):
            disk.rewrite(folder / f"{day}.md", partial(_with_lines, day, list(of_day)))


def _with_lines(day: str, entries: list[Entry], text: str) -> str:
    page = Page(text, day) if text.strip() else Page.titled(day)
    there = {entry.id for entry in page.entries()}
    for entry in entries:
        if entry.key not in there:
            there.add(entry.key)
            page.add(entry.section, entry.line())
    return str(page)


def remove_lines(folder: Path, names: Sequence[str], keys: set[str]) -> list[Path]:
    """From the files of these names, with the lock held. Returns those that changed."""
    paths = [folder / name for name in names if disk.read(folder / name)]
    return [path for path in paths if disk.rewrite(path, partial(_without_lines, disk.day_of(path.name), keys))]


def _without_lines(day: str, keys: set[str], text: str) -> str:
    page = Page(text, day)
    before = str(page)
    page.remove(keys)
    return text if str(page) == before else str(page)


def _now(section: str, text: str, source: str) -> Entry:
    return Entry(section, text, time.strftime("%Y-%m-%d"), time.strftime("%H:%M"), source)


def add_note(folder: Path, section: str, text: str, source: str = _BY_COMMAND) -> Entry:
    return _insist(folder, _now(section, text, source))


def checked_line(text: object, root: Path) -> str:
    """What a person or an agent gave, as a line."""
    line = private(inputs.text(text), root)
    if len(line) > _LONGEST_NOTE:
        raise InvalidInput(f"A line has at most {_LONGEST_NOTE} characters, and this has {len(line):,}. Split it up.")
    return inputs.text(plain_line(line, _LONGEST_NOTE))


def _insist(folder: Path, entry: Entry) -> Entry:
    """A person's line counts, though the same words were closed or erased earlier that day."""
    if (journal := Journal(folder)).deleted:
        condense(folder)  # which lists them as dropped
    day = {each.id: each for each in journal.page(entry.day).entries()}
    standing = [*journal.standing(entry.section, [entry.day])]
    while (twin := day.get(entry.key)) or entry.key in journal.closed:
        if twin and twin in standing and twin.text == entry.text and not entry.closes:
            return entry
        entry = entry.told_from(twin or entry)
    with disk.locked(folder):
        disk.undrop(folder, entry.key)
    append(folder, [entry])
    return entry


def close(folder: Path, words: str, source: str = _BY_COMMAND) -> Entry:
    """Close the one open item that holds these words."""
    found = [entry for entry in Journal(folder).standing(PENDING) if words.casefold() in entry.text.casefold()]
    found = [entry for entry in found if entry.text == words] or found
    if not found:
        raise NotFound(f"No open item holds {words!r}. `remanent resume` shows them, under Pending.")
    if len(found) > 1:
        raise InvalidInput(f"{len(found)} open items hold {words!r}. Give words that only one of them has.")
    closing = _now(DONE, f"Dealt with: {plain_line(private(found[0].text))}", source)
    return _insist(folder, closing._replace(weight=2, closes=(found[0].id,)))


def condense(folder: Path, *, tidy: bool = False) -> None:
    """Bring the long memory up to date. With `tidy`, also take what merges have doubled out of the daily files."""
    with disk.locked(folder):
        for name in disk.day_files(folder)[: None if tidy else 1]:
            if disk.read(folder / name):
                disk.rewrite(folder / name, partial(_without_duplicates, disk.day_of(name)))
        disk.rewrite(folder / LONG_MEMORY, partial(_condensed, folder, criterion.read_ceiling(folder)))


def _without_duplicates(day: str, text: str) -> str:
    page = Page(text, day)
    page.remove_duplicates()
    return str(page)


def _short_line(entry: Entry) -> str:
    return f"- {entry.day} {entry.text}"


def _can_be_copied(entry: Entry) -> bool:
    copy = read_entry(_short_line(entry), entry.section, "")
    return copy is not None and copy.key == entry.key and (entry.is_untouched or private(entry.text) == entry.text)


def _condensed(folder: Path, ceiling: int, text: str) -> str:
    journal = Journal(folder, text)
    if journal.deleted:
        everything = (entry for day in journal.days for entry in journal.page(day).entries())
        disk.drop(folder, {entry.key for entry in everything if entry.key[:MARK_DIGITS] in journal.deleted})
    page = Page(re.sub(CONDENSED, "", text)) if text.strip() else Page.titled("Long memory")
    page.remove({entry.key for entry in journal.condensed})
    page.remove_duplicates()
    by_hand = {entry.key for entry in journal.by_hand}
    ranked = choosing.by_worth(choosing.candidates(journal, ceiling))
    ranked = [entry for entry in ranked if entry.weight > 1 and entry.key not in by_hand and _can_be_copied(entry)]
    ranked.sort(key=lambda entry: entry.section not in (PENDING, DECIDED))
    frame = re.sub(r"\n{4,}", "\n\n\n", str(page)).rstrip("\n") + "\n\n"
    room = ceiling - count_tokens(f"{frame}<!-- condensed -->\n")
    chosen = choosing.fill(
        ranked, room, lambda entry, _: count_tokens(f"{_short_line(entry)}\n {entry.key[:MARK_DIGITS]}")
    )
    while count_tokens(whole := _laid_out(frame, chosen)) > ceiling and chosen:
        chosen.pop()
    return whole


def _laid_out(frame: str, chosen: list[Entry]) -> str:
    page = Page(frame)
    for entry in sorted(chosen, key=lambda entry: (entry.day, entry.time)):
        page.add(entry.section, _short_line(entry))
    marks = "".join(sorted(f"{entry.key[:MARK_DIGITS]} " for entry in chosen))
    return f"{str(page).rstrip()}\n\n<!-- condensed {marks}-->\n"
