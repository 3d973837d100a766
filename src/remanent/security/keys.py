"""The owner's Ed25519 key."""

import os
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from remanent.errors import StoreError
from remanent.private_files import write_private


class SigningKey:
    def __init__(self, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public = self._key.public_key().public_bytes_raw()

    def to_file(self) -> bytes:
        return self._key.private_bytes_raw().hex().encode() + b"\n"

    def sign(self, message: bytes) -> bytes:
        return self._key.sign(message)


def is_signed(public: bytes, signature: bytes, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public).verify(signature, message)
    except (InvalidSignature, ValueError, TypeError):
        return False
    return True


def read_key(path: Path) -> SigningKey | None:
    """The key in a file of 64 hexadecimal digits, or None if there is no such file."""
    try:
        return SigningKey(bytes.fromhex(path.read_text("utf-8-sig")))
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise StoreError(
            f"{path} is not a readable signing key (64 hexadecimal digits). "
            "Restore it from a backup, or point REMANENT_KEY at the right file."
        ) from error


def make_key(path: Path) -> SigningKey:
    """A new key saved at `path`, or the one that another process saved there first."""
    try:
        write_private(path, SigningKey(os.urandom(32)).to_file(), replace=False)
    except OSError as error:
        raise StoreError(f"The signing key can't be saved as {path} ({error.strerror}). Check the folder.") from error
    key = read_key(path)
    assert key is not None
    return key
