"""Make a project's turns and its journal's lines searchable. The files are the truth; the store follows them."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from remanent import inputs
from remanent.core.intake import add_once
from remanent.core.scope import Scope
from remanent.erasure.apply import erase
from remanent.erasure.policy import Cause
from remanent.errors import InvalidInput, PermissionDenied, StoreError
from remanent.jobs.detached import leave_worker
from remanent.journal.erasure import MARK, finish_forgetting
from remanent.journal.files import disk
from remanent.journal.files.criterion import read_criterion
from remanent.journal.files.entries import TOOLS, Entry
from remanent.journal.project import Project
from remanent.records import Record
from remanent.store import kv, queries
from remanent.store.ledger import Ledger, new_id
from remanent.transcripts.identity import TURN_ID, digest, thread_of, turn_mark
from remanent.transcripts.privacy import private

if TYPE_CHECKING:
    from remanent.journal.capture.spool import Backlog

FORM = "journal"
_BATCH = 500
_WATCHED = 8
"""By name, the last files are the newest days and those that are no day's."""
_GLANCE_SECONDS = 1
_HINDRANCES = (StoreError, PermissionDenied, InvalidInput)


def messages_in(folder: Path, backlog: "Backlog") -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """In batches, with their thread, what the user and the agent said. Tools' output is never stored."""
    session, dropped, criterion = backlog.last.session, disk.dropped(folder), read_criterion(folder)
    thread = thread_of(backlog.last.agent, session)
    spoken = (turn for turn in backlog.turns() if turn.role != "tool" and turn.text)
    while turns := [*islice(spoken, _BATCH)]:
        messages = {}
        for turn in turns:
            text = private(turn.text, backlog.root)
            if (mark := turn_mark(session, turn.role, text)) not in dropped and (text := criterion.censored(text)):
                messages[mark] = {"role": turn.role, "content": text[: inputs.MAX_TEXT], "at": turn.at}
        yield thread, [message | {"id": TURN_ID + mark} for mark, message in messages.items()]


def add_episodes(scope: Scope, folder: Path, backlog: "Backlog") -> None:
    for thread, messages in messages_in(folder, backlog):
        drafts = scope.intake.episodes(messages, thread=thread, at=None)
        with scope.change() as ledger:
            new = [
                draft._replace(record=replace(draft.record, details=draft.record.details | {"journal": str(folder)}))
                for draft in drafts
                if not _episode(ledger, draft.record.details["turn"])
            ]
            add_once(ledger, new, *scope.learning)


def _episode(ledger: Ledger, mark: str) -> str | None:
    """The id of a turn's episode, if it was ever stored."""
    id = ledger.id_for(mark)
    return id if mark and queries.position(ledger.transaction, ledger.space, id) is not None else None


def _versions(folder: Path) -> dict[str, tuple[int, ...]]:
    """Changes whenever one of the files does."""
    with os.scandir(folder) as found:
        return {file.name: _version(file.stat(follow_symlinks=False)) for file in found if file.name != ".lock"}


def _version(stat: os.stat_result) -> tuple[int, ...]:
    return stat.st_mtime_ns, stat.st_size, stat.st_ino


def _checkout(folder: Path) -> int:
    """Changes whenever the branch is switched."""
    with suppress(OSError):
        return (Project(folder.parent).git / "HEAD").stat().st_mtime_ns
    return 0


