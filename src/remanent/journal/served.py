"""A server can't reach the journals on this machine, so its client takes erasures and corrections to them."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from remanent.errors import PermissionDenied, RemanentWarning
from remanent.journal.erasure import forget_in_journal, warn_of_removal
from remanent.journal.places import holds_journal, store_name
from remanent.journal.project import find_project
from remanent.journal.state import drawer
from remanent.private_files import write_private
from remanent.records import Record
from remanent.transcripts.identity import digest


def _senders(server: str, space: str) -> Path:
    return drawer("servers", f"{store_name(server)} {space}")


def note_sender(server: str, space: str, folder: Path) -> None:
    if not (path := _senders(server, space) / f"{digest(str(folder), 16)}.journal").exists():
        write_private(path, os.fsencode(folder))


def journals_of(server: str, space: str) -> list[str]:
    """Those whose turns were sent there, and the current project's if it belongs there."""
    folders = {os.fsdecode(path.read_bytes()) for path in _senders(server, space).glob("*.journal")}
    if (project := find_project()) and holds_journal(project, server, space):
        folders.add(str(project.folder))
    return sorted(folders)


@contextmanager
def followed(messages: Callable[[], list[Record]], folders: list[str], *, corrects: bool) -> Iterator[None]:
    """The turns are compared before and after, since only the server knows all that an erasure takes with it."""
    try:
        before = [record for record in messages() if "turn" in record.details] if folders else []
    except PermissionDenied:
        before = []
        kept = "This token may not read, so the journal keeps its lines. Delete them from its files."
        warnings.warn(kept, RemanentWarning, stacklevel=1)
    yield
    after = {record.id: record.text for record in messages()} if before else {}
    changed = [record for record in before if after.get(record.id) != record.text]
    if corrects:
        from remanent.journal.correcting import correct_in_journal

        for record in (each for each in changed if each.id in after):
            correct_in_journal(record, after[record.id], folders)
    else:
        warn_of_removal(forget_in_journal(changed, folders))
