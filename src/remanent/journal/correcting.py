"""When a turn is corrected, so are the lines that were taken from it."""

from collections.abc import Sequence
from pathlib import Path

from remanent.journal.files import disk, progress, writing
from remanent.journal.files.criterion import read_criterion
from remanent.journal.files.entries import DONE, TOOLS, plain_line
from remanent.journal.files.reading import Journal
from remanent.journal.selection import roles
from remanent.journal.selection.points import Point
from remanent.records import Record
from remanent.text.words import term_ids
from remanent.transcripts.privacy import private


def correct_in_journal(record: Record, corrected: str, folders: Sequence[str]) -> None:
    """Statements that the correction leaves as they were keep their lines, and so do lines that a person edited."""
    before, after = (_points(text, record.speaker or "") for text in (record.text, corrected))
    gone, unsaid = before.keys() - after.keys(), term_ids(record.text) - term_ids(corrected)
    for folder in map(Path, folders):
        entries = Journal(folder).entries()
        lines = [entry for entry in entries if entry.turn == record.details["turn"] and entry.speaker != TOOLS]
        if not lines:
            continue
        # A language model's line is in words of its own.
        wrong = [each for each in lines if each.is_untouched and (each.text in gone or unsaid & term_ids(each.text))]
        closed = tuple(id for entry in wrong for id in entry.closes)
        right = [
            lines[0]._replace(section=section, text=text, weight=point.weight, closes=closed if section == DONE else ())
            for text, point in after.items()
            if (section := point.section) and text not in before
        ]
        with disk.locked(folder):
            writing.remove_lines(folder, [*disk.day_files(folder), progress.LOG], {entry.key for entry in wrong})
        if right:
            criterion = read_criterion(folder)
            writing.append(folder, [entry for entry in right if criterion.allows(entry.text)])
        writing.condense(folder)


def _points(text: str, speaker: str) -> dict[str, Point]:
    return {plain_line(point.line): point for point in roles.points_of(roles.judge(private(text), speaker), speaker)}
