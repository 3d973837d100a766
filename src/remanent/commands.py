"""What all commands share: their common options, and how they report."""

import argparse
import functools
import json
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, Literal, ParamSpec

from remanent.errors import InvalidInput, RemanentError, StoreError
from remanent.journal.places import Place, chosen_space, holds_journal, installed_place, store_name
from remanent.journal.project import Project, find_project
from remanent.locations import is_server

if TYPE_CHECKING:
    from remanent.api.memory import Memory

_P = ParamSpec("_P")


def new_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"remanent {name}", description=description, allow_abbrev=False)
    common = parser.add_argument_group("common options")
    common.add_argument(
        "--store",
        metavar="LOCATION",
        default=_store_by_default(name),
        help="The store's location; by default REMANENT_STORE, else the project's or your data folder",
    )
    common.add_argument(
        "--space", metavar="NAME", help='The space; by default REMANENT_SPACE, else the project\'s or "default"'
    )
    common.add_argument("--json", action="store_true", help="Print JSON")
    parser.set_defaults(needs_store=name == "export")
    return parser


def _installed_store() -> str | None:
    return (installed_place(find_project()) or Place()).store


def _store_by_default(command: str) -> str | None:
    """None leaves it to `Memory`. A server's own commands can't use its URL."""
    if command in ("install", "uninstall") or os.environ.get("REMANENT_STORE"):
        return None
    store = _installed_store()
    return None if command in ("serve", "worker") and is_server(store) else store


def space_of(options: argparse.Namespace) -> str:
    return chosen_space(options.space, find_project())


def no_store_at(location: str | None) -> str:
    """What to say if a folder was named that holds no store. Opening it would make an empty one, and hide the slip."""
    from remanent.store.sqlite import FILE_NAME

    location = location or os.environ.get("REMANENT_STORE")
    with suppress(OSError, RuntimeError):  # opening it will name the cause
        if location and "://" not in location and not Path(location, FILE_NAME).expanduser().exists():
            return f"There is no store at {location}."
    return ""


def mistaken_store(options: argparse.Namespace) -> str:
    """The default store and the project's may start empty."""
    missing = no_store_at(options.store)
    if not missing or (options.store and store_name(options.store) in map(store_name, (None, _installed_store()))):
        return ""
    return f"{missing} Check the path."


def open_memory(
    options: argparse.Namespace, *, background: bool = False, llm: Literal[False] | None = None
) -> "Memory":
    from remanent.api.memory import Memory

    if options.needs_store and (mistake := mistaken_store(options)):
        raise InvalidInput(mistake)
    project = find_project()
    memory = Memory(options.store, space=chosen_space(options.space, project), llm=llm, background=background)
    if memory._local and (folder := journal_of(memory, project)):
        from remanent.journal.capture.indexing import index_if_free

        index_if_free(memory._local, folder)
    return memory


def address_of(memory: "Memory") -> str:
    return memory._remote.location if memory._remote else memory._scope.engine.database.address


def journal_of(memory: "Memory", project: Project | None) -> Path | None:
    """The project's journal, if it belongs in this memory."""
    return project.folder if project and holds_journal(project, address_of(memory), memory._space) else None


def prepare_for_one_search() -> None:
    """Before NumPy is imported: its threads take longer to start than they would save."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def finish_later(memory: "Memory", *, wrote: bool = True) -> None:
    """A server does its own background work."""
    from remanent.jobs.detached import leave_worker

    if memory._local:
        leave_worker(memory._local.engine.database, memory._space, wrote=wrote)


def reporting(main: Callable[Concatenate[str, list[str], _P], int]) -> Callable[Concatenate[str, list[str], _P], int]:
    """Errors and warnings go to standard error as one line each; with --json, an error is JSON."""

    @functools.wraps(main)
    def report(name: str, arguments: list[str], /, *args: _P.args, **kwargs: _P.kwargs) -> int:
        warnings.showwarning = lambda message, *_, **__: print(f"remanent: warning: {message}", file=sys.stderr)
        for stream in (sys.stdout, sys.stderr):  # a pipe on Windows is cp1252 by default
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        try:
            status = main(name, arguments, *args, **kwargs)
            sys.stdout.flush()
        except RemanentError as error:
            return _fail(error, arguments)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except OSError as error:
            try:
                sys.stdout.flush()
            except OSError:
                with suppress(OSError):
                    sys.stdout.close()  # or Python would try once more as it exits, and complain
            cause = f"A file or the output can't be used ({error}). Check the free space and the permissions."
            return _fail(StoreError(cause), arguments)
        except KeyboardInterrupt:
            return 130
        return status

    return report


def _fail(error: RemanentError, arguments: list[str]) -> int:
    as_json = json.dumps({"error": {"code": error.code, "message": str(error)}})
    print(as_json if "--json" in arguments else f"remanent: {error}", file=sys.stderr)
    return 1
