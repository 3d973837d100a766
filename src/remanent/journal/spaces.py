"""The name of a project's space. It is noted within the project, and so moves with it; a copy gets its own."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from remanent.journal.project import FOLDER, Project
from remanent.journal.state import drawer
from remanent.private_files import write_private
from remanent.transcripts.identity import digest

IN_JOURNAL = ".space"
_IN_GIT = "remanent-space"
_ORIGIN = r'(?m)^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(.*)'
_ANY_NAME = r"projects/[\w.-]*-[0-9a-f]+"
_RANDOM_NAME = r"projects/[\w.-]*-[0-9a-f]{12}"  # a downloaded folder can't name a space that it has guessed


class _Trail(NamedTuple):
    """Kept beside the note of the name."""

    note: str = ""
    """Where that note was last seen."""
    journals: tuple[str, ...] = ()
    """Every folder where the project's journal has been."""


def project_space(project: Project) -> str:
    note = _note_of(project)
    name, trail = _noted(note), _trail(note)
    if name and trail.note == str(note) and str(project.folder) in trail.journals and not _is_taken(name, note, trail):
        return name
    stem = "projects/" + re.sub(r"[^\w.-]", "", project.main.name)
    origin = re.search(_ORIGIN, _read(project.shared_git / "config"))
    by_place = f"{stem}-{digest(f'{project.main} {origin and origin[1]}')}"
    if is_new := not name:
        # Cloned again to the same place, a repository finds its memories. So does a folder after `git init`.
        before_git = project.main / FOLDER / IN_JOURNAL
        name = by_place if origin else _noted(before_git) or f"{stem}-{os.urandom(6).hex()}"
        trail = _Trail() if origin else _trail(before_git)
    if _is_taken(name, note, trail):
        name, trail = f"{stem}-{digest(f'{name} {project.main}', 12)}", _Trail()
    if note.parent.is_dir():
        with suppress(OSError):
            write_private(note, f"{name}\n".encode(), replace=not is_new)
            trail = _Trail(str(note), tuple(sorted({*trail.journals, str(project.folder)})))
            write_private(_trail_file(note), json.dumps(trail).encode())
            write_private(_last_seen(_noted(note)), json.dumps(trail).encode())
    return (_noted(note) or by_place) if is_new else name


def other_journals(project: Project) -> list[str]:
    """Where its journal was before a move, and where its worktrees have theirs."""
    return [folder for folder in _trail(_note_of(project)).journals if folder != str(project.folder)]


def _is_taken(name: str, note: Path, trail: _Trail) -> bool:
    """Whether another project that still stands has this name: then this one is a copy, and has not just moved."""
    for other in (Path(each.note) for each in (trail, _read_trail(_last_seen(name))) if each.note):
        with suppress(OSError):
            if _noted(other) == name and not other.parent.parent.samefile(note.parent.parent):
                return True
    return False


def _note_of(project: Project) -> Path:
    return project.shared_git / _IN_GIT if project.shared_git.is_dir() else project.main / FOLDER / IN_JOURNAL


def _noted(note: Path) -> str:
    name = _read(note).strip()
    return name if re.fullmatch(_ANY_NAME if note.name == _IN_GIT else _RANDOM_NAME, name) else ""


def _last_seen(name: str) -> Path:
    """A copy's own trail can't tell where the original has moved to since."""
    return drawer("projects", name) / "trail"


def _trail_file(note: Path) -> Path:
    return note.with_name(f"{note.name}-trail")


def _trail(note: Path) -> _Trail:
    return _read_trail(_trail_file(note))


def _read_trail(path: Path) -> _Trail:
    with suppress(ValueError, TypeError, RecursionError):
        note, journals = json.loads(_read(path))
        return _Trail(str(note), tuple(map(str, journals)))
    return _Trail()


def _read(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            return path.read_text(encoding="utf-8-sig", errors="replace")
    return ""
