"""The two things that an index follows, the log and the vectors, each read as segments and then as rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from remanent.search.index import bits, passage_table
from remanent.search.index.arrays import Array, unpack
from remanent.store import queries, segments, vectors
from remanent.store.database import Transaction
from remanent.store.spaces import SpaceState

_MAX_ENTRIES = 50_000
_MAX_TEXT = 12_000_000
_MAX_STAMPS = 65_536


@dataclass(frozen=True)
class Stream:
    name: str
    format: int
    dtypes: Sequence[Any]
    head: Callable[[SpaceState], int]
    build: Callable[[Transaction, str, int, int], list[Array]]
    prune: Callable[[Transaction, str, int, int, list[Array]], list[Array]]
    join: Callable[[list[Array], list[Array]], list[Array]]
    count: Callable[[Transaction, str, int, int], int]
    cut: Callable[[Transaction, str, int, int], int]
    """Where the first piece of a stretch ends, if the whole is too much to build at once."""


@dataclass(frozen=True)
class Piece:
    after: int
    upto: int
    arrays: list[Array]
    sealed: bool
    damaged: bool = False


def _cut_log(transaction: Transaction, space: str, after: int, upto: int) -> int:
    upto = min(upto, after + _MAX_ENTRIES)
    text = 0
    for seq, size in queries.sizes(transaction, space, after, upto):
        text += size
        if text > _MAX_TEXT:
            return seq
    return upto


WORDS = Stream(
    name="words",
    format=passage_table.FORMAT,
    dtypes=passage_table.DTYPES,
    head=lambda state: state.head,
    build=passage_table.build,
    prune=passage_table.prune,
    join=passage_table.join,
    count=queries.count_written,
    cut=_cut_log,
)
VECTORS = Stream(
    name="vectors",
    format=bits.FORMAT,
    dtypes=bits.DTYPES,
    head=lambda state: state.stamp,
    build=bits.build,
    prune=bits.prune,
    join=bits.join,
    count=vectors.count_stamped,
    cut=lambda _transaction, _space, after, upto: min(upto, after + _MAX_STAMPS),
)


def read(transaction: Transaction, space: str, stream: Stream, after: int, upto: int) -> Iterator[Piece]:
    """A stretch in order: from segments where they are sound, and from the rows everywhere else."""
    for segment in segments.listed(transaction, space, stream.name, past=after):
        yield from _from_rows(transaction, space, stream, after, segment.after)
        arrays = unpack(stream.format, segments.content(transaction, space, stream.name, segment.after), stream.dtypes)
        if arrays is None:
            yield from _from_rows(transaction, space, stream, segment.after, segment.upto, damaged=True)
        else:
            yield Piece(segment.after, segment.upto, arrays, sealed=True)
        after = segment.upto
    yield from _from_rows(transaction, space, stream, after, upto)


def _from_rows(
    transaction: Transaction, space: str, stream: Stream, after: int, upto: int, damaged: bool = False
) -> Iterator[Piece]:
    while after < upto:
        end = stream.cut(transaction, space, after, upto)
        yield Piece(after, end, stream.build(transaction, space, after, end), sealed=False, damaged=damaged)
        after = end
