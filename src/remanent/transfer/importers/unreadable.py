"""Say what a file that can't be imported seems to be, and what can be."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from remanent.transfer.importers.columns import columns_of

READABLE = (
    "Remanent reads the exports of ChatGPT, Claude.ai, LibreChat, Open WebUI, WhatsApp, Slack, Telegram (as JSON), "
    "mem0 and the MCP memory server, coding agents' transcripts, lists of messages in JSON or CSV, Markdown and text."
)
_BY_SUFFIX = {
    suffix: kind
    for kind, suffixes in {
        "a PDF": "pdf",
        "a web page": "html htm",
        "an XML file": "xml",
        "a YAML file": "yaml yml",
        "a word processor's document": "doc docx odt rtf pages",
        "a spreadsheet (save it as CSV)": "xls xlsx ods numbers",
        "a presentation": "ppt pptx odp",
        "an archive that is no ZIP (unpack it)": "tar tgz 7z rar bz2 xz",
        "a database": "db sqlite sqlite3",
        "an encrypted WhatsApp backup (use Export chat in the app)": "crypt12 crypt14 crypt15",
        "an Evernote export": "enex",
        "an Obsidian canvas": "canvas",
        "a Remanent bundle (import it by itself)": "remanent",
        "e-mail": "eml mbox pst",
        "a picture": "png jpg jpeg gif webp heic svg",
        "sound or video": "mp3 m4a wav ogg opus mp4 mov webm",
    }.items()
    for suffix in suffixes.split()
}
_BY_FIELDS = {
    "Google Takeout's list of activity": {"header", "products"},
    "an export of Google Chat": {"creator", "topic_id"},
    "an export of X": {"tweet"},
    "Slack's list of users (import the whole export)": {"team_id", "profile"},
    "a Jupyter notebook": {"cells", "nbformat"},
}
_MAX_DEPTH, _MAX_WIDTH = 6, 8


def kind_of(name: str) -> str | None:
    """By its name."""
    path = PurePosixPath(name.lower())
    if path.name in ("messages.html", "export_results.html"):
        return "Telegram's HTML export (export it again as JSON)"
    return _BY_SUFFIX["tar"] if ".tar" in path.suffixes else _BY_SUFFIX.get(path.suffix[1:])


def described(name: str) -> str:
    return f"{name} seems to be {kind}" if (kind := kind_of(name)) else name


def kind_of_json(value: Any) -> str | None:
    """By its fields, or by where it holds objects with text."""
    fields = value.keys() if isinstance(value, dict) else set()
    known = next((kind for kind, telling in _BY_FIELDS.items() if telling <= fields), None)
    path = next(_paths_to_text(value, ()), None)
    return (
        known
        or (path and f"an export with its texts nested under {'.'.join(path)} (save those as a list of their own)")
        or None
    )


def _paths_to_text(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    value = value[0] if isinstance(value, list) and value else value
    if not isinstance(value, dict) or len(path) > _MAX_DEPTH:
        return
    if path and columns_of(tuple(value)).has_text:
        yield path
    for key in [key for key, inner in value.items() if isinstance(inner, dict | list)][:_MAX_WIDTH]:
        yield from _paths_to_text(value[key], (*path, key[:30]))
