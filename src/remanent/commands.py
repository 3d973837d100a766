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

from remanent.errors import RemanentError
from remanent.journal.project import find_project
from remanent.journal.spaces import chosen_space, project_space

if TYPE_CHECKING:
    from remanent.memory import Memory

_P = ParamSpec("_P")


def new_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"remanent {name}", description=description, allow_abbrev=False)
    common = parser.add_argument_group("common options")
    common.add_argument(
        "--store", metavar="LOCATION", help="The store's location; by default REMANENT_STORE, else your data folder"
    )
    common.add_argument(
        "--space", metavar="NAME", help='The space; by default REMANENT_SPACE, else the project\'s or "default"'
    )
    common.add_argument("--json", action="store_true", help="Print JSON")
    return parser


def space_of(options: argparse.Namespace) -> str:
    return chosen_space(options.space, find_project())


def no_store_at(location: str | None) -> str:
    """What to say if a folder was named that isn't there. Opening it would make an empty store, and hide the slip."""
    location = location or os.environ.get("REMANENT_STORE")
    with suppress(OSError, RuntimeError):  # opening it will name the cause
        if location and "://" not in location and not Path(location).expanduser().exists():
            return f"There is no store at {location}."
    return ""


def open_memory(
    options: argparse.Namespace, *, background: bool = False, llm: Literal[False] | None = None
) -> "Memory":
    from remanent.memory import Memory

    project = find_project()
    space = chosen_space(options.space, project)
    memory = Memory(options.store, space=space, llm=llm, background=background)
    if project and project.has_journal and space == project_space(project) and memory._local:
        from remanent.journal.indexing import index_if_free

        index_if_free(memory._scope, project.folder)
    return memory


def prepare_for_one_search() -> None:
    """Before NumPy is imported: its threads take longer to start than they would save."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def finish_later(memory: "Memory", *, wrote: bool = True) -> None:
    """A server does its own background work."""
    from remanent.upkeep.detached import leave_worker

    if memory._local:
        leave_worker(memory._local.engine.database, memory._space, wrote=wrote)


def reporting(main: Callable[Concatenate[str, list[str], _P], int]) -> Callable[Concatenate[str, list[str], _P], int]:
    """Errors and warnings go to standard error as one line each; with --json, an error is JSON."""

    @functools.wraps(main)
    def report(name: str, arguments: list[str], /, *args: _P.args, **kwargs: _P.kwargs) -> int:
        warnings.showwarning = lambda message, *_, **__: print(f"remanent: warning: {message}", file=sys.stderr)
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        try:
            status = main(name, arguments, *args, **kwargs)
            sys.stdout.flush()
        except RemanentError as error:
            as_json = json.dumps({"error": {"code": error.code, "message": str(error)}})
            print(as_json if "--json" in arguments else f"remanent: {error}", file=sys.stderr)
            return 1
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except KeyboardInterrupt:
            return 130
        return status

    return report
