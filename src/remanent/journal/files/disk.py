"""Read and change the files of a journal's folder. It may come from a stranger's clone, so no link is followed."""

import os
import stat
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from remanent.errors import InvalidInput, RemanentWarning, StoreBusy, StoreError
from remanent.journal.project import is_day_file
from remanent.private_files import written_whole

MAX_FILE = 8 * 1024 * 1024
DROPPED = ".dropped"
_PATIENCE_SECONDS = 60


def read_strictly(path: Path | str) -> str:
    """A file that isn't there is empty. Paths and text mode would double the time that a year of days takes."""
    try:
        found = os.lstat(path)
        if not stat.S_ISREG(found.st_mode):
            raise _unreadable(path, "it is a link or a folder. Make it a file")
        if found.st_size > MAX_FILE:
            raise _unreadable(path, f"it has over {MAX_FILE:,} bytes. Move some of it elsewhere")
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            text = file.read().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except (UnicodeError, OSError) as error:
        raise _unreadable(path, f"{error}. Save it as UTF-8 text") from error
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _unreadable(path: Path | str, why: str) -> InvalidInput:
    return InvalidInput(f"{Path(path).name} in the journal can't be read: {why}.")


def read(path: Path | str) -> str:
    """One bad file doesn't hide the others."""
    try:
        return read_strictly(path)
    except InvalidInput as error:
        warnings.warn(str(error), RemanentWarning, stacklevel=1)
        return ""


def day_files(folder: Path) -> list[str]:
    """Their names, newest first."""
    names = os.listdir(folder) if folder.is_dir() and not folder.is_symlink() else []  # noqa: PTH208 - thrice as fast
    return sorted(filter(is_day_file, names), reverse=True)


def day_of(name: str) -> str:
    """Empty for the other files."""
    return name[:10] if is_day_file(name) else ""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Held for every change, and never while a model is at work."""
    from filelock import FileLock, Timeout

    if folder.is_symlink():
        raise InvalidInput(f"{folder.name} is a link, which is never followed. Make it a folder.")
    try:
        folder.mkdir(exist_ok=True)
        with FileLock(folder / ".lock", timeout=_PATIENCE_SECONDS):
            yield
    except Timeout as error:
        raise StoreBusy("Another process has held the journal for a minute. End it, and try again.") from error
    except OSError as error:
        raise StoreError(f"The journal can't be written: {error}. Check the folder's permissions.") from error


def replace(path: Path, text: str) -> None:
    """Whole or not at all, and with the permissions that the file had."""
    with written_whole(path, mode=0o666) as file:
        if path.exists():
            Path(file.name).chmod(path.stat().st_mode)
        file.write(text.encode())


def rewrite(path: Path, change: Callable[[str], str]) -> bool:
    """Returns whether the file changed. Editors take no lock, so if one saved meanwhile, start again from that."""
    while (new := change(old := read_strictly(path))) != old:
        if read_strictly(path) == old:
            replace(path, new)
            return True
    return False


def dropped(folder: Path) -> set[str]:
    return set(read(folder / DROPPED).split())


def drop(folder: Path, marks: set[str]) -> None:
    """Note the keys of lines and the marks of turns that must never come back."""
    rewrite(folder / DROPPED, lambda old: "".join(f"{mark}\n" for mark in sorted(marks.union(old.split()))))


def undrop(folder: Path, mark: str) -> None:
    rewrite(folder / DROPPED, lambda old: old.replace(f"{mark}\n", ""))
