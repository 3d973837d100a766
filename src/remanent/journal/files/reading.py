"""A journal as it stands. Lines are parsed only as they are asked for, so a year of days is quick to open."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from remanent.journal.files import disk
from remanent.journal.files.entries import PENDING, Entry, Page, closed_in, is_settled
from remanent.journal.project import LONG_MEMORY

MARK_DIGITS = 6
CONDENSED = r"(?m)^<!-- condensed ([\w ]*)-->\n?"
"""The last line of the long memory lists the lines put there, so that a person's changes can be told from them."""


class Journal:
    def __init__(self, folder: Path, long_memory: str | None = None) -> None:
        self.days = {disk.day_of(name): disk.read(f"{folder}/{name}") for name in disk.day_files(folder)}
        """The text of each day, newest first."""
        self._pages: dict[str, Page] = {}
        text = disk.read(folder / LONG_MEMORY) if long_memory is None else long_memory
        lists = [set(marks.split()) for marks in re.findall(CONDENSED, text)] or [set()]
        lines = Page(text).entries()
        ours = set().union(*lists)
        self.condensed = [line for line in lines if line.key[:MARK_DIGITS] in ours]
        self.by_hand = [line for line in lines if line.key[:MARK_DIGITS] not in ours]
        # After a merge there is a list from each branch, and a line that only one of them has was not a person's doing.
        self.deleted = set.intersection(*lists) - {line.key[:MARK_DIGITS] for line in lines}
        self.dropped = disk.dropped(folder)

    @cached_property
    def closed(self) -> set[str]:
        return {key for text in self.days.values() for key in closed_in(text)}

    def page(self, day: str) -> Page:
        if day not in self._pages:
            self._pages[day] = Page(self.days.get(day, ""), day)
        return self._pages[day]

    def is_dropped(self, entry: Entry) -> bool:
        if not self.dropped and not self.deleted:
            return False
        return entry.key in self.dropped or entry.turn in self.dropped or entry.key[:MARK_DIGITS] in self.deleted

    def entries(self, section: str | None = None, days: Iterable[str] | None = None) -> Iterator[Entry]:
        """What people wrote in the long memory, and then the days' lines, newest first."""
        yield from (entry for entry in self.by_hand if section in (None, entry.section))
        for day in self.days if days is None else days:
            yield from (entry for entry in reversed(self.page(day).entries(section)) if not self.is_dropped(entry))

    def standing(self, section: str | None = None, days: Iterable[str] | None = None) -> Iterator[Entry]:
        """Those that no later line has closed, each text once."""
        said: set[tuple[str, str]] = set()
        if section == PENDING and days is None:
            days = (day for day, text in self.days.items() if not is_settled(text, self.closed))
        for entry in self.entries(section, days):
            if entry.weight and entry.id not in self.closed and (entry.section, entry.text) not in said:
                said.add((entry.section, entry.text))
                yield entry
