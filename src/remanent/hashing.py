"""Strings as the 64-bit numbers that stand for them in the index and in lookup columns."""

from hashlib import blake2b


def hash64(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little", signed=True)


def keyed_hash64(text: str, key: bytes) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8, key=key).digest(), "little", signed=True)


def keyed_id(identity: str, key: bytes) -> str:
    """A record's id."""
    return blake2b(identity.encode(), digest_size=10, key=key).hexdigest()
