"""When records are forgotten, their lines in the journal go too."""

from collections.abc import Sequence
from pathlib import Path

from remanent.records import Record

MARK = "journal"
"""A space's mark that lists the folders where its journal has been seen: a project may move, or have worktrees."""


def forget_in_journal(records: Sequence[Record], folders: Sequence[str] = ()) -> list[Path]:
    """Remove the lines that came from these records, or that they index, for good. Returns the files that changed."""
    marks = {mark for record in records if (mark := record.details.get("turn", record.details.get("line")))}
    homes = {folder for record in records if (folder := record.details.get("journal"))}
    places = sorted({*homes, *folders}) if marks else []
    return [path for folder in places for path in _forget(Path(folder), marks, is_home=folder in homes)]


def _forget(folder: Path, marks: set[str], *, is_home: bool) -> list[Path]:
    """A journal that they weren't stored from is left alone, unless it has their lines."""
    from remanent.journal import files, progress, spool, writing
    from remanent.journal.entries import Page
    from remanent.journal.project import LONG_MEMORY

    changed = spool.unspool(folder, marks)
    if not folder.is_dir():
        return changed
    with files.locked(folder):
        names = [*files.day_files(folder), LONG_MEMORY, progress.LOG, progress.FEATURES]
        lines = [entry for name in names for entry in Page(files.read(folder / name), files.day_of(name)).entries()]
        doomed = [entry for entry in lines if entry.key in marks or entry.turn in marks]
        if not doomed and not is_home:
            return changed
        texts = {entry.id: entry.text.rpartition(": ")[2] for entry in doomed}
        # A line that only closes another repeats its text.
        doomed += [entry for entry in lines if any(texts[id] in entry.text for id in entry.closes if id in texts)]
        keys = {key for entry in doomed for key in (entry.key, entry.id)}
        # What those lines closed stays closed.
        files.drop(folder, marks | keys | {id for entry in doomed for id in entry.closes})
        return changed + writing.remove_lines(folder, names, keys)
