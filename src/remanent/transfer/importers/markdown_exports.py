"""Our own Markdown export. A comment on each record's heading has what the heading only shows."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from remanent.transcripts.turns import mapping
from remanent.transfer.importers import memory_exports
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Found, Skip
from remanent.transfer.importers.json_stream import MAX_ENTRY
from remanent.transfer.importers.times import Times
from remanent.transfer.plain_exports import MARKDOWN_START


def read(file: File, times: Times) -> Found:
    for number, heading, quoted in _blocks(file):
        fields = _fields(heading) | {"text": "\n".join(quoted)}
        if memory_exports.is_remanent(fields):
            yield from memory_exports.remanent(fields, times)
        elif quoted or not heading.startswith(("#", MARKDOWN_START)):
            yield Skip("not part of the export", f"line {number:,}")


def _blocks(file: File) -> Iterator[tuple[int, str, list[str]]]:
    """Each line that isn't quoted, with its number and the quoted lines below it."""
    block: tuple[int, str, list[str]] = 0, "#", []
    with file.text() as stream:
        for number, line in enumerate(iter(partial(stream.readline, MAX_ENTRY), ""), 1):
            if line.startswith(">"):
                text = line[1:].removeprefix(" ").removesuffix("\n").removesuffix("  ")
                block[2].append(re.sub(r"\\([\\`*_\[\]<>&|~#=+-])", r"\1", text))
            elif line.strip():
                yield block
                block = number, line.strip(), []
    yield block


def _fields(heading: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return mapping(json.loads(heading.rpartition(" <!-- ")[2].removesuffix("-->")))
    return {}
