"""Deal with whatever is spooled for a project: first its journal, which must not wait for the store."""

import os
import threading
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from remanent import inputs
from remanent.errors import RemanentError
from remanent.journal import writing
from remanent.journal.capture import capture
from remanent.journal.project import Project
from remanent.journal.spool import Backlog, Note, Spool
from remanent.journal.state import log_error

if TYPE_CHECKING:
    from remanent.models.llm import LLM

_SLOW_SECONDS = 3


def _chosen_llm(agent: str, headless: bool) -> "LLM | None":
    if name := os.environ.get("REMANENT_LLM"):
        from remanent.models.llm import choose_llm

        try:
            return choose_llm(name)
        except RemanentError as error:
            log_error(error)
    elif headless:
        from remanent.journal.headless import headless_llm

        return headless_llm(agent)
    return None


class Capture:
    """From a project's hooks into its journal, and into one space of one store."""

    def __init__(self, project: Project, store: str | None, space: str | None, *, headless: bool = False) -> None:
        self._folder, self._headless = project.folder, headless
        self._store = store or os.environ.get("REMANENT_STORE") or None
        self._space = space or os.environ.get("REMANENT_SPACE") or project.space
        self._for_journal = Spool(self._folder, "journal")
        self._for_store = Spool(self._folder, f"{self._store} {self._space}")

    def put(self, note: Note) -> None:
        self._for_journal.put(note)
        self._for_store.put(note)

    def write_journal(self, *, wait: bool = False) -> list[Exception]:
        """Returns what went wrong, which has been logged. Those turns stay spooled."""
        failures = self._for_journal.drain(self._journal, wait=wait)
        try:
            if self._folder.is_dir():
                writing.condense(self._folder)
        except RemanentError as error:
            log_error(error)
            failures.append(error)
        return failures

    def write_store(self, *, wait: bool = False) -> list[Exception]:
        return self._for_store.drain(self._store_episodes, wait=wait)

    def _journal(self, backlog: Backlog) -> None:
        capture(self._folder, backlog, _chosen_llm(backlog.last.agent, self._headless))

    def _store_episodes(self, backlog: Backlog) -> None:
        from remanent.engine import Engine
        from remanent.journal.indexing import add_episodes, index_lines
        from remanent.scope import Scope
        from remanent.upkeep.detached import leave_worker
        from remanent.writing import Intake

        complaint = threading.Timer(_SLOW_SECONDS, log_error, ["The store is locked. Turns wait until it is free."])
        complaint.start()
        with ExitStack() as stack:
            stack.callback(complaint.cancel)
            engine = stack.enter_context(closing(Engine(self._store, embedder=None, llm=None, background=False)))
            scope = Scope(engine, inputs.name(self._space, "A space"), Intake(None, mask_secrets=True))
            with scope.change():
                complaint.cancel()
            add_episodes(scope, self._folder, backlog)
            if self._folder.is_dir():
                index_lines(scope, self._folder)
            leave_worker(engine.database, scope.space)