def index_lines(scope: Scope, folder: Path, *, patient: bool = True) -> bool:
    """Returns whether the files had changed or moved. If not, this costs a look at their dates.

    A line that went missing was deleted by a person, unless the branch was switched: then it stays searchable.
    """
    name = f"{MARK} {folder.stat().st_ino}"  # which a move doesn't change
    finish_forgetting(folder)
    versions = digest(str(sorted(_versions(folder).items())))
    now = {"folder": str(folder), "versions": versions, "checkout": _checkout(folder)}
    with scope.read() as transaction:
        if (before := kv.read(transaction, scope.space, name) or {}) == now:
            return False
    with scope.engine.store.change(scope.space, patient=patient) as ledger:
        transaction, space, lines = ledger.transaction, ledger.space, _lines(folder)
        indexed = [version.record for version in queries.page(transaction, space, form=FORM)]
        if before.get("checkout") == now["checkout"]:
            deleted = set(kv.read(transaction, space, f"{name} lines") or ()) - lines.keys()
            doomed = [record.id for record in indexed if record.details.get("line") in deleted]
            erase(ledger, doomed, Cause.DELETE, "expire")
        there = {record.details.get("line") for record in indexed}
        new = (_record(scope, ledger, folder, entry) for key, entry in reversed(lines.items()) if key not in there)
        ledger.add([record for record in new if record])
        kv.put(transaction, space, name, now)
        kv.put(transaction, space, f"{name} lines", [*lines])
        kv.put(transaction, space, MARK, sorted({str(folder), *(kv.read(transaction, space, MARK) or ())}))
    return True


def _lines(folder: Path) -> dict[str, Entry]:
    from remanent.journal.files import progress
    from remanent.journal.files.reading import Journal

    features = [Entry("Features", feature.text, "") for feature in progress.read_features(folder)]
    logged = [entry for entry in progress.read_log(folder) if not entry.is_untouched]
    criterion, entries = read_criterion(folder), (*features, *logged, *Journal(folder).entries())
    return {entry.key: entry for entry in entries if criterion.allows(entry.text)}


def index_if_free(scope: Scope, folder: Path) -> None:
    """For a reader, which a store that is busy or read-only must not stop. The next one tries again."""
    with suppress(*_HINDRANCES):
        if index_lines(scope, folder, patient=False):
            leave_worker(scope.engine.database, scope.space)


class Follower:
    """Keeps a process that stays, and has its own workers, in step with a journal's files."""

    def __init__(self, scope: Scope, folder: Path) -> None:
        self._scope, self._folder = scope, folder
        self._indexed: dict[str, tuple[int, ...]] = {}
        self._watched: dict[str, tuple[int, ...]] = {}
        self._look_at_all_by = 0.0

    def catch_up(self) -> None:
        with suppress(FileNotFoundError, *_HINDRANCES):
            if self._seems_unchanged():
                return
            watched = {str(self._folder): _version(self._folder.lstat())}
            if (versions := _versions(self._folder)) != self._indexed:
                index_lines(self._scope, self._folder, patient=False)
                self._scope.engine.call_workers()
            watched |= {f"{self._folder}/{name}": versions[name] for name in sorted(versions)[-_WATCHED:]}
            self._indexed, self._watched, self._look_at_all_by = versions, watched, time.monotonic() + _GLANCE_SECONDS

    def _seems_unchanged(self) -> bool:
        """A year of days takes milliseconds to look at. A glance misses only an old day that was edited in place."""
        is_recent = time.monotonic() < self._look_at_all_by
        return is_recent and all(_version(os.lstat(path)) == seen for path, seen in self._watched.items())


def _record(scope: Scope, ledger: Ledger, folder: Path, entry: Entry) -> Record | None:
    episode = _episode(ledger, entry.turn) if entry.is_untouched else None
    if (episode and entry.speaker != TOOLS) or (entry.closes and not entry.weight):
        return None  # it would only repeat its episode, or the line that it closes
    try:
        at = scope.intake.time(f"{entry.day} {entry.time}")
    except InvalidInput:
        at = scope.intake.time(None)
    return Record(
        id=new_id(),
        text=scope.intake.text(entry.text[: inputs.MAX_TEXT], may_be_blank=True),
        kind="episodic",
        at=at,
        metadata={"section": entry.section},
        origin="tool" if episode else "import",  # anyone may have written a cloned journal
        sources=(episode,) if episode else (),
        form=FORM,
        details={"journal": str(folder), "line": entry.key},
    )
