"""Read the values that don't fit in one word of a command line."""

import argparse
import io
import json
import sys
from pathlib import Path
from typing import Any

from remanent.errors import InvalidInput

_MAX_FILE_BYTES = 256_000_000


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


def messages(path: str) -> list[Any]:
    """From a JSON list, an object with `messages`, or one JSON value a line."""
    from remanent.transfer.importers.json_stream import entries

    if found := [entry.value for entry in entries(io.StringIO(text_file(path)), path)]:
        return found
    raise InvalidInput(f"{path} holds no messages.")
