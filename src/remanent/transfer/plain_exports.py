"""A space as JSON Lines for programs, or as Markdown for people."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime

from remanent.records import Record

_FIELDS = [field.name for field in fields(Record) if field.name != "receipt"]


def json_lines(space: str, records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        yield (
            json.dumps({"space": space} | {name: getattr(record, name) for name in _FIELDS}, default=datetime.isoformat)
            + "\n"
        )


def markdown(space: str, records: Iterable[Record]) -> Iterator[str]:
    yield f"# {_literal(' '.join(space.split()))}\n"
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
        yield "\n**{}** {}\n\n".format(*heading) + quoted


def _literal(text: str) -> str:
    """So that a viewer shows it as typed, and fetches no image that it names."""
    return re.sub(r"[\\`*_\[\]<>&|~]|^\s*[#=+-]", lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)
