"""Strings as the 64-bit numbers that stand for them in the index and in lookup columns."""

from hashlib import blake2b


def hash64(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little", signed=True)
