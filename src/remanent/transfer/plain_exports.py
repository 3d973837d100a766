"""A space as JSON Lines for programs, or as Markdown for people."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime

from remanent.records import Record

_FIELDS = [field.name for field in fields(Record) if field.name != "receipt"]
_FOR_IMPORT = ("id", "form", "kind", "at", "speaker", "thread", "sources", "expires_at")
JSON_START = re.compile(rb'\{"space": ".*?", "id": "[^"]+", "text": ')
MARKDOWN_START = "<!-- Exported by Remanent -->"


def json_lines(space: str, records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        yield (
            json.dumps({"space": space} | {name: getattr(record, name) for name in _FIELDS}, default=datetime.isoformat)
            + "\n"
        )


def markdown(space: str, records: Iterable[Record]) -> Iterator[str]:
    yield f"{MARKDOWN_START}\n# {_literal(' '.join(space.split()))}\n"
    day = None
    for record in (each for each in records if each.text):
        if record.at.date() != day:
            day = record.at.date()
            yield f"\n## {day}\n"
        who = record.speaker if record.form == "message" and record.speaker else record.form
        notes = [f"in {record.thread}"] if record.thread else []
        notes += [f"until {record.valid_until.date()}"] if record.valid_until else []
        quoted = "".join(f"> {_literal(line)}  \n" for line in record.text.splitlines())
        heading = [_literal(" ".join(part.split())) for part in (who, ", ".join([f"{record.at:%H:%M}", *notes]))]
        yield "\n**{}** {} {}\n\n".format(*heading, _comment(record)) + quoted


def _comment(record: Record) -> str:
    """What an import needs, hidden from a viewer. No name can end it early."""
    known = {name: value for name in _FOR_IMPORT if (value := getattr(record, name))}
    hidden = re.sub(
        r"[<>]|-(?=-)", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(known, default=datetime.isoformat)
    )
    return f"<!-- {hidden} -->"


def _literal(text: str) -> str:
    """So that a viewer shows it as typed, and fetches no image that it names."""
    return re.sub(r"[\\`*_\[\]<>&|~]|^\s*[#=+-]", lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)
