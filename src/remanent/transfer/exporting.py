"""Write a space, or a whole store, to where the owner wants it."""

import tempfile
from pathlib import Path
from typing import IO

from remanent import inputs
from remanent.errors import InvalidInput
from remanent.records import Exported
from remanent.scope import Scope
from remanent.store import spaces
from remanent.store.listing import walk
from remanent.transfer import bundle_format, export_files, places, plain_exports
from remanent.transfer.bundle_items import items_of
from remanent.trust.vault import Secret

_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".md": "markdown", ".markdown": "markdown"}
_PLAIN = {"jsonl": plain_exports.json_lines, "markdown": plain_exports.markdown}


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
        with export_files.opened(place, scope.engine.database.folder) as file:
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
