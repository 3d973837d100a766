"""Save the index as segments, so that a new process loads it rather than rebuilding it."""

from remanent.search.index.arrays import Array, pack, unpack
from remanent.search.index.streams import VECTORS, WORDS, Stream
from remanent.store import queries, segments, spaces
from remanent.store.database import Database, Transaction

_MAX_SEGMENT_BYTES = 8_000_000
# A shorter tail is replayed from its rows in a few milliseconds.
_TAIL_ENTRIES, _TAIL_BYTES, _TAIL_STAMPS = 64, 40_000, 512


def seal(database: Database, space: str) -> None:
    for stream in (WORDS, VECTORS):
        while _seal_one(database, space, stream):
            pass


def _seal_one(database: Database, space: str, stream: Stream) -> bool:
    with database.read() as transaction:
        state = spaces.state(transaction, space)
        sealed = segments.listed(transaction, space, stream.name)
        after, upto = _first_gap(sealed, stream.head(state))
        if upto == stream.head(state) and not _worth_sealing(transaction, space, stream, after, upto):
            return False
        upto = stream.cut(transaction, space, after, upto)
        arrays = stream.build(transaction, space, after, upto)
        # Take in earlier segments that are not much larger. Sizes then grow by steps, and segments stay few.
        start, size = after, sum(array.nbytes for array in arrays)
        for earlier in reversed([segment for segment in sealed if segment.upto <= after]):
            if earlier.size > 2 * size or earlier.size + size > _MAX_SEGMENT_BYTES:
                break
            arrays = stream.join(_arrays_of(transaction, space, stream, earlier), arrays)
            start, size = earlier.after, size + earlier.size
        content = pack(stream.format, arrays)
        items = stream.count(transaction, space, start, upto)
    return _put(database, space, state, stream, start, upto, items, content)


def _arrays_of(transaction: Transaction, space: str, stream: Stream, segment: segments.Segment) -> list[Array]:
    """Without anything that has since gone; and made anew, if it is damaged."""
    after, upto = segment.after, segment.upto
    stored = unpack(stream.format, segments.content(transaction, space, stream.name, after), stream.dtypes)
    if stored is None:
        return stream.build(transaction, space, after, upto)
    is_current = stream.count(transaction, space, after, upto) == segment.items
    return stored if is_current else stream.prune(transaction, space, after, upto, stored)


def purge(database: Database, space: str, stream: Stream) -> None:
    """Rewrite the segments that hold something erased or replaced."""
    clean: set[tuple[int, ...]] = set()
    while True:
        with database.read() as transaction:
            state = spaces.state(transaction, space)
            segment = next(
                (each for each in segments.listed(transaction, space, stream.name) if each[:3] not in clean), None
            )
            if segment is None:
                return
            items = stream.count(transaction, space, segment.after, segment.upto)
            if items == segment.items:
                clean.add(segment[:3])
                continue
            content = pack(stream.format, _arrays_of(transaction, space, stream, segment))
        if _put(database, space, state, stream, segment.after, segment.upto, items, content):
            clean.add((segment.after, segment.upto, items))


def _first_gap(sealed: list[segments.Segment], head: int) -> tuple[int, int]:
    covered = 0
    for segment in sealed:
        if segment.after > covered:
            return covered, segment.after
        covered = segment.upto
    return covered, head


def _worth_sealing(transaction: Transaction, space: str, stream: Stream, after: int, upto: int) -> bool:
    if stream is VECTORS:
        return upto - after >= _TAIL_STAMPS
    if upto - after >= _TAIL_ENTRIES:
        return True
    return sum(size for _, size in queries.sizes(transaction, space, after, upto)) >= _TAIL_BYTES


def _put(
    database: Database,
    space: str,
    seen: spaces.SpaceState,
    stream: Stream,
    after: int,
    upto: int,
    items: int,
    content: bytes,
) -> bool:
    with database.write(space, durable=False) as transaction:
        state = spaces.state(transaction, space)
        if (state.epoch, state.erased) != (seen.epoch, seen.erased):
            return False  # it may hold words erased since; the scrub that follows an erasure seals again
        segments.put(transaction, space, stream.name, after, upto, items, content)
    return True
