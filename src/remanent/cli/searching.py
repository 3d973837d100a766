"""`remanent recall` and `remanent context`: ask the worker that lingers, or else search here and leave one behind."""

import sys

from remanent import worker_socket
from remanent.journal.places import chosen_space, chosen_store, holds_journal
from remanent.journal.project import find_project


def main(name: str, arguments: list[str]) -> int:
    project, given = find_project(), _place_given(arguments)
    store, space = chosen_store(given.get("--store"), project), chosen_space(given.get("--space"), project)
    journal = str(project.folder) if project and holds_journal(project, store, space) else None
    if (
        shown := worker_socket.ask(store, {"command": [name, *arguments], "space": space, "journal": journal})
    ) is not None:
        try:
            sys.stdout.buffer.write(f"{shown}\n".encode(errors="backslashreplace") if shown else b"")
            sys.stdout.flush()
        except OSError:  # a full disk or a closed pipe, which the long way reports
            pass
        else:
            return 0
    from remanent.cli import operations

    if not (status := operations.main(name, arguments, {})):
        worker_socket.start_answering(store)
    return status


def _place_given(arguments: list[str]) -> dict[str, str]:
    """Without argparse, which takes longer to load than the worker takes to answer."""
    given, words = {}, iter(arguments)
    for word in words:
        flag, has_value, value = word.partition("=")
        if word == "--":
            break
        if flag in ("--store", "--space"):
            given[flag] = value if has_value else next(words, "")
    return given
