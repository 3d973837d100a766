"""When records are forgotten, their lines in the journal go too."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from remanent.records import Record

MARK = "journal"
"""A space that indexes a journal has this mark."""


def forget_in_journal(records: Sequence[Record]) -> list[Path]:
    """Remove the lines that came from these records, or that they index, for good. Returns the files that changed."""
    marks: dict[str, set[str]] = {}
    for record in records:
        if (folder := record.details.get("journal")) and (
            mark := record.details.get("turn", record.details.get("line"))
        ):
            marks.setdefault(folder, set()).add(mark)
    return [path for folder in marks for path in _forget(Path(folder), marks[folder])]


def _forget(folder: Path, marks: set[str]) -> list[Path]:
    from remanent.journal import files, progress, spool
    from remanent.journal.entries import Page
    from remanent.journal.project import LONG_MEMORY

    changed = spool.unspool(folder, marks)
    if not folder.is_dir():
        return changed
    with files.locked(folder):
        days = {name: name[:10] for name in files.day_files(folder)}
        days |= dict.fromkeys((LONG_MEMORY, progress.LOG, progress.FEATURES), "")
        lines = [entry for name, day in days.items() for entry in Page(files.read(folder / name), day).entries()]
        doomed = [entry for entry in lines if entry.key in marks or entry.turn in marks]
        texts = {entry.id: entry.text.rpartition(": ")[2] for entry in doomed}
        # A line that only closes another repeats its text.
        doomed += [entry for entry in lines if any(texts[id] in entry.text for id in entry.closes if id in texts)]
        keys = {key for entry in doomed for key in (entry.key, entry.id)}
        # What those lines closed stays closed.
        files.drop(folder, marks | keys | {id for entry in doomed for id in entry.closes})
        for name, day in days.items():
            if files.read(folder / name) and files.rewrite(folder / name, partial(_without, keys, day)):
                changed.append(folder / name)
    return changed


def _without(keys: set[str], day: str, text: str) -> str:
    from remanent.journal.entries import Page

    page = Page(text, day)
    before = str(page)
    page.remove(keys)
    return text if str(page) == before else str(page)
