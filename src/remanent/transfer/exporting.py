"""Write a space, or a whole store, to where the owner wants it."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from remanent import inputs
from remanent.core.scope import Scope
from remanent.errors import InvalidInput
from remanent.private_files import written_whole
from remanent.records import Exported
from remanent.security.vault import Secret
from remanent.store import spaces
from remanent.store.scan import walk
from remanent.transfer import bundle_format, places, plain_exports
from remanent.transfer.bundle_items import items_of

_STARTS = (bundle_format.MAGIC, plain_exports.MARKDOWN_START.encode())
_TELLING_BYTES = 8192
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".md": "markdown", ".markdown": "markdown"}
_PLAIN = {"jsonl": plain_exports.json_lines, "markdown": plain_exports.markdown}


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


def export(
    scope: Scope, place: str, format: str | None, *, whole_store: bool, secret: Secret | None, unencrypted: bool
) -> Exported:
    place = places.as_path(place)
    format = format or _BY_SUFFIX.get(Path(place).suffix.lower(), "bundle")
    if format not in ("bundle", *_PLAIN) or (secret and (format != "bundle" or unencrypted)):
        raise InvalidInput(
            '`format` is "bundle", "jsonl" or "markdown", and only a bundle takes a passphrase or key file.'
        )
    is_private = places.is_url(place) or scope.engine.database.keyring.master is not None
    if is_private and not secret and not unencrypted:
        secret = scope.engine.store.secret if format == "bundle" else None
        if secret is None:
            raise InvalidInput(
                "What leaves the machine, or an encrypted store, is exported as an encrypted bundle. "
                "Give a `passphrase` or a `key_file` (one is made if it is missing), or say `unencrypted`."
            )
    owner, expires = scope.engine.store.keys.current().public.hex(), None
    if places.is_url(place):
        with tempfile.TemporaryFile() as file:
            names, count = _write(scope, file, format, whole_store, secret)
            place, expires = places.upload(file, place)
    else:
        with opened(place, scope.engine.database.folder) as file:
            names, count = _write(scope, file, format, whole_store, secret)
    return Exported(
        location=place,
        format=format,
        spaces=names,
        records=count,
        encrypted=bool(secret),
        owner=owner,
        expires_at_epoch=expires,
    )


def _write(
    scope: Scope, file: IO[bytes], format: str, whole_store: bool, secret: Secret | None
) -> tuple[list[str], int]:
    keys = scope.engine.store.keys
    with scope.read() as transaction:
        names = [scope.space]
        if whole_store:
            names = [name for name in spaces.names(transaction) if not name.startswith(inputs.RESERVED)]
        if format == "bundle":
            held = [key.public for key in keys.held()]
            items = (item for name in names for item in items_of(transaction, name, held, of_store=whole_store))
            bundle_format.write(file, items, keys.current(), secret)
        else:
            for name in names:
                records = (version.record for version in walk(transaction, name))
                file.writelines(line.encode() for line in _PLAIN[format](name, records))
        return names, sum(spaces.state(transaction, name).records for name in names)
