"""What all commands share: their common options, and how they report."""

import argparse
import functools
import json
import os
import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Concatenate, ParamSpec

from remanent.errors import RemanentError
from remanent.journal.project import chosen_space, find_project

if TYPE_CHECKING:
    from remanent.memory import Memory

_P = ParamSpec("_P")


def new_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"remanent {name}", description=description, allow_abbrev=False)
    common = parser.add_argument_group("common options")
    common.add_argument("--store", help="The store's location; by default REMANENT_STORE, else your data folder")
    common.add_argument("--space", help='The space; by default REMANENT_SPACE, else the project\'s or "default"')
    common.add_argument("--json", action="store_true", help="Print JSON")
    return parser


def space_of(options: argparse.Namespace) -> str:
    return chosen_space(options.space, find_project())


def open_memory(options: argparse.Namespace, *, background: bool = False) -> "Memory":
    from remanent.memory import Memory

    project = find_project()
    memory = Memory(options.store, space=(space := chosen_space(options.space, project)), background=background)
    if project and project.has_journal and space == project.space and memory._local:
        from remanent.journal.indexing import index_if_free

        index_if_free(memory._scope, project.folder)
    return memory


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
