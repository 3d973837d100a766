"""Tell a file's format by its content. This is the only place that does."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from remanent.errors import InvalidInput
from remanent.transcripts.reader import agent_of
from remanent.transcripts.turns import mapping
from remanent.transfer.importers import (
    chat_exports,
    json_stream,
    markdown_exports,
    memory_exports,
    notes,
    rows,
    tables,
    transcripts,
)
from remanent.transfer.importers.columns import columns_of
from remanent.transfer.importers.files import File, Unreadable
from remanent.transfer.importers.items import Found, Skip
from remanent.transfer.importers.times import Times
from remanent.transfer.plain_exports import MARKDOWN_START

_JSON = (".json", ".jsonl", ".ndjson")
_MARKDOWN = (".md", ".markdown", ".mdx")
_IN_FOLDERS = (*_JSON, *_MARKDOWN, *tables.SUFFIXES, ".txt", ".text", ".zst", ".gz")
_NOT_NOTES = (".html", ".htm", ".xml", ".pdf", ".rtf", ".yaml", ".yml")
# These come with a ChatGPT export, and have a `content` or a `title` that nobody said.
_COMPANIONS = ("message_feedback.json", "model_comparisons.json", "shared_conversations.json")
_STARTS_AS_JSON = re.compile(r'[\s\ufeff\[]*+(?:\{\s*["}]|\]?\s*\Z)|\s*\[\s*"[^"]*"\s*,')
# Any chat log may have a `type` and a `sessionId`; only an agent's has one of these too.
_OF_AN_AGENT = re.compile(rb'"(?:parentUuid|leafUuid|operation|payload|projectHash)"|"message":\s*\{')
_ENTRIES_TO_TELL = 100
_LONGEST_TELLING_LINE = 250_000
_EXPORTS: dict[str, tuple[Callable[[dict[str, Any]], bool], Callable[[dict[str, Any], Times], Found]]] = {
    "chatgpt": (chat_exports.is_chatgpt, chat_exports.chatgpt),
    "claude.ai": (chat_exports.is_claude, chat_exports.claude),
    "remanent": (memory_exports.is_remanent, memory_exports.remanent),
    "mem0": (memory_exports.is_mem0, memory_exports.mem0),
    "mcp-memory": (memory_exports.is_mcp_memory, memory_exports.mcp_memory),
}


class Format(NamedTuple):
    name: str
    read: Callable[[Times], Found]


def may_hold_memories(file: File) -> bool:
    """A folder also holds images, code and keys, which nobody means to import."""
    return file.named or (file.path.suffix in _IN_FOLDERS and file.path.name not in _COMPANIONS)


def agent_behind(file: File) -> str | None:
    """Whose transcript it is, if it is one."""
    with file.binary() as stream:
        lines = [stream.readline(_LONGEST_TELLING_LINE) for _ in range(20)]
    return agent_of(lines) if any(map(_OF_AN_AGENT.search, lines)) else None


def format_of(file: File, text_column: str | None) -> Format:
    suffix = file.path.suffix
    if agent := agent_behind(file):
        return Format(agent, lambda _: transcripts.read(file, agent))
    with file.text() as text:
        start = text.read(4096)
    if not start.strip("\ufeff \t\n"):
        raise Unreadable(f"{file.name} is empty. Export it again.")
    if start.lstrip("\ufeff \t\n").startswith(MARKDOWN_START):
        return Format("remanent", lambda times: markdown_exports.read(file, times))
    if suffix in _JSON or _STARTS_AS_JSON.match(start):
        return _json_format(file, text_column)
    if suffix in _NOT_NOTES or start.startswith(("%PDF", "{\\rtf")) or "\0\0" in start:
        raise Unreadable(f"{file.name} is in a format that can't be imported. Save it as JSON, CSV, Markdown or text.")
    if suffix not in _MARKDOWN and (header := tables.find_header(file, text_column)):
        return Format("csv", lambda times: tables.read(file, header, times, text_column))
    if suffix in tables.SUFFIXES:
        raise Unreadable(tables.no_header(file))
    return Format("notes", lambda times: notes.read_file(file, times))


def _entries(file: File) -> Iterator[json_stream.Entry]:
    with file.text() as stream:
        yield from json_stream.entries(stream, file.name)


def _json_format(file: File, text_column: str | None) -> Format:
    keys: dict[str, None] = {}
    try:
        for entry in islice(_entries(file), _ENTRIES_TO_TELL):
            for name, (recognises, _) in _EXPORTS.items():
                if recognises(mapping(entry.value)):
                    return Format(name, partial(_export, file, name))
            fields = rows.fields_of(entry.value, text_column)
            if _is_row(fields, file, text_column):
                return Format("messages", lambda times: rows.from_json(_entries(file), times, text_column))
            keys |= dict.fromkeys(islice(fields, 12))
    except InvalidInput as error:
        # A broken part of an export must stop the import; a stray settings file with comments in it need not.
        raise error if file.path.name.startswith("conversations") else Unreadable(str(error)) from None
    if not keys:
        raise Unreadable(f"{file.name} holds no conversations, messages or notes. Check that the export is complete.")
    raise Unreadable(
        f"{file.name} is JSON, but no known export, and has no field of text such as text, content or memory; it has: "
        f"{', '.join(key[:30] for key in islice(keys, 12))}. Give --text-column NAME (in Python, text_column=)."
    )


def _is_row(fields: dict[str, Any], file: File, text_column: str | None) -> bool:
    """In a folder it takes more than a `description`, which any package.json has."""
    columns = columns_of(tuple(fields), text_column)
    is_plain = bool(columns.role or columns.at or columns.answer or columns.holds_notes or text_column)
    is_plain = (is_plain and columns.text != "description") or columns.text in ("text", "content", "value")
    return columns.has_text and (file.named or is_plain)


def _export(file: File, name: str, times: Times) -> Found:
    recognises, read = _EXPORTS[name]
    for number, entry in enumerate(_entries(file), 1):
        if recognises(mapping(entry.value)):
            yield from read(entry.value, times)
        else:
            yield Skip("entry of an unknown kind", f"entry {number:,}")


def archives_listed_in(file: File) -> list[str]:
    """The names of the ZIPs that a Claude.ai manifest links to; none for any other file."""
    with file.binary() as stream:
        start = stream.read(65_536)
    if (
        len(start) == 65_536
        or not re.match(rb"\W*\{", start)
        or re.search(rb'(?i)"(?:role|text|content|memory)"', start)
    ):
        return []
    names = re.findall(r'(?<=["/=])([\w-][\w.-]{0,200}\.zip)(?=["?&])', start.decode(errors="replace"))
    return list(dict.fromkeys(names)) if any(name.startswith("conversations") for name in names) else []
