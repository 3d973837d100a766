"""A command for each operation of `Memory`, made from its signature."""

import argparse
import inspect
import io
import json
import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from remanent.api.memory import Memory
from remanent.api.operations import OPERATIONS, Operation, jsonable, revises
from remanent.cli import display
from remanent.commands import (
    address_of,
    finish_later,
    journal_of,
    mistaken_store,
    new_parser,
    open_memory,
    prepare_for_one_search,
    reporting,
)
from remanent.errors import InvalidInput, RemanentWarning
from remanent.journal.project import find_project
from remanent.records import Record, Status, Verification

_MAX_FILE_BYTES = 256_000_000
_HELP = {
    "messages": "A JSON or JSON Lines file of chat messages; - for standard input",
    "text": "The text, in quotes; - for standard input",
}
_ASKING = ("ask", "context", "facts", "recall", "records", "status", "threads")
"""A script asks these before its first write too, so a missing store is only warned of."""
_MAY_START_A_STORE = (*_ASKING, "configure", "grant", "reindex", "set-eviction", "set-instructions")


class Fields(argparse.Action):
    """A JSON object, or KEY=VALUE; repeats add up."""

    def __call__(self, parser: argparse.ArgumentParser, options: argparse.Namespace, value: Any, _: Any = None) -> None:
        fields = _json_or_text(value)
        if not isinstance(fields, dict):
            key, equals, given = value.partition("=")
            if not equals:
                raise argparse.ArgumentError(self, "give a JSON object, or KEY=VALUE")
            fields = {key: _json_or_text(given)}
        setattr(options, self.dest, getattr(options, self.dest, {}) | fields)


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def text_file(path: str) -> str:
    try:
        with sys.stdin.buffer if path == "-" else Path(path).expanduser().open("rb") as file:
            content = file.read(_MAX_FILE_BYTES + 1)
        if len(content) > _MAX_FILE_BYTES:
            raise InvalidInput(f"{path} is larger than {_MAX_FILE_BYTES // 10**6} MB. Use `remanent import`.")
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise InvalidInput(
            f"{path[:200]} can't be read ({error.strerror}). Give a file's path, or - for standard input."
        ) from error
    except UnicodeError as error:
        raise InvalidInput(f"{path} is not Unicode text. Save it as UTF-8.") from error


def read_messages(path: str) -> list[Any]:
    """From a JSON list, an object with `messages`, or one JSON value a line."""
    from remanent.transfer.importers.json_stream import Entry, entries

    if found := [entry.value for entry in entries(io.StringIO(text_file(path)), path) if isinstance(entry, Entry)]:
        return found
    raise InvalidInput(f"{path} holds no messages.")


@reporting
def main(name: str, arguments: list[str], other_commands: dict[str, str]) -> int:
    operations = {each.name.replace("_", "-"): each for each in OPERATIONS.values() if each.on_command_line}
    if name not in operations:
        from remanent.cli import overview

        return overview.main(name, {name: each.summary for name, each in operations.items()} | other_commands)
    operation = operations[name]
    options = _parser(name, operation).parse_intermixed_args(arguments)
    given, only_reads = _given(operation, options), operation.access == ("read",)
    if only_reads:
        prepare_for_one_search()
    options.needs_store = "write" not in operation.access and name not in _MAY_START_A_STORE
    if name in _ASKING and (mistake := mistaken_store(options)):
        warnings.warn(mistake, RemanentWarning, stacklevel=1)
    with open_memory(options) as memory, display.progress_bar(name) as progress:
        if revises(operation.name, given):
            _warn_of_other_places(memory)
        if name == "clear" and not options.yes:
            _ask_consent(memory, given.get("where"))
        if "progress" in operation.signature.parameters:
            given["progress"] = progress
        if name == "verify" and options.all_spaces:
            result: Any = {space: memory.space(space).verify(**given) for space in memory.spaces()}
        else:
            result = _call(memory, operation, given)
        finish_later(memory, wrote=not only_reads)
    if shown := _shown(name, result, given, options):
        print(shown)
    return int(name != "status" and _has_failed(result))


def output_of(memory: Memory, name: str, arguments: list[str]) -> str:
    """What a search would print, from a store that is open already."""
    operation = OPERATIONS[name]
    options = _parser(name, operation).parse_intermixed_args(arguments)
    return _shown(name, _call(memory, operation, given := _given(operation, options)), given, options)


def _shown(name: str, result: Any, given: dict[str, Any], options: argparse.Namespace) -> str:
    return json.dumps(result, default=jsonable) if options.json else _readable(name, result, given)


def _given(operation: Operation, options: argparse.Namespace) -> dict[str, Any]:
    given = {each.name: getattr(options, each.name) for each in operation.parameters if hasattr(options, each.name)}
    if "messages" in given:
        given["messages"] = read_messages(given["messages"])
    if given.get("text") == "-":
        given["text"] = text_file("-").strip()
    return given


