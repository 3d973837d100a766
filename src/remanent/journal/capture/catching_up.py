"""Process a project's spooled turns: first into its journal, which must not wait for the store, then into the store."""

import os
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from remanent.errors import RemanentError
from remanent.journal.capture.new_turns import capture
from remanent.journal.capture.spool import Backlog, Note, Spool
from remanent.journal.erasure import finish_forgetting
from remanent.journal.files import writing
from remanent.journal.places import chosen_store, own_space, store_name
from remanent.journal.project import Project
from remanent.journal.state import log_error

if TYPE_CHECKING:
    from remanent.models.llm import LLM

Opener = Callable[..., Any]
"""The class `Memory`, which is a layer above."""
_SLOW_SECONDS = 3


def _chosen_llm(agent: str, headless: bool) -> "LLM | None":
    if name := os.environ.get("REMANENT_LLM"):
        from remanent.models.llm_providers import choose_llm

        try:
            return choose_llm(name)
        except RemanentError as error:
            log_error(error)
    elif headless:
        from remanent.journal.selection.summary import headless_llm

        return headless_llm(agent)
    return None


class Capture:
    """From a project's hooks into its journal, and into one space of one store."""

    def __init__(self, project: Project, store: str | None, space: str | None, *, headless: bool = False) -> None:
        self._folder, self._headless = project.folder, headless
        self._store = chosen_store(store or None, project)
        self._space = space or os.environ.get("REMANENT_SPACE") or own_space(project)
        self._for_journal = Spool(self._folder, "journal")
        self._for_store = Spool(self._folder, f"{store_name(self._store)} {self._space}")

    def put(self, note: Note) -> None:
        self._for_journal.put(note)
        self._for_store.put(note)

    def write_journal(self, *, wait: bool = False) -> list[Exception]:
        """Returns what went wrong, which has been logged. Those turns stay spooled."""
        failures = self._for_journal.drain(self._journal, wait=wait)
        try:
            if self._folder.is_dir():
                finish_forgetting(self._folder)
                writing.condense(self._folder)
        except RemanentError as error:
            log_error(error)
            failures.append(error)
        return failures

    def write_store(self, memory: Opener, *, wait: bool = False) -> list[Exception]:
        return self._for_store.drain(partial(self._store_episodes, memory), wait=wait)

    def waits_elsewhere(self) -> bool:
        """Whether turns wait for another store or space."""
        return self._for_store.others_wait(self._for_journal)

    def _journal(self, backlog: Backlog) -> None:
        capture(self._folder, backlog, _chosen_llm(backlog.last.agent, self._headless))

    def _store_episodes(self, memory: Opener, backlog: Backlog) -> None:
        from remanent.jobs.detached import leave_worker
        from remanent.journal.capture.indexing import add_episodes, index_lines, messages_in
        from remanent.journal.served import note_sender

        complaint = threading.Timer(_SLOW_SECONDS, log_error, ["The store is locked. Turns wait until it is free."])
        complaint.start()
        with ExitStack() as stack:
            stack.callback(complaint.cancel)
            opened = stack.enter_context(memory(self._store, space=self._space, background=False))
            if (scope := opened._local) is None:  # a server takes the turns; it can't follow the files here
                note_sender(opened._remote.location, self._space, self._folder)
                for thread, messages in messages_in(self._folder, backlog):
                    opened.add(messages, thread=thread)
                return
            with scope.change():
                complaint.cancel()
            add_episodes(scope, self._folder, backlog)
            if self._folder.is_dir():
                index_lines(scope, self._folder)
            leave_worker(scope.engine.database, scope.space)
