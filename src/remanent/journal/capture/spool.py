"""Turns that wait to be captured, and how far each transcript has been read.

The journal and each store have a spool of their own, so that neither waits for the other. A note points at a
transcript. It holds text, masked, only where the transcript may not, and is deleted once it has been dealt with.
"""

import json
import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from remanent.journal.state import drawer, log_error
from remanent.private_files import make_private_folder, write_private
from remanent.transcripts import opencode
from remanent.transcripts.identity import digest, turn_mark
from remanent.transcripts.privacy import ReplyMasker, private
from remanent.transcripts.reader import Reader
from remanent.transcripts.turns import Role, Turn

_REMEMBERED = 40


@dataclass
class Note:
    agent: str
    session: str
    root: str
    at: float
    moment: str
    """One of "prompt", "turn" and "end"."""
    transcript: str = ""
    said: list[tuple[Role, str]] = field(default_factory=list)
    tools: list[Any] = field(default_factory=list)
    """The calls between the prompt and the reply, from an agent that has no transcript."""


@dataclass
class Cursor:
    offset: int = 0
    last_bytes: str = ""
    """A hash of what lies just before `offset`, to notice a transcript that was written anew."""
    seen: list[str] = field(default_factory=list)
    early: list[str] = field(default_factory=list)
    """Turns taken from an event before the transcript had them."""
    tasks: dict[str, str] = field(default_factory=dict)
    asked: str | None = None
    """The kind of secret that the last reply asked for."""


_Saved = TypeVar("_Saved", Note, Cursor)


def _load(path: Path, kind: type[_Saved]) -> _Saved | None:
    with suppress(FileNotFoundError):
        try:
            return kind(**json.loads(path.read_bytes()))
        except (ValueError, TypeError):
            log_error(f"{path.name} in the spool was damaged, and has been discarded.")
            path.unlink()
    return None


def _save(path: Path, saved: Note | Cursor) -> None:
    write_private(path, json.dumps(asdict(saved)).encode())


def _spools(folder: Path) -> Path:
    return drawer("spools", folder)


def _marked(note: Note) -> list[tuple[str, Role, str]]:
    return [(turn_mark(note.session, role, text), role, text) for role, text in note.said]


def unspool(folder: Path, marks: set[str]) -> list[Path]:
    """Take these turns' text out of every spool of a journal, and return the notes that changed."""
    changed = []
    for path in _spools(folder).glob("*/*.note"):
        if (note := _load(path, Note)) and any(mark in marks for mark, _, _ in _marked(note)):
            note.tools = []
            note.said = [(role, text) for mark, role, text in _marked(note) if mark not in marks]
            _save(path, note)
            changed.append(path)
    return changed


