"""The space that a project's memories go in. Its name is noted within the project, and so moves with it."""

import os
import re
from contextlib import suppress
from pathlib import Path

from remanent.journal.project import FOLDER, Project
from remanent.private_files import write_private
from remanent.transcripts.identity import digest

IN_JOURNAL = ".space"
_IN_GIT = "remanent-space"
_ORIGIN = r'(?m)^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(.*)'
_ANY_NAME = r"projects/[\w.-]*-[0-9a-f]+"
_RANDOM_NAME = r"projects/[\w.-]*-[0-9a-f]{12}"  # a downloaded folder can't name a space that it has guessed


def chosen_space(given: str | None, project: Project | None) -> str:
    if given is not None:
        return given
    if named := os.environ.get("REMANENT_SPACE"):
        return named
    return project_space(project) if project and project.has_journal else "default"


def project_space(project: Project) -> str:
    in_git, in_journal = project.shared_git / _IN_GIT, project.main / FOLDER / IN_JOURNAL
    note, form = (in_git, _ANY_NAME) if project.shared_git.is_dir() else (in_journal, _RANDOM_NAME)
    if name := _noted(note, form):
        return name
    stem = "projects/" + re.sub(r"[^\w.-]", "", project.main.name)
    origin = re.search(_ORIGIN, _read(project.shared_git / "config"))
    by_place = f"{stem}-{digest(f'{project.main} {origin and origin[1]}')}"
    # Cloned again to the same place, a repository finds its memories. So does a folder after `git init`.
    name = by_place if origin else _noted(in_journal, _RANDOM_NAME) or f"{stem}-{os.urandom(6).hex()}"
    if note.parent.is_dir():
        with suppress(OSError):
            write_private(note, f"{name}\n".encode(), replace=False)
    return _noted(note, form) or by_place


def _noted(path: Path, form: str) -> str:
    name = _read(path).strip()
    return name if re.fullmatch(form, name) else ""


def _read(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            return path.read_text(encoding="utf-8-sig", errors="replace")
    return ""
