"""Vectors at one bit a dimension, which is enough to scan them all and choose candidates."""

import numpy as np

from remanent.search.index.arrays import Array, product
from remanent.store import vectors
from remanent.store.database import Transaction

FORMAT = 1
DTYPES = ("<i8", "<u8", "<i8", "<u8")
_SCANNED_AT_ONCE = 32_768  # so that the work stays in the processor's cache


def signs(vectors: Array) -> Array:
    """A column of 64-bit words for each vector: a scan then runs along whole rows."""
    positive = vectors > 0
    if spare := -positive.shape[1] % 64:
        positive = np.pad(positive, ((0, 0), (0, spare)))
    return np.packbits(positive, axis=1).view("<u8").T


def distances(columns: Array, column: Array) -> Array:
    """How many bits of each of `columns` differ from `column`'s."""
    total = np.empty(columns.shape[1], np.uint16)
    for start in range(0, len(total), _SCANNED_AT_ONCE):
        part = slice(start, start + _SCANNED_AT_ONCE)
        np.bitwise_count(columns[:, part] ^ column[:, None]).sum(axis=0, dtype=np.uint16, out=total[part])
    return total


def unpacked(columns: Array, dimensions: int) -> Array:
    """A row of ones and zeros for each column."""
    return np.unpackbits(np.ascontiguousarray(columns.T).view(np.uint8), axis=1, count=dimensions)


def cosines(ones: Array, queries: Array) -> Array:
    """Estimated cosines between the vectors whose signs are the rows of `ones`, and each of the unit `queries`."""
    agreement = 2 * product(ones, queries.T) - queries.sum(axis=1)
    # A unit vector's dot product with its own signs is close to this.
    estimate: Array = agreement * np.float32((np.pi / 2 / queries.shape[1]) ** 0.5)
    return estimate


def build(transaction: Transaction, space: str, after: int, upto: int) -> list[Array]:
    """The keys and signs of the passages stamped in a stretch, then those of the terms."""
    return [
        *_keys_and_signs(vectors.passages_stamped(transaction, space, after, upto)),
        *_keys_and_signs(vectors.terms_stamped(transaction, space, after, upto)),
    ]


def prune(transaction: Transaction, space: str, after: int, upto: int, arrays: list[Array]) -> list[Array]:
    """Without the passages and terms that have since been deleted."""
    pruned = []
    left = (
        vectors.keys_stamped(transaction, space, after, upto),
        list(vectors.terms_stamped(transaction, space, after, upto)),
    )
    for keys, signs, still_there in zip(arrays[::2], arrays[1::2], left, strict=True):
        kept = np.isin(keys, np.array(still_there, "<i8"))
        pruned += [keys[kept], signs.reshape(-1, len(keys))[:, kept].ravel() if len(keys) else signs]
    return pruned


def join(earlier: list[Array], later: list[Array]) -> list[Array]:
    joined: list[Array] = []
    for place in (0, 2):
        parts = [
            (keys, signs.reshape(-1, len(keys)))
            for keys, signs in (earlier[place : place + 2], later[place : place + 2])
            if len(keys)
        ]
        joined += [np.concatenate(arrays, axis=-1).ravel() for arrays in zip(*parts, strict=True)] or earlier[
            place : place + 2
        ]
    return joined


def _keys_and_signs(rows: dict[int, bytes]) -> tuple[Array, Array]:
    if not rows:
        return np.zeros(0, "<i8"), np.zeros(0, "<u8")
    keys, blobs = list(rows), rows.values()
    return np.array(keys, "<i8"), signs(np.frombuffer(b"".join(blobs), np.int8).reshape(len(keys), -1)).ravel()
