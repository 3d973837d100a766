"""What all the spaces of one open store share: the database, the models, the indexes and the workers.

NumPy and the models are imported where they are first needed, so that a write never waits for them.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol

from remanent.forking import PerProcess, no_fork
from remanent.jobs.handlers import JobHandlers
from remanent.models import choice
from remanent.security.vault import Secret
from remanent.store import spaces
from remanent.store.access_log import AccessLog
from remanent.store.ledger import Ledger
from remanent.store.store import Location, Store, open_database

if TYPE_CHECKING:
    from remanent.jobs.pool import WorkerPool
    from remanent.jobs.worker import Handlers
    from remanent.models.encoder import Encoder
    from remanent.models.llm import LLM
    from remanent.search.index.cache import IndexCache
    from remanent.search.searcher import Searcher


class Learner(Protocol):
    """The layer above, which makes facts."""

    def without_llm(self) -> "Handlers": ...

    def with_llm(self) -> "Handlers": ...

    def settle(self, space: str) -> None: ...


def _language_model(choice: Any) -> "LLM | None":
    if choice is None or choice is False or choice == "":
        return None
    from remanent.models.llm_providers import choose_llm

    return choose_llm(choice)


class Engine:
    def __init__(
        self,
        location: Location | None,
        *,
        embedder: Any,
        llm: Any,
        secret: Secret | None,
        background: bool,
        learner: Callable[["Engine"], Learner],
    ) -> None:
        self.llm = _language_model(os.environ.get("REMANENT_LLM") if llm is None else llm)
        name = None if embedder is None else choice.embedder_name(embedder)
        self.database = database = open_database(location)
        self.store = Store(database, name, secret)
        self.learner = learner(self)
        self.indexes = PerProcess(self._make_indexes)
        self.searcher = PerProcess(self._make_searcher)
        self.usage = PerProcess(lambda: AccessLog(database))
        self.pool = PerProcess(self._make_pool)
        self.handlers = JobHandlers(self.store, self.indexes, self.usage, self.encoder)
        self._background = background
        self._given = {} if name is None else {name: embedder}
        self._encoders: dict[str, Encoder] = {}
        self._to_scrub: set[str] = set()
        self._closed = False

    @contextmanager
    def change(self, space: str, delegate: str | None = None, *, patient: bool = True) -> Iterator[Ledger]:
        with self.store.change(space, delegate=delegate, patient=patient) as ledger:
            yield ledger
        if ledger.has_forgotten:
            self._to_scrub.add(space)
        self.call_workers()

    def call_workers(self) -> None:
        if self._background:
            self.pool.get().wake()

    def searching(self) -> AbstractContextManager[None]:
        return pool.foreground.searching() if (pool := self.pool.peek()) else nullcontext()

    def embedder_name(self) -> str:
        with self.database.read() as transaction:
            return self.store.embedder(transaction)

    def encoder(self, name: str) -> "Encoder":
        if name not in self._encoders:
            with no_fork:
                self._encoders[name] = choice.encoder_for(self._given.get(name, name))
        return self._encoders[name]

    def retry_models(self) -> None:
        for encoder in list(self._encoders.values()):
            encoder.retry_now()

    def switch_embedder(self, embedder: Any) -> list[str]:
        """Returns the spaces that need new vectors. The old ones go only once the new model has been seen to work."""
        from remanent.jobs import embedding
        from remanent.models.encoder import Centres

        is_chosen = embedder is not None
        embedder = embedder if is_chosen else self._given.get(self.embedder_name(), self.embedder_name())
        name, encoder = choice.embedder_name(embedder), choice.encoder_for(embedder)
        encoder.retry_now()
        encoder.prepare()
        with self.database.read() as transaction:
            stored = spaces.centres(transaction, name)
        centres = (
            stored if stored and encoder.made(Centres.from_bytes(stored)) else encoder.measure_centres().to_bytes()
        )
        if stored and centres != stored:
            embedding.retire(self.database, name)
        self._given, self._encoders, self.store.wanted_embedder = {name: embedder}, {name: encoder}, None
        return embedding.switch(self.database, name, centres, is_chosen=is_chosen)

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        if pool := self.pool.peek():
            pool.stop()
        try:
            if usage := self.usage.peek():
                usage.save(patient=False)
            self.handlers.finish_erasing(self._to_scrub)
        finally:
            self.database.close()

    def _make_pool(self) -> "WorkerPool":
        from remanent.jobs.pool import WorkerPool

        return WorkerPool(
            self.database,
            [self._upkeep, self.learner.without_llm, *[self.learner.with_llm] * bool(self.llm)],
            lingers=self._background,
        )

    def _upkeep(self) -> "Handlers":
        name = self.embedder_name()
        return self.handlers.handlers(name if name in self._given or choice.can_load(name) else None)

    def _make_indexes(self) -> "IndexCache":
        from remanent.search.index.cache import IndexCache

        return IndexCache(self.database)

    def _make_searcher(self) -> "Searcher":
        from remanent.jobs.catch_up import Backlog
        from remanent.search.searcher import Searcher

        backlog = Backlog(self.database, self.call_workers, self.learner.settle)
        return Searcher(self.store, self.indexes.get(), self.encoder, backlog)