class Backlog:
    """What one session has said since it was last captured."""

    def __init__(self, notes: list[Note], cursor: Cursor) -> None:
        self.notes, self.cursor, self.last = notes, cursor, notes[-1]
        self.root = Path(self.last.root)

    def turns(self) -> Iterator[Turn]:
        """Moves the cursor on as it goes. Turns from a transcript have yet to go through `private`."""
        masker = ReplyMasker(self.cursor.asked)
        yield from masker.masked(self._new_turns())
        self.cursor.asked = masker.asked

    def _new_turns(self) -> Iterator[Turn]:
        cursor, latest = self.cursor, deque[Turn](maxlen=_REMEMBERED)
        for turn in self._transcribed():
            if cursor.early and turn.role != "tool" and turn.text and (mark := self.mark(turn)) in cursor.early:
                cursor.early.remove(mark)
                turn = turn._replace(text="")
            if turn.role != "tool" and turn.text:
                latest.append(turn)
            yield turn
        cursor.seen += map(self.mark, latest)
        for note in self.notes:
            marked = _marked(note)
            if cursor.offset:  # the transcript has the prompts, and may lack only the last reply
                marked = [each for each in marked if each[1] != "user" and note is self.last]
            if all(mark in cursor.seen for mark, _, _ in marked) and not note.tools:
                continue
            at = (latest and latest[-1].at) or datetime.fromtimestamp(note.at, UTC)
            for mark, role, text in marked:
                cursor.seen.append(mark)
                cursor.early.append(mark)
                yield Turn(note.session, role, text, at)
                if role == "user":
                    yield from (turn._replace(at=at) for turn in opencode.turns(note.tools, note.session))
        del cursor.seen[:-_REMEMBERED], cursor.early[:-_REMEMBERED]

    def mark(self, turn: Turn) -> str:
        return turn_mark(self.last.session, turn.role, private(turn.text, self.root))

    def _transcribed(self) -> Iterator[Turn]:
        cursor = self.cursor
        if not (path := next((note.transcript for note in reversed(self.notes) if note.transcript), "")):
            return
        if not Path(path).is_file():
            if cursor.offset or any(note.said for note in self.notes):  # a session in which nothing was said has none
                log_error(f"The transcript {path} is not a file, so only the event's own text was captured.")
            return
        with Path(path).open("rb") as file:

            def last_bytes(offset: int) -> str:
                file.seek(max(offset - 256, 0))
                return digest(file.read(min(offset, 256)).hex())

            offset = cursor.offset if last_bytes(cursor.offset) == cursor.last_bytes else 0
            file.seek(offset)
            reader = Reader(file, offset, self.last.session)
            yield from reader
            cursor.offset, cursor.last_bytes = reader.offset, last_bytes(reader.offset)
        if reader.damaged:
            log_error(f"{reader.damaged} lines of the transcript {path} are not JSON, and were skipped.")


class Spool:
    def __init__(self, folder: Path, destination: str) -> None:
        self._folder = _spools(folder) / digest(destination, 16)

    def put(self, note: Note) -> None:
        _save(self._folder / f"{note.at:020.6f}-{os.urandom(4).hex()}.note", note)

    def others_wait(self, *known: "Spool") -> bool:
        """Whether turns of the same journal wait for some other destination."""
        ours = {spool._folder for spool in (self, *known)}
        return any(path.parent not in ours for path in self._folder.parent.glob("*/*.note"))

    def _waiting(self) -> list[dict[Path, Note]]:
        """By session. A prompt waits for its reply."""
        sessions: dict[str, dict[Path, Note]] = {}
        for path in sorted(self._folder.glob("*.note")):
            if note := _load(path, Note):
                sessions.setdefault(note.session, {})[path] = note
        given_up_before = datetime.now().timestamp() - 3600
        return [
            notes
            for notes in sessions.values()
            if (last := [*notes.values()][-1]).moment != "prompt" or last.at < given_up_before
        ]

    def drain(self, capture: Callable[[Backlog], Any], *, wait: bool = False) -> list[Exception]:
        """One process at a time does this; the others leave their notes to it. What fails stays for the next."""
        from filelock import FileLock, Timeout

        failures: dict[Path, Exception] = {}
        # A note that came as we were leaving found the lock held, so look once more after letting go.
        while any(failures.keys().isdisjoint(notes) for notes in self._waiting()):
            make_private_folder(self._folder)
            try:
                with FileLock(self._folder / "lock", timeout=-1 if wait else 0, mode=0o600):
                    for notes in filter(failures.keys().isdisjoint, self._waiting()):
                        try:
                            self._take(notes, capture)
                        except Exception as error:  # one session's trouble must not hold up the others
                            log_error(error)
                            failures[next(iter(notes))] = error
            except Timeout:
                break
        return [*failures.values()]

    def _take(self, notes: dict[Path, Note], capture: Callable[[Backlog], Any]) -> None:
        path = self._folder / f"{digest(next(iter(notes.values())).session, 16)}.cursor"
        backlog = Backlog([*notes.values()], _load(path, Cursor) or Cursor())
        capture(backlog)
        _save(path, backlog.cursor)
        for note in notes:
            note.unlink(missing_ok=True)
