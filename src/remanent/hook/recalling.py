"""Memories that bear on a prompt, if they can be had in time."""

import os

from remanent import worker_socket
from remanent.journal.places import chosen_space, chosen_store
from remanent.journal.project import Project
from remanent.text.fence import without_harness

BUDGET = 400
_PATIENCE_SECONDS = 2


def recalled(project: Project, prompt: str, store: str | None, space: str | None) -> str:
    if not (query := without_harness(prompt)):
        return ""
    location, name = chosen_store(store, project), chosen_space(space, project)
    # The space keeps a prompt from being read as an option.
    request: dict[str, object] = {
        "command": ["context", f"--budget={BUDGET}", f" {query}"],
        "space": name,
        "journal": str(project.folder),
    }
    if (found := worker_socket.ask(location, request)) is None:
        found = _by_words(project, query, location, name)
        worker_socket.start_answering(location)
    return found


def warm_up(project: Project, store: str | None) -> None:
    """At a session's start, so that its first prompt finds the worker ready."""
    worker_socket.start_answering(chosen_store(store, project))


def _by_words(project: Project, query: str, location: str | None, space: str) -> str:
    """A prompt never waits for a model to load, unless no worker may linger with it."""
    import threading

    from remanent.commands import prepare_for_one_search
    from remanent.journal.state import log_error

    found: list[str] = []

    def recall() -> None:
        try:
            from remanent.api.memory import Memory
            from remanent.journal.capture.indexing import index_if_free

            with Memory(location, space=space, llm=False, background=False) as memory:
                if memory._local:
                    index_if_free(memory._local, project.folder)
                is_cold = memory._local and worker_socket.linger_seconds()
                found.append(memory.context(query, budget=BUDGET, effort="fast" if is_cold else "default").text)
        except Exception as error:  # the prompt goes ahead without
            log_error(error)

    prepare_for_one_search()
    thread = threading.Thread(target=recall, daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)
    if thread.is_alive():
        log_error(f"The store gave nothing in {_PATIENCE_SECONDS} s, so a prompt went ahead without memories.")
        worker_socket.start_answering(location)
        os._exit(0)  # a model that is still running could crash an orderly exit
    return "".join(found)
