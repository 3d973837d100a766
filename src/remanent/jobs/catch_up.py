"""Before a search, do the little background work that is waiting: what was just said is what is asked about next."""

from collections.abc import Callable

from remanent.errors import ModelError, ModelUnavailable, StoreError
from remanent.jobs.embedding import embed_stretch
from remanent.models.encoder import Encoder
from remanent.search.index.space_index import SpaceIndex
from remanent.store import jobs
from remanent.store.database import Database

_EMBEDDED_ON_THE_SPOT = 32


class Backlog:
    def __init__(self, database: Database, call_workers: Callable[[], None], learn: Callable[[str], None]) -> None:
        self._database, self._call_workers, self._learn = database, call_workers, learn
        self._refused: set[tuple[str, int]] = set()

    def learn(self, index: SpaceIndex) -> None:
        with index.settling:
            self._learn(index.space)

    def embed(self, index: SpaceIndex, encoder: Encoder, waiting: list[int]) -> None:
        if len(waiting) > _EMBEDDED_ON_THE_SPOT:
            self._call_workers()
        elif waiting:
            with index.settling:
                self._embed(index.space, encoder, waiting)

    def _embed(self, space: str, encoder: Encoder, waiting: list[int]) -> None:
        untried = [seq for seq in dict.fromkeys(waiting) if (space, seq) not in self._refused]
        for first, last in jobs.stretches((seq, seq) for seq in untried):
            try:
                embed_stretch(self._database, space, encoder, first, last, between=lambda: None, patient=False)
            except ModelUnavailable:
                raise
            except ModelError:
                self._refused.update((space, seq) for seq in range(first, last + 1))  # the workers retry, and report
            except StoreError:
                return  # busy, or read-only
