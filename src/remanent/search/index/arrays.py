"""Arrays that grow in place, and arrays as checked bytes."""

import struct
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
_ONE_THREAD = 1 << 18  # multiplications


def extended(array: Array, size: int, fill: object = 0) -> Array:
    """`array` lengthened to `size` along its last axis. Room is kept in hand, so that growth is cheap on average."""
    held = array.shape[-1]
    buffer = array.base
    if not isinstance(buffer, np.ndarray) or buffer.shape[-1] < size:
        buffer = np.empty((*array.shape[:-1], size + size // 4 + 64), array.dtype)
        buffer[..., :held] = array
    if fill is not None:
        buffer[..., held:size] = fill
    grown: Array = buffer[..., :size]
    return grown


def ranges(starts: Array, lengths: Array) -> Array:
    """The numbers of several ranges, end to end."""
    ends = lengths.cumsum()
    numbers: Array = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + lengths).repeat(lengths)
    return numbers


def product(left: Array, right: Array) -> Array:
    """`left @ right` in float32, in blocks that BLAS keeps on one thread: on a busy machine, its threads cost
    milliseconds. A block also stays in the processor's cache while it is converted.
    """
    result = np.empty((len(left), right.shape[1]), np.float32)
    right, rows = np.ascontiguousarray(right, np.float32), max(_ONE_THREAD // max(right.size, 1), 1)
    for start in range(0, len(left), rows):
        np.matmul(left[start : start + rows].astype(np.float32, copy=False), right, out=result[start : start + rows])
    return result


def best(scores: Array, count: int) -> Array:
    """The places of the `count` highest scores, in no order. Among equals, the later places."""
    if len(scores) <= count or not count:
        return np.arange(min(len(scores), count))
    if len(scores) > 64 * count:
        # The best of a sample set a bar that at least `count` scores reach, and that few others do.
        bar = np.partition(scores[::16], -count)[-count]
        above = (scores >= bar).nonzero()[0]
        places: Array = above[_best_exactly(scores[above], count)]
        return places
    return _best_exactly(scores, count)


def _best_exactly(scores: Array, count: int) -> Array:
    bar = np.partition(scores, -count)[-count]
    places: Array = (scores >= bar).nonzero()[0]
    if len(places) > count:
        places = places[scores[places].argsort(kind="stable")[-count:]]
    return places


def pack(version: int, arrays: Sequence[Array]) -> bytes:
    parts = [array.tobytes() for array in arrays]
    body = struct.pack(f"<{len(parts)}Q", *map(len, parts)) + b"".join(part + bytes(-len(part) % 8) for part in parts)
    return struct.pack("<II", version, zlib.crc32(body)) + body


def unpack(version: int, content: bytes, dtypes: Sequence[DTypeLike]) -> list[Array] | None:
    """Views of what `pack` was given; None if the bytes are damaged, or of another version."""
    if not isinstance(content, bytes) or content[:8] != struct.pack(
        "<II", version, zlib.crc32(memoryview(content)[8:])
    ):
        return None
    arrays = []
    offset = 8 + 8 * len(dtypes)
    for size, dtype in zip(struct.unpack_from(f"<{len(dtypes)}Q", content, 8), dtypes, strict=True):
        arrays.append(np.frombuffer(memoryview(content)[offset : offset + size], dtype))
        offset += size + -size % 8
    return arrays
