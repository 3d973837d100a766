"""Memories that bear on a prompt, if they can be had in time."""

import os
import threading

from remanent.commands import prepare_for_one_search
from remanent.journal.places import chosen_space, chosen_store
from remanent.journal.project import Project
from remanent.journal.state import log_error
from remanent.text.fence import without_harness

BUDGET = 400
_PATIENCE_SECONDS = 4


def recalled(project: Project, prompt: str, store: str | None, space: str | None) -> str:
    found: list[str] = []

    def recall() -> None:
        try:
            from remanent.api.memory import Memory
            from remanent.journal.capture.indexing import index_if_free

            location, name = chosen_store(store, project), chosen_space(space, project)
            with Memory(location, space=name, llm=False, background=False) as memory:
                if memory._local:
                    index_if_free(memory._local, project.folder)
                found.append(memory.context(query, budget=BUDGET).text)
        except Exception as error:  # the prompt goes ahead without
            log_error(error)

    if query := without_harness(prompt):
        prepare_for_one_search()
        thread = threading.Thread(target=recall, daemon=True)
        thread.start()
        thread.join(_PATIENCE_SECONDS)
        if thread.is_alive():
            log_error(f"The store gave nothing in {_PATIENCE_SECONDS} s, so a prompt went ahead without memories.")
            os._exit(0)  # a model that is still running could crash an orderly exit
    return "".join(found)
