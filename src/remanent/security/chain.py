"""The entries of a space's log, and how each is bound to the one before."""

import re
from hashlib import sha256
from typing import NamedTuple

from remanent.errors import InvalidInput

STATEMENT = b"remanent-log-1\0%d\0%b\0%b\0%b\0%d\0%b\0%b\0%d\0"


class LogEntry(NamedTuple):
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
        seq, previous, operation, record_id, replaces, digest, author, at, _ = self
        return STATEMENT % (
            seq,
            previous,
            operation.encode(),
            record_id.encode(),
            replaces,
            digest,
            author.encode(),
            at,
        )

    def link(self) -> bytes:
        """The next entry's `previous`. It covers the signature, so the newest signature vouches for all the others."""
        return sha256(self.statement() + self.signature).digest()

    def new_owner(self) -> bytes:
        """A "rotate" entry names the next key in place of a record."""
        try:
            return bytes.fromhex(self.record_id)
        except ValueError:
            return b""


class Checkpoint(NamedTuple):
    """A head or a receipt: it pins a log's every entry up to `seq`."""

    seq: int
    link: bytes

    def __str__(self) -> str:
        return f"{self.seq}:{self.link.hex()}"

    @classmethod
    def parse(cls, text: object) -> "Checkpoint":
        if not isinstance(text, str) or not (
            found := re.fullmatch(r"([1-9][0-9]{0,17}):([0-9a-fA-F]{64})", text.strip())
        ):
            raise InvalidInput(
                "A head or receipt is a number, a colon and 64 hexadecimal digits, as `verify` gives it."
            )
        return cls(int(found[1]), bytes.fromhex(found[2]))


def first_link(space: str, owner: bytes) -> bytes:
    """Starting from the space's name keeps a log from being passed off as another space's."""
    return sha256(b"remanent-space-1\n" + owner + space.encode()).digest()


def record_digest(salt: bytes, header: str, body: bytes) -> bytes:
    """Salted, so that once the salt is erased the digest confirms no guess at the text."""
    return sha256(b"%b%b\n%b" % (salt, header.encode(), body)).digest()


def key_id(public: bytes) -> str:
    return public[:8].hex()
