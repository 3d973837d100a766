"""The files that a path stands for: itself, a folder's, or a ZIP's."""

import functools
import gzip
import io
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

import zstandard

from remanent.errors import InvalidInput
from remanent.transfer.importers.items import Skip

MAX_EXPANSION = 250  # exports pack about 5 to 1
MAX_DEPTH = 3
_ALWAYS_UNPACKED = 16_000_000
_IN_MEMORY = 4_000_000
_PACKED = (".zip", ".zst", ".gz")  # a .docx is a ZIP too, but holds nothing to import
_ZSTD = b"\x28\xb5\x2f\xfd"
_ZSTD_STEP = 1024  # which unpacks to at most 32 MB
_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_NOT_THE_USERS = ("__MACOSX", "node_modules", "__pycache__")
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, zstandard.ZstdError)


class Unreadable(InvalidInput):
    """A file is not in a format that we read. In a folder or a ZIP, it is skipped."""


class Unknown(Unreadable):
    """A file is of another kind, so its message goes on to say which kinds are read."""


class _PastLimit(InvalidInput):
    """It stops an import, however deep in a ZIP it is met."""


@dataclass(frozen=True)
class File:
    name: str
    """Its path within the folder or the ZIP."""
    folder: str
    """The name of the folder or the ZIP that it is directly in."""
    modified: str
    opener: Callable[[], IO[bytes]]
    named: bool = False
    """Whether the user named this very file."""

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.lower())

    @contextmanager
    def binary(self) -> Iterator[io.BufferedReader]:
        with _explained(self.name), io.BufferedReader(cast(Any, self.opener())) as stream:
            yield stream

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise Unreadable(f"{name} is not Unicode text, or is cut off. Save it as UTF-8.") from error
    except OSError as error:
        raise Unreadable(f"{name} can't be read ({error.strerror}). Check its path and its permissions.") from error
    except _DAMAGE as error:
        raise InvalidInput(f"{name} is damaged or cut off ({error}). Download or copy it again.") from error


@dataclass
class _Room:
    """How much one packed file may unpack to, with all the packed files in it."""

    name: str
    left: int

    def take(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise _PastLimit(
                f"{self.name} unpacks to over {MAX_EXPANSION} times its size, as a ZIP bomb does. "
                "If you trust it, unpack it yourself and import that."
            )


def files_at(path: Path, archives: ExitStack) -> list[File | Skip]:
    """`archives` keeps any ZIP open."""
    with _explained(str(path)):
        if path.is_dir():
            return list(_folder(path, archives))
        path.stat()
        if not path.is_file():
            raise InvalidInput(f"{path} is a pipe or a device, and an import reads twice. Save it to a file first.")
        found = list(_file(path, path.name, archives))
        return [
            replace(each, named=True) if isinstance(each, File) and each.name == path.name else each for each in found
        ]


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name in _NOT_THE_USERS


def _folder(root: Path, archives: ExitStack) -> Iterator[File | Skip]:
    waiting = [(root, "")]
    while waiting:
        folder, prefix = waiting.pop()
        inner = []
        try:
            for path in sorted(folder.iterdir()):
                name = prefix + path.name
                if _is_hidden(path.name) or path.is_symlink():  # a link may lead out of the folder
                    yield Skip("hidden file or link", name)
                elif path.is_dir():
                    inner.append((path, f"{name}/"))
                elif path.is_file():
                    is_packed = path.suffix.lower() in _PACKED
                    yield from _file(path, name, archives) if is_packed else [_plain(path, name)]
        except PermissionError as error:
            raise InvalidInput(f"{error.filename} can't be read ({error.strerror}). Allow it, or move it.") from error
        waiting += reversed(inner)


def _plain(path: Path, name: str) -> File:
    shown, folder = (os.fsencode(each).decode(errors="replace") for each in (name, path.absolute().parent.name))
    return File(shown, folder, datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(), lambda: path.open("rb"))


def _file(path: Path, name: str, archives: ExitStack) -> Iterator[File | Skip]:
    file = _plain(path, name)
    return _unpacked(file, _Room(file.name, max(_ALWAYS_UNPACKED, path.stat().st_size * MAX_EXPANSION)), 0, archives)


def _unpacked(file: File, room: _Room, depth: int, archives: ExitStack) -> Iterator[File | Skip]:
    """`depth` is the number of ZIPs that it is in."""
    with file.binary() as stream:
        start = stream.read(4)
    with _explained(file.name):
        if start in _ZIP:
            yield from _members(_archive(file, depth, archives), file, room, depth + 1, archives)
        elif start == _ZSTD:  # as Codex keeps idle transcripts
            yield _decompressed(file, room)
        elif start.startswith(_GZIP):
            yield _gunzipped(file, room)
        else:
            yield file


def _archive(file: File, depth: int, archives: ExitStack) -> zipfile.ZipFile:
    if depth == MAX_DEPTH:
        raise _PastLimit(f"{file.name} is a ZIP within {depth} others. Unpack it yourself and import that.")
    stream = archives.enter_context(file.opener())
    if depth:  # reading a ZIP takes seeks, and each one back in a packed stream would unpack it from its start
        copy = archives.enter_context(tempfile.SpooledTemporaryFile(_IN_MEMORY))  # noqa: SIM115
        shutil.copyfileobj(stream, copy)
        stream = copy
    return archives.enter_context(zipfile.ZipFile(stream))


def _decompressed(file: File, room: _Room) -> File:
    def opener() -> IO[bytes]:
        return zstandard.ZstdDecompressor().stream_reader(file.opener(), read_across_frames=True)

    # That reader takes a cut-off file for a whole one, so go through it once in a way that tells.
    frame = zstandard.ZstdDecompressor().decompressobj()
    with file.binary() as stream:
        while piece := (frame.eof and frame.unused_data) or stream.read(_ZSTD_STEP):
            frame = zstandard.ZstdDecompressor().decompressobj() if frame.eof else frame
            room.take(len(frame.decompress(piece)))
    if not frame.eof:
        raise EOFError("it ends early")
    return replace(file, opener=opener)


def _gunzipped(file: File, room: _Room) -> File:
    def opener() -> IO[bytes]:
        stream = gzip.GzipFile(fileobj=(packed := file.opener()))
        stream.myfileobj = cast(Any, packed)  # which it then closes with itself
        return cast(IO[bytes], stream)

    with opener() as stream:
        while piece := stream.read(1 << 20):
            room.take(len(piece))
    return replace(file, opener=opener)


def _members(
    archive: zipfile.ZipFile, file: File, room: _Room, depth: int, archives: ExitStack
) -> Iterator[File | Skip]:
    members = sorted((each for each in archive.infolist() if not each.is_dir()), key=lambda each: each.filename)
    room.take(sum(member.file_size for member in members))  # `zipfile` never gives more than a member declares
    for member in members:
        name, parts = f"{file.name}/{member.filename}", member.filename.split("/")
        if any(map(_is_hidden, parts)):
            yield Skip("hidden file or link", name)
            continue
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInput(f"{file.name} has a password or an unusual compression. Unpack it, and import that.")
        try:
            modified = datetime(*member.date_time).isoformat()
        except ValueError:
            modified = file.modified
        folder = parts[-2] if parts[1:] else PurePosixPath(file.name).stem
        inner = File(name, folder, modified, functools.partial(archive.open, member))
        try:
            yield from list(_unpacked(inner, room, depth, archives)) if inner.path.suffix in _PACKED else [inner]
        except _PastLimit:
            raise
        except InvalidInput as error:
            yield Skip("unreadable file", str(error))
