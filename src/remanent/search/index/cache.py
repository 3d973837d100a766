"""The indexes that a process keeps in memory, under a limit."""

import os
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from remanent.errors import InvalidInput, StoreError
from remanent.forking import no_fork
from remanent.search.index.space_index import SpaceIndex
from remanent.store import jobs, segments, spaces
from remanent.store.database import Database, Transaction

_DEFAULT_MEGABYTES = 512
_OVERHEAD_BYTES = 48_000


def _configured_bytes() -> int:
    megabytes = os.environ.get("REMANENT_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not megabytes.isdecimal():
        raise InvalidInput("REMANENT_CACHE_MB must be a whole number of megabytes.")
    return int(megabytes) * 10**6


class IndexCache:
    def __init__(self, database: Database, max_bytes: int | None = None) -> None:
        self._database = database
        self._max_bytes = max_bytes or _configured_bytes()
        self._indexes: OrderedDict[str, SpaceIndex] = OrderedDict()
        self._sizes: dict[str, tuple[int, int]] = {}
        self._total = 0
        self._lock = threading.Lock()

    @contextmanager
    def current(self, space: str) -> Iterator[tuple[SpaceIndex, Transaction, spaces.SpaceState]]:
        """A space's index, and the view of the database that it matches."""
        with self._lock:
            index = self._indexes.get(space) or self._indexes.setdefault(space, SpaceIndex(space))
            self._indexes.move_to_end(space)
        # The lock comes before the view, or another thread could take the index past it.
        with no_fork, index.lock:
            with self._database.read() as transaction:
                state = spaces.state(transaction, space)
                index.catch_up(transaction, state, self._database.outages)
                yield index, transaction, state
            if index.damaged:
                self._discard_damaged(index)
            self._weigh(index)

    @contextmanager
    def as_last_seen(self, space: str) -> Iterator[SpaceIndex | None]:
        """Without a look at the database."""
        if index := self._indexes.get(space):
            with no_fork, index.lock:
                yield index
        else:
            yield None

    def _drop(self, space: str) -> None:
        self._indexes.pop(space, None)
        self._total -= self._sizes.pop(space, (0, 0))[1]

    def _weigh(self, index: SpaceIndex) -> None:
        """Count an index that has grown, and drop the least recently used ones that no longer fit."""
        items = index.size + len(index.terms) + len(index.similar_terms)
        with self._lock:
            counted, before = self._sizes.get(index.space, (0, 0))
            if items == counted or self._indexes.get(index.space) is not index:
                return
            size = index.nbytes + _OVERHEAD_BYTES
            self._sizes[index.space] = items, size
            self._total += size - before
            while self._total > self._max_bytes and len(self._indexes) > 1:
                self._drop(next(iter(self._indexes)))

    def _discard_damaged(self, index: SpaceIndex) -> None:
        # Recall has done without them already, so a store that is busy or read-only can wait for another try.
        with suppress(StoreError), self._database.write(index.space, durable=False, patient=False) as transaction:
            for stream, after, upto in index.damaged:
                segments.delete(transaction, index.space, stream.name, after, upto)
            jobs.enqueue(transaction, index.space, jobs.SEAL, 0, 0, due=0)
        index.damaged.clear()
