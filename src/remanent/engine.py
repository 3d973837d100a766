"""What all the spaces of one open store share: the database, the models, the indexes and the workers.

NumPy and the models are imported where they are first needed, so that a write never waits for them.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from remanent import writing
from remanent.errors import ModelError
from remanent.forking import PerProcess, no_fork
from remanent.models import choice
from remanent.store import jobs, queries, spaces
from remanent.store.ledger import Ledger
from remanent.store.store import Location, Store, open_database

if TYPE_CHECKING:
    from remanent.models.encoder import Encoder
    from remanent.models.llm import LLM
    from remanent.recall.search import Searcher
    from remanent.upkeep.crew import Crew
    from remanent.upkeep.worker import Assignment, Handlers


def _language_model(choice: Any) -> "LLM | None":
    if choice is None or choice is False or choice == "":
        return None
    from remanent.models.llm import choose_llm

    return choose_llm(choice)


class Engine:
    def __init__(self, location: Location | None, *, embedder: Any, llm: Any, background: bool) -> None:
        self.llm = _language_model(os.environ.get("REMANENT_LLM") if llm is None else llm)
        name = None if embedder is None else choice.embedder_name(embedder)
        self.database = open_database(location)
        self.store = Store(self.database, name)
        self.crew = PerProcess(self._hire)
        self.searcher = PerProcess(self._make_searcher)
        self._background = background
        self._given = {} if name is None else {name: embedder}
        self._encoders: dict[str, Encoder] = {}
        self._to_scrub: set[str] = set()
        self._closed = False

    @contextmanager
    def change(self, space: str) -> Iterator[Ledger]:
        with self.store.change(space) as ledger:
            yield ledger
        if ledger.has_erased:
            self._to_scrub.add(space)
        self._call_workers()

    def _call_workers(self) -> None:
        if self._background:
            self.crew.get().wake()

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
        from remanent.models.encoder import Centres
        from remanent.upkeep import reindexing

        embedder = self._given.get(self.embedder_name(), self.embedder_name()) if embedder is None else embedder
        name, encoder = choice.embedder_name(embedder), choice.encoder_for(embedder)
        encoder.retry_now()
        with self.database.read() as transaction:
            stored = spaces.centres(transaction, name)
        centres = (
            stored if stored and encoder.made(Centres.from_bytes(stored)) else encoder.measure_centres().to_bytes()
        )
        if stored and centres != stored:
            reindexing.retire(self.database, name)
        self._given, self._encoders, self.store.wanted_embedder = {name: embedder}, {name: encoder}, None
        return reindexing.switch(self.database, name, centres)

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        if crew := self.crew.peek():
            crew.stop()
        try:
            for space in self._to_scrub:
                self._finish_erasing(space)
        finally:
            self.database.close()

    def _finish_erasing(self, space: str) -> None:
        from remanent.upkeep.erasure import finish

        finish(self.database, space)

    def _hire(self) -> "Crew":
        from remanent.upkeep.crew import Crew

        return Crew(self.database, [self._upkeep])

    def _make_searcher(self) -> "Searcher":
        from remanent.recall.search import Searcher

        return Searcher(self.store, self.encoder, self._call_workers)

    def _upkeep(self) -> "Handlers":
        handlers = {jobs.SEAL: self._seal, jobs.SCRUB: self._scrub, jobs.EXPIRE: self._expire}
        name = self.embedder_name()
        if name in self._given or choice.can_load(name):
            handlers[jobs.Need(jobs.EMBED, name)] = self._embed
        return handlers

    def _embed(self, work: "Assignment") -> None:
        with no_fork:
            from remanent.upkeep.embedding import embed_stretch

        try:
            encoder = self.encoder(self.embedder_name())
            embed_stretch(self.database, work.space, encoder, work.first, work.last, between=work.carry_on)
        except ModelError:
            self._seal(work)
            raise
        self._seal(work)

    def _seal(self, work: "Assignment") -> None:
        with no_fork:
            from remanent.upkeep.sealing import seal

        seal(self.database, work.space)

    def _scrub(self, work: "Assignment") -> None:
        with no_fork:
            from remanent.upkeep.erasure import scrub

        scrub(self.database, work.space)

    def _expire(self, work: "Assignment") -> None:
        with self.store.change(work.space) as ledger:
            writing.erase_with_derived(ledger, queries.expired(ledger.transaction, work.space), operation="expire")
