"""What capture keeps on this machine, outside the repository and the store: spools, choices and a log of errors."""

import os
import time
from contextlib import suppress
from pathlib import Path

from remanent.journal.project import Project
from remanent.transcripts.identity import digest

_LOG_BYTES = 256 * 1024


def state_folder() -> Path:
    # Not by platformdirs, which is slow to import and, on macOS, would give the default store's own folder.
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "remanent")


def drawer(topic: str, about: object) -> Path:
    """The folder for what is kept about one project, journal or server."""
    return state_folder() / topic / digest(str(about), 16)


def opt_in(project: Project) -> None:
    """Let hooks that were installed for every repository work in this one. A clone's own files can't say so."""
    from remanent.private_files import write_private

    write_private(drawer("opted-in", project.main) / "yes", b"")


def has_opted_in(project: Project) -> bool:
    return project.has_journal and (drawer("opted-in", project.main) / "yes").exists()


def _log() -> Path:
    return state_folder() / "hooks.log"


def log_error(cause: str | BaseException) -> None:
    """Never raises: there would be nowhere to say so."""
    with suppress(Exception):
        from remanent.errors import RemanentError
        from remanent.journal.files.entries import plain_line
        from remanent.private_files import make_private_folder, open_private
        from remanent.transcripts.privacy import private

        if not isinstance(cause, str | RemanentError):
            cause = f"{type(cause).__name__}: {cause}"
        make_private_folder(state_folder())
        if _log().exists() and _log().stat().st_size > _LOG_BYTES:
            clear_errors()
        with open(_log(), "a", encoding="utf-8", opener=open_private) as file:
            file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {plain_line(private(str(cause)), 500)}\n")


def clear_errors() -> None:
    """They stay in hooks.log.old. A cause that is still there is logged again at the next event."""
    with suppress(OSError):
        _log().replace(_log().with_suffix(".log.old"))


def recent_errors(most: int = 10) -> list[str]:
    """Those of the last week, oldest first."""
    since = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(time.time() - 7 * 86_400))
    with suppress(OSError):
        lines = _log().read_text(encoding="utf-8", errors="replace").splitlines()
        return [line for line in lines if line >= since][-most:]
    return []
