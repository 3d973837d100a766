"""The entries of a space's log, and how each is bound to the one before."""

from hashlib import sha256
from typing import NamedTuple


class Entry(NamedTuple):
    seq: int
    previous: bytes
    operation: str
    record_id: str
    replaces: int
    """The entry that wrote the version which this one ends; 0 for none."""
    digest: bytes
    author: str
    at: int
    signature: bytes = b""
    """Only the last entry of a transaction has one."""

    def statement(self) -> bytes:
        """What is signed."""
        fields = (self.seq, self.previous.hex(), self.operation, self.record_id, self.replaces, self.digest.hex())
        return "\n".join(map(str, ("remanent-log-1", *fields, self.author, self.at))).encode()

    def link(self) -> bytes:
        """The next entry's `previous`. It covers the signature, so the newest signature vouches for all the others."""
        return sha256(self.statement() + b"\n" + self.signature).digest()


def first_link(space: str, owner: bytes) -> bytes:
    """Starting from the space's name keeps a log from being passed off as another space's."""
    return sha256(b"remanent-space-1\n" + owner + space.encode()).digest()


def record_digest(salt: bytes, body: bytes) -> bytes:
    """Salted, so that once the salt is erased the digest confirms no guess at the text."""
    return sha256(salt + body).digest()


def key_id(public: bytes) -> str:
    return public[:8].hex()
