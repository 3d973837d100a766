"""What capture keeps on this machine, outside the repository and the store: its spools and its log of errors."""

import os
import time
from contextlib import suppress
from pathlib import Path

_LOG_BYTES = 256 * 1024


def state_folder() -> Path:
    # Not by platformdirs, which is slow to import and, on macOS, would give the default store's own folder.
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "remanent")


def log_error(cause: str | BaseException) -> None:
    """Never raises: there would be nowhere to say so."""
    with suppress(Exception):
        from remanent.errors import RemanentError
        from remanent.private_files import make_private_folder, open_private

        if not isinstance(cause, str | RemanentError):
            cause = f"{type(cause).__name__}: {cause}"
        from remanent.journal.privacy import plain_line, private

        make_private_folder(state_folder())
        log = state_folder() / "hooks.log"
        if log.exists() and log.stat().st_size > _LOG_BYTES:
            log.replace(log.with_suffix(".log.old"))
        with open(log, "a", encoding="utf-8", opener=open_private) as file:
            file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {plain_line(private(str(cause)), 500)}\n")


def recent_errors(days: float = 7, most: int = 10) -> list[str]:
    """Oldest first."""
    since = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(time.time() - days * 86_400))
    with suppress(OSError):
        lines = (state_folder() / "hooks.log").read_text(encoding="utf-8", errors="replace").splitlines()
        return [line for line in lines if line >= since][-most:]
    return []
