"""Open a path for an export, without destroying anything else."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from remanent.errors import InvalidInput
from remanent.private_files import written_whole
from remanent.transfer import bundle_format, plain_exports

_STARTS = (bundle_format.MAGIC, plain_exports.MARKDOWN_START.encode())
_TELLING_BYTES = 8192


def is_standard_output(place: str) -> bool:
    with suppress(OSError, ValueError, AttributeError):  # a program with no console has no `sys.stdout`
        return place == "-" or os.path.samestat(Path(place).stat(), os.fstat(sys.stdout.fileno()))
    return False


@contextmanager
def opened(place: str, store_folder: Path) -> Iterator[IO[bytes]]:
    """A file appears whole or not at all, and only its owner can read it. A pipe or a device is written through."""
    path = Path(place).expanduser()
    try:
        if is_standard_output(place):
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():
            with path.open("wb") as file:
                yield file
        else:
            target = Path(os.path.realpath(path))
            _check_replaceable(target, store_folder)
            with written_whole(target) as file:
                yield file
                _check_replaceable(target, store_folder)  # a missing key file has been made by now
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidInput(
            f"{path} can't be written ({error.strerror}). Name a file in a folder that exists."
        ) from error


def _check_replaceable(path: Path, store_folder: Path) -> None:
    if path.is_relative_to(store_folder.resolve()):
        raise InvalidInput(f"{path} is in the store's own folder. Export to somewhere else.")
    with suppress(FileNotFoundError), path.open("rb") as file:
        start = file.read(_TELLING_BYTES)
        if start and not start.startswith(_STARTS) and not plain_exports.JSON_START.match(start):
            raise InvalidInput(f"{path} is there already, and is not an earlier export. Choose another name.")
