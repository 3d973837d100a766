"""A command for each operation of `Memory`, made from its signature."""

import argparse
import difflib
import inspect
import json
import sys
from collections.abc import Mapping, Sequence
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from remanent.cli import arguments as readers
from remanent.cli import display
from remanent.commands import finish_later, new_parser, open_memory, reporting
from remanent.errors import InvalidInput
from remanent.memory import Memory
from remanent.operations import OPERATIONS, Operation, jsonable
from remanent.records import Status, Verification

_NEED_CONSENT = {"clear": "erases the whole space"}


@reporting
def main(name: str, arguments: list[str], other_commands: dict[str, str]) -> int:
    operations = {each.name.replace("_", "-"): each for each in OPERATIONS.values() if each.on_command_line}
    if name not in operations:
        return _overview(name, {name: each.summary for name, each in operations.items()} | other_commands)
    operation = operations[name]
    options = _parser(name, operation).parse_intermixed_args(arguments)
    given = {each.name: getattr(options, each.name) for each in operation.parameters if hasattr(options, each.name)}
    if "messages" in given:
        given["messages"] = readers.messages(given["messages"])
    if given.get("text") == "-":
        given["text"] = readers.text_file("-").strip()
    with open_memory(options) as memory, display.progress_bar(name) as progress:
        if name in _NEED_CONSENT and not options.yes:
            _ask_consent(memory, _NEED_CONSENT[name])
        if "progress" in operation.signature.parameters:
            given["progress"] = progress
        result = getattr(memory, operation.name)(**given)
        finish_later(memory, wrote=operation.access != ("read",))
    if shown := json.dumps(result, default=jsonable) if options.json else display.readable(name, result):
        print(shown)
    unfinished = isinstance(result, Status) and name != "status" and result.pending and result.failures
    return int(bool(unfinished) or (isinstance(result, Verification) and not result.ok))


def _overview(name: str, commands: dict[str, str]) -> int:
    if name == "--version":
        from importlib.metadata import version

        print(f"remanent {version('remanent')}")
    elif name in ("-h", "--help", "help"):
        print("usage: remanent COMMAND [--store LOCATION] [--space NAME] [--json] ...\n\nMemory for AI agents.\n")
        print(
            "\n".join(
                f"  {command:20}{summary.partition('. ')[0].rstrip('.')}" for command, summary in commands.items()
            )
        )
    else:
        near = "".join(f" Did you mean {each!r}?" for each in difflib.get_close_matches(name, commands, 1))
        print(f"remanent: {name!r} is not a command.{near} Options go after the command. See --help.", file=sys.stderr)
        return 2
    return 0


def _parser(name: str, operation: Operation) -> argparse.ArgumentParser:
    parser = new_parser(name, inspect.getdoc(operation.method))
    for parameter in operation.parameters:
        settings = {
            "help": operation.described[parameter.name],
            "default": argparse.SUPPRESS,
            **_reading(parameter.annotation),
        }
        if parameter.name == "messages":
            settings["help"] = "A JSON or JSON Lines file of chat messages; - for standard input"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            many: dict[str, Any] = {"nargs": "+"} if settings.pop("action", None) == "append" else {}
            optional: dict[str, Any] = {} if parameter.default is parameter.empty else {"nargs": "*" if many else "?"}
            parser.add_argument(parameter.name, **settings, **many | optional)
        else:
            flags = ["-k", "--k"] if parameter.name == "k" else [f"--{parameter.name.replace('_', '-')}"]
            parser.add_argument(*flags, **settings, required=parameter.default is parameter.empty)
    if name in _NEED_CONSENT:
        parser.add_argument("--yes", "-y", action="store_true", help="Don't ask")
    return parser


def _reading(annotation: Any) -> dict[str, Any]:
    """How argparse is to read a value of this type."""
    choices = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    first = choices[0]
    if first is bool:
        return {"action": argparse.BooleanOptionalAction}
    if get_origin(first) is Literal:
        return {"choices": get_args(first)}
    if get_origin(first) is Mapping:
        return {"action": readers.Fields, "metavar": "JSON|KEY=VALUE"}
    if get_origin(first) is Sequence:
        return {**_reading(get_args(first)[0]), "action": "append"}
    return {"type": first} if first in (int, float) else {}


def _ask_consent(memory: Memory, effect: str) -> None:
    status = memory.status()
    what = f"This {effect} {status.space!r}, with its {status.records:,} records."
    if not sys.stdin.isatty():
        raise InvalidInput(f"{what} Add --yes to go ahead.")
    if input(f"{what} Go ahead? [y/N] ").strip().lower() not in ("y", "yes"):
        raise InvalidInput("Nothing was erased.")
