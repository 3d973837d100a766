"""Tell a file's format by its content. This is the only place that does."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from remanent.errors import InvalidInput
from remanent.transcripts.reader import agent_of
from remanent.transcripts.turns import mapping
from remanent.transfer.importers import (
    chat_exports,
    chat_frontends,
    json_stream,
    markdown_exports,
    memory_exports,
    notes,
    rows,
    slack,
    tables,
    telegram,
    transcripts,
    unreadable,
    whatsapp,
)
from remanent.transfer.importers.columns import columns_of
from remanent.transfer.importers.files import File, Unknown, Unreadable
from remanent.transfer.importers.items import Found, Item, Skip, accounted, unread
from remanent.transfer.importers.json_stream import Entry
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
_Recogniser = Callable[[dict[str, Any]], bool]
_EntryReader = Callable[[Entry, Times], Found]


class _Export(NamedTuple):
    recognises: _Recogniser
    read: Callable[[dict[str, Any], Times], Found]
    lists: tuple[str, ...] = ()
    """The lists of objects in an entry that `read` goes through. Those in any other are counted as skipped."""

    def read_entry(self, entry: Entry, times: Times) -> Found:
        yield from self.read(entry.value, times)
        yield from unread(entry.value, self.lists)


_EXPORTS = {
    "chatgpt": _Export(chat_exports.is_chatgpt, chat_exports.chatgpt),
    "claude.ai": _Export(chat_exports.is_claude, chat_exports.claude, chat_exports.CLAUDE_LISTS),
    "librechat": _Export(chat_frontends.is_librechat, chat_frontends.librechat, chat_frontends.LIBRECHAT_LISTS),
    "open-webui": _Export(chat_frontends.is_open_webui, chat_frontends.open_webui),
    "remanent": _Export(memory_exports.is_remanent, memory_exports.remanent),
    "mem0": _Export(memory_exports.is_mem0, memory_exports.mem0),
    "mcp-memory": _Export(memory_exports.is_mcp_memory, memory_exports.mcp_memory),
}


class Format(NamedTuple):
    name: str
    read: Callable[[Times], Found]
    skim: Callable[[Times], Found] | None = None
    """A quicker reading for the check, whose items have no `former`."""


class Source:
    """All the files of an import: one may hold the names for another."""

    def __init__(self, files: Iterable[File], text_column: str | None) -> None:
        self.files, self.text_column = {file.name: file for file in files}, text_column
        self._workspaces: dict[str, slack.Workspace] = {}

    def workspace_of(self, file: File) -> slack.Workspace:
        if (root := slack.root_of(file)) not in self._workspaces:
            self._workspaces[root] = slack.Workspace(self.files, root)
        return self._workspaces[root]


def may_hold_memories(file: File) -> bool:
    """A folder also holds images, code and keys, which nobody means to import."""
    return file.named or (file.path.suffix in _IN_FOLDERS and file.path.name not in _COMPANIONS)


def agent_behind(file: File) -> str | None:
    """Whose transcript it is, if it is one."""
    with file.binary() as stream:
        lines = [stream.readline(_LONGEST_TELLING_LINE) for _ in range(20)]
    return agent_of(lines) if any(map(_OF_AN_AGENT.search, lines)) else None


def format_of(file: File, source: Source) -> Format:
    suffix, text_column = file.path.suffix, source.text_column
    if agent := agent_behind(file):
        return Format(agent, lambda _: transcripts.read(file, agent))
    try:
        with file.text() as text:
            start = text.read(4096)
    except Unreadable:
        if unreadable.kind_of(file.name):
            raise _other_kind(file) from None
        raise
    if not start.strip("\ufeff \t\n"):
        raise Unreadable(f"{file.name} is empty. Export it again.")
    if start.lstrip("\ufeff \t\n").startswith(MARKDOWN_START):
        return Format("remanent", lambda times: markdown_exports.read(file, times))
    if suffix in _JSON or _STARTS_AS_JSON.match(start):
        return _json_format(file, source)
    if suffix in _NOT_NOTES or start.startswith(("%PDF", "{\\rtf")) or "\0\0" in start:
        raise _other_kind(file)
    if suffix not in tables.SUFFIXES and not text_column and (stamp := whatsapp.stamp_of(file, start)):
        read = partial(whatsapp.read, file, stamp)
        return Format("whatsapp", partial(read, with_former=True), partial(read, with_former=False))
    if suffix not in _MARKDOWN and (header := tables.find_header(file, text_column)):
        return Format("csv", lambda times: tables.read(file, header, times, text_column))
    if suffix in tables.SUFFIXES:
        raise Unreadable(tables.no_header(file))
    return Format("notes", lambda times: notes.read_file(file, times))


def _other_kind(file: File) -> Unreadable:
    kind = unreadable.kind_of(file.name) or "neither text nor JSON"
    return Unknown(f"{file.name} seems to be {kind}, which can't be imported.")


def _json_format(file: File, source: Source) -> Format:
    keys: dict[str, None] = {}
    kind, text_column = None, source.text_column
    try:
        for entry in islice((each for each in json_stream.read(file) if isinstance(each, Entry)), _ENTRIES_TO_TELL):
            if known := _export_format(mapping(entry.value), file, source):
                return known
            fields = rows.fields_of(entry.value, text_column)
            if _is_row(fields, file, text_column):
                return Format("messages", lambda times: rows.from_json(json_stream.read(file), times, text_column))
            keys |= dict.fromkeys(islice(fields, 12))
            kind = kind or unreadable.kind_of_json(entry.value)
    except InvalidInput as error:
        # A broken part of an export must stop the import; a stray settings file with comments in it need not.
        raise error if file.path.name.startswith("conversations") else Unreadable(str(error)) from None
    if not keys:
        raise Unreadable(f"{file.name} holds no conversations, messages or notes. Check that the export is complete.")
    seems = f" It seems to be {kind}." if kind else ""
    raise Unknown(
        f"{file.name} is JSON, but no known export, and has no field of text such as text, content or memory; it has: "
        f"{', '.join(key[:30] for key in islice(keys, 12))}.{seems} If one of those is the text, give --text-column "
        "NAME (in Python, text_column=)."
    )


def _export_format(value: dict[str, Any], file: File, source: Source) -> Format | None:
    for name, export in _EXPORTS.items():
        if export.recognises(value):
            return Format(name, partial(_read_entries, file, export.recognises, export.read_entry))
    if slack.is_slack(value):
        workspace = source.workspace_of(file)
        return _messenger(
            "slack", file, slack.is_slack, lambda entry, times: workspace.read(entry.value, file.folder, times)
        )
    if telegram.is_telegram(value):
        return _messenger("telegram", file, telegram.is_telegram, lambda entry, times: telegram.read(*entry, times))
    return None


def _messenger(name: str, file: File, recognises: _Recogniser, read: _EntryReader) -> Format:
    """An export with an entry for each message. Earlier releases read those as rows."""

    as_rows = rows.Rows(Times(), None)

    def with_former(entry: Entry, times: Times) -> Found:
        for each in read(entry, times):
            yield each._replace(former=as_rows.identity(entry.value)) if isinstance(each, Item) else each

    skim = partial(_read_entries, file, recognises, read)
    return Format(name, partial(_read_entries, file, recognises, with_former), skim)


def _is_row(fields: dict[str, Any], file: File, text_column: str | None) -> bool:
    """In a folder it takes more than a `description`, which any package.json has."""
    columns = columns_of(tuple(fields), text_column)
    is_plain = bool(columns.role or columns.at or columns.answer or columns.holds_notes or text_column)
    is_plain = (is_plain and columns.text != "description") or columns.text in ("text", "content", "value")
    return columns.has_text and (file.named or is_plain)


def _read_entries(file: File, recognises: _Recogniser, read: _EntryReader, times: Times) -> Found:
    for number, entry in enumerate(json_stream.read(file), 1):
        if isinstance(entry, Skip):
            yield entry
        elif recognises(mapping(entry.value)):
            yield from accounted(read(entry, times), f"entry {number:,}")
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
