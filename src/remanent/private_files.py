"""Files and folders that only their owner can read."""

import os
from pathlib import Path


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, 0o600)


def write_private(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Durably, and whole or not at all. Without `replace`, a file that is already there stays."""
    make_private_folder(path.parent)
    partial = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        with open(partial, "xb", opener=open_private) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replace:
            partial.replace(path)
        else:
            os.link(partial, path)
    except FileExistsError:
        pass
    finally:
        partial.unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
