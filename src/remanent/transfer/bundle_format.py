"""The bundle: frames of compressed lines, each sealed if it is encrypted, and then a signature over them all."""

import json
import struct
import zlib
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain
from typing import IO, Any

from remanent.errors import InvalidInput, Tampered, WrongKey
from remanent.security.keys import SigningKey, is_signed
from remanent.security.vault import PLAIN, Secret, Vault

MAGIC = b"REMANENT-BUNDLE\n"
VERSION = 2
_FRAME_BYTES = 1_000_000
_MAX_FRAME_BYTES = 256_000_000
_SIZE = struct.Struct("<I")


def write(file: IO[bytes], items: Iterable[dict[str, Any]], key: SigningKey, secret: Secret | None) -> None:
    lock, vault = secret.new_lock() if secret else (b"", PLAIN)
    whole = sha256()

    def put(frame: bytes) -> None:
        file.write(framed := _SIZE.pack(len(frame)) + frame)
        whole.update(framed)

    file.write(MAGIC)
    put(json.dumps({"version": VERSION, "owner": key.public.hex(), "lock": lock.decode()}).encode())
    for lines in _batches(items):
        put(vault.seal(zlib.compress(lines, 3)))
    put(b"")
    file.write(key.sign(MAGIC + whole.digest()))


def _batches(items: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    lines = bytearray()
    for item in items:
        lines += json.dumps(item, separators=(",", ":")).encode() + b"\n"
        if len(lines) >= _FRAME_BYTES:
            yield bytes(lines)
            lines.clear()
    if lines:
        yield bytes(lines)


class Reader:
    """Checks the signature before it gives anything out."""

    def __init__(self, file: IO[bytes], secret: Secret | None) -> None:
        self._file = file
        whole, frames = sha256(), self._frames()
        header = next(frames)
        for frame in chain([header], frames):
            whole.update(_SIZE.pack(len(frame)) + frame)
        try:
            fields = json.loads(header)
            self.owner, version, lock = bytes.fromhex(fields["owner"]), int(fields["version"]), fields["lock"].encode()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise _damaged() from error
        if not is_signed(self.owner, file.read(65), MAGIC + whole.digest()):
            raise _damaged()
        if version > VERSION:
            raise InvalidInput("This bundle was made by a newer version of Remanent. Upgrade to read it.")
        if lock and not secret:
            raise WrongKey("This bundle is encrypted. Give its `passphrase` or `key_file`.")
        self._vault: Vault = secret.unlock(lock) if lock and secret else PLAIN

    def _frames(self) -> Iterator[bytes]:
        """Ends with the empty one."""
        self._file.seek(len(MAGIC))
        while True:
            prefix = self._file.read(_SIZE.size)
            size = _SIZE.unpack(prefix)[0] if len(prefix) == _SIZE.size else -1
            if not 0 <= size <= _MAX_FRAME_BYTES or len(frame := self._file.read(size)) < size:
                raise _damaged()
            yield frame
            if not size:
                return

    def items(self) -> Iterator[dict[str, Any]]:
        frames = self._frames()
        next(frames)
        for frame in filter(None, frames):
            inflater = zlib.decompressobj()
            try:
                lines = inflater.decompress(self._vault.open(frame), _MAX_FRAME_BYTES)
                parsed = [json.loads(line) for line in lines.splitlines()] if inflater.eof else None
            except (zlib.error, ValueError, RecursionError) as error:
                raise _damaged() from error
            if parsed is None:
                raise _damaged()
            yield from parsed


def _damaged() -> Tampered:
    return Tampered("This bundle was cut short or changed after it was signed. Nothing was imported; get a sound copy.")
