"""The two places where notes are kept: the store, and a plain folder. A path is the names below /memories."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path

from remanent import inputs
from remanent.errors import InvalidInput, StoreError
from remanent.private_files import make_private_folder, write_private
from remanent.security.masking import mask
from remanent.working.port import Change, Port, edit, renew
from remanent.working.values import Address, Put

Names = tuple[str, ...]
_LOCK_SECONDS = 120
_MAX_READ = 4 * inputs.MAX_TEXT


class StoredFiles:
    """A folder exists for as long as there is a file in it."""

    def __init__(self, memory: Port, ttl: float | None) -> None:
        self._memory = memory
        self._ttl = ttl

    @contextmanager
    def opened(self) -> Iterator[None]:
        yield

    def is_folder(self, path: Names) -> bool:
        return not path or bool(self._memory.read_entries("file", path, deep=True, limit=1))

    def is_file(self, path: Names) -> bool:
        return bool(path and self._memory.read_entries("file", path[:-1], key=path[-1]))

    def sizes(self, folder: Names) -> dict[Names, int]:
        entries = self._memory.read_entries("file", folder, deep=True)
        return {(*entry.path, entry.key): len(entry.text.encode()) for entry in entries}

    def read(self, path: Names) -> str | None:
        found = self._memory.read_entries("file", path[:-1], key=path[-1])
        renew(self._memory, "file", found)
        return found[0].text if found else None

    def edit(self, path: Names, change: Change) -> None:
        edit(self._memory, "file", path[:-1], path[-1], change, self._ttl)

    def delete(self, path: Names) -> None:
        self._memory.erase_entries("file", [Address(path), *(Address(path[:-1], name) for name in path[-1:])])

    def rename(self, old: Names, new: Names) -> None:
        puts = []
        read = self._memory.read_entries
        for entry in read("file", old[:-1], key=old[-1]) or read("file", old, deep=True):
            *path, key = (*new, *(*entry.path, entry.key)[len(old) :])
            puts.append(
                Put(tuple(path), key, entry.text, ttl=self._ttl, expected=entry.version, moved_from=entry.address)
            )
        self._memory.put_entries("file", puts)


class FolderFiles:
    """Files in `base`/memories, where the SDK's own tool keeps them. No link below that is ever followed."""

    def __init__(self, base: Path, ttl: float | None) -> None:
        self._base = base.expanduser().absolute()
        self._root = self._base / "memories"
        self._ttl = ttl

    @contextmanager
    def opened(self) -> Iterator[None]:
        """One command at a time, among all processes."""
        from filelock import FileLock

        try:
            make_private_folder(self._root)
            with FileLock(self._base / ".memories.lock", timeout=_LOCK_SECONDS, mode=0o600):
                self._expire()
                yield
        except OSError as error:
            raise StoreError(f"The notes can't be used ({error.strerror}). Check the name and the folder.") from error

    def _expire(self) -> None:
        if self._ttl:
            for file in self._files(self._root):
                if file.stat().st_mtime < time.time() - self._ttl:
                    file.unlink()

    def _files(self, folder: Path) -> list[Path]:
        found = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
        return [file for file in found if file.is_file() and not file.is_symlink()]

    def _place(self, path: Names) -> Path:
        place = (root := self._root.resolve()).joinpath(*path)
        if not place.is_relative_to(root) or any(each.is_symlink() for each in (place, *place.parents)):
            raise InvalidInput("This path leads through a link, which could leave /memories. Use another path.")
        return place

    def is_folder(self, path: Names) -> bool:
        return self._place(path).is_dir()

    def is_file(self, path: Names) -> bool:
        return self._place(path).is_file()

    def sizes(self, folder: Names) -> dict[Names, int]:
        root = self._place(())
        return {file.relative_to(root).parts: file.stat().st_size for file in self._files(self._place(folder))}

    def read(self, path: Names) -> str | None:
        if not (file := self._place(path)).is_file():
            return None
        if file.stat().st_size > _MAX_READ:
            raise InvalidInput(f"This file is larger than {_MAX_READ // 10**6} MB, so it can't be read as a note.")
        content = file.read_bytes()
        if self._ttl:
            file.touch()
        try:
            return mask(StringIO(content.decode(json.detect_encoding(content)), newline=None).read())
        except UnicodeError as error:
            raise InvalidInput("This file is not Unicode text, so it can't be read. Save it as UTF-8.") from error

    def edit(self, path: Names, change: Change) -> None:
        write_private(self._place(path), mask(change(self.read(path))).encode())

    def delete(self, path: Names) -> None:
        place = self._place(path)
        if place.is_dir():
            shutil.rmtree(place)
        else:
            place.unlink()
        self._drop_empty(place.parent if path else place)

    def rename(self, old: Names, new: Names) -> None:
        source, target = self._place(old), self._place(new)
        make_private_folder(target.parent)
        source.rename(target)
        self._drop_empty(source.parent)

    def _drop_empty(self, folder: Path) -> None:
        """A view lists only files and what holds them, so an empty folder would block a name unseen."""
        while folder != self._root.resolve() and not any(folder.iterdir()):
            folder.rmdir()
            folder = folder.parent
