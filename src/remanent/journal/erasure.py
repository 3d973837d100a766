"""When records are forgotten, their lines in the journal go too."""

import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from remanent.errors import RemanentWarning
from remanent.journal.project import LONG_MEMORY, Project
from remanent.journal.spaces import other_journals
from remanent.journal.state import drawer
from remanent.private_files import write_private

if TYPE_CHECKING:
    from remanent.records import Record

MARK = "journal"
"""A space's mark that lists the folders where its journal has been seen: a project may move, or have worktrees."""


def forget_in_journal(records: Sequence["Record"], folders: Sequence[str] = ()) -> list[Path]:
    """Remove the lines that came from these records, or that they index, for good. Returns the files that changed."""
    marks = {mark for record in records if (mark := record.details.get("turn", record.details.get("line")))}
    homes = {folder for record in records if (folder := record.details.get("journal"))}
    places = sorted({*homes, *folders}) if marks else []
    changed = []
    for folder in map(Path, places):
        removed = _forget(folder, marks, is_home=str(folder) in homes)
        if not folder.is_dir() or (str(folder) in homes and not removed):
            _leave_word(folder, marks)
        changed += removed
    return changed + [path for folder in places for path in finish_forgetting(Path(folder))]


def warn_of_removal(changed: Sequence[Path]) -> None:
    if names := ", ".join(path.name for path in changed):
        removed = f"Lines were also removed from {names}. What git has committed stays in its history."
        warnings.warn(removed, RemanentWarning, stacklevel=3)


def _leave_word(folder: Path, marks: set[str]) -> None:
    """The journal may have moved from here. Marks are hashes, and say nothing of what was forgotten."""
    with suppress(OSError):  # a server may have no home folder, and its erasure must go ahead
        write_private(drawer("forgotten", folder) / f"{os.urandom(8).hex()}.marks", " ".join(marks).encode())


def finish_forgetting(folder: Path) -> list[Path]:
    """Remove the lines that were forgotten while the journal was sought at a place that it has left."""
    changed = []
    for former in other_journals(Project(folder.parent)) if folder.is_dir() else ():
        for word in drawer("forgotten", former).glob("*.marks"):
            with suppress(FileNotFoundError):  # another process was first
                changed += _forget(folder, {*word.read_text().split()}, is_home=False)
                word.unlink()
    return changed


def _forget(folder: Path, marks: set[str], *, is_home: bool) -> list[Path]:
    """A journal that they weren't stored from is left alone, unless it has their lines."""
    from remanent.journal.capture import spool
    from remanent.journal.files import disk, progress, writing
    from remanent.journal.files.entries import Page

    changed = spool.unspool(folder, marks)
    if not folder.is_dir():
        return changed
    with disk.locked(folder):
        names = [*disk.day_files(folder), LONG_MEMORY, progress.LOG, progress.FEATURES]
        lines = [entry for name in names for entry in Page(disk.read(folder / name), disk.day_of(name)).entries()]
        doomed = [entry for entry in lines if entry.key in marks or entry.turn in marks]
        if not doomed and not is_home:
            return changed
        texts = {entry.id: entry.text.rpartition(": ")[2] for entry in doomed}
        # A line that only closes another repeats its text.
        doomed += [entry for entry in lines if any(texts[id] in entry.text for id in entry.closes if id in texts)]
        keys = {key for entry in doomed for key in (entry.key, entry.id)}
        # What those lines closed stays closed.
        disk.drop(folder, marks | keys | {id for entry in doomed for id in entry.closes})
        return changed + writing.remove_lines(folder, names, keys)