def _call(memory: Memory, operation: Operation, given: dict[str, Any]) -> Any:
    """An error names an option as it is typed here, and not as it is in Python."""
    try:
        return getattr(memory, operation.name)(**given)
    except InvalidInput as error:
        message = str(error)
        for parameter in operation.parameters:
            if parameter.kind is parameter.KEYWORD_ONLY:
                message = message.replace(f"`{parameter.name}`", _flags(parameter)[0])
        raise type(error)(message) from error


def _warn_of_other_places(memory: Memory) -> None:
    from remanent.journal.install.health import other_places

    project = find_project()
    for elsewhere in other_places(project.root, address_of(memory), memory._space) if project else ():
        warnings.warn(f"{elsewhere} To reach them, give that --store and --space.", RemanentWarning, stacklevel=1)


def _readable(name: str, result: Any, given: dict[str, Any]) -> str:
    if name in ("set-eviction", "evict"):
        return _evicted(name, result, is_dry=bool(given.get("dry_run")))
    shown = display.readable(name, result)
    if name == "withdraw":
        return f"Withdrawn. These hold again:\n{shown}" if result else "Withdrawn."
    if name == "forget-matching" and result:
        shown += (
            "\nThese were erased." if given.get("confirm") else "\nNothing was erased. Add --confirm to erase these."
        )
    return shown


def _evicted(name: str, records: list[Record], *, is_dry: bool) -> str:
    summary = f"{'Would evict' if is_dry else 'Evicted'} {display.counted(len(records), 'record')}."
    if name == "set-eviction" and not is_dry:
        summary = f"The policy is set. {summary}"
    return f"{display.readable(name, records)}\n{summary}" if records else summary


def _has_failed(result: Any) -> bool:
    match result:
        case dict():
            return any(map(_has_failed, result.values()))
        case Verification():
            return not result.ok
        case Status():
            return bool(result.pending and result.failures)
    return False


def _parser(name: str, operation: Operation) -> argparse.ArgumentParser:
    parser = new_parser(name, inspect.getdoc(operation.method))
    for parameter in operation.parameters:
        _add_argument(parser, parameter, _HELP.get(parameter.name) or operation.described[parameter.name])
    if name == "clear":
        parser.add_argument("--yes", "-y", action="store_true", help="Don't ask")
    if name == "verify":
        parser.add_argument("--all-spaces", action="store_true", help="Check every space of the store")
    return parser


def _add_argument(parser: argparse.ArgumentParser, parameter: inspect.Parameter, help: str) -> None:
    settings = {"help": help, "default": argparse.SUPPRESS, **_reading(parameter.annotation)}
    is_required, is_list = parameter.default is parameter.empty, settings.get("action") == "append"
    if parameter.kind is parameter.KEYWORD_ONLY or settings.get("action") is Fields:
        if is_list:
            settings["help"] += ". Repeat the option for several"
        if parameter.default is False:
            settings["action"] = "store_true"
        parser.add_argument(*_flags(parameter), **settings, required=is_required)
        return
    settings.pop("action", None)
    if is_list:
        settings["nargs"] = "+" if is_required else "*"
    elif not is_required:
        settings |= {"nargs": "?", "default": parameter.default}  # argparse would read SUPPRESS as the value
    parser.add_argument(parameter.name, **settings)


def _flags(parameter: inspect.Parameter) -> list[str]:
    return ["-k", "--k"] if parameter.name == "k" else [f"--{parameter.name.replace('_', '-')}"]


def _reading(annotation: Any) -> dict[str, Any]:
    """How argparse is to read a value of this type."""
    choices = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    first = choices[0]
    if first is bool:
        return {"action": argparse.BooleanOptionalAction}
    if get_origin(first) is Literal:
        return {"choices": get_args(first)}
    if get_origin(first) is Mapping:
        return {"action": Fields, "metavar": "JSON|KEY=VALUE"}
    if get_origin(first) is Sequence:
        return {**_reading(get_args(first)[0]), "action": "append"}
    return {"type": first} if first in (int, float) else {}


def _ask_consent(memory: Memory, where: Mapping[str, Any] | None) -> None:
    status = memory.status()
    what = f"This erases the whole space {status.space!r}, with its {display.counted(status.records, 'record')}."
    if where is not None:
        what = f"This erases {display.counted(len(memory.records(where=where)), 'record')} from {status.space!r}."
    if folder := journal_of(memory, find_project()):
        what += f" Their lines and features go from the journal in {folder} too."
    if not sys.stdin.isatty():
        raise InvalidInput(f"{what} Add --yes to go ahead.")
    if input(f"{what} Go ahead? [y/N] ").strip().lower() not in ("y", "yes"):
        raise InvalidInput("Nothing was erased.")
