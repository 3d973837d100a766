"""Results as people read them in a terminal."""

import dataclasses
import re
import sys
import textwrap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any

from remanent.records import (
    Answer,
    Change,
    Context,
    Entity,
    Grant,
    Hit,
    Progress,
    Record,
    ThreadSummary,
    Verification,
    days_of,
    outdated_since,
)

_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_SUMMARIES = {"add": ("Stored", "message"), "forget": ("Erased", "record"), "clear": ("Erased", "record")}


def readable(command: str, result: Any) -> str:
    if command in _SUMMARIES:
        verb, noun = _SUMMARIES[command]
        return f"{verb} {counted(result if isinstance(result, int) else len(result), noun)}."
    return harmless(_shown(result))


def harmless(text: str) -> str:
    """Stored text must not drive the terminal."""
    return re.sub(_CONTROLS, lambda control: repr(control[0])[1:-1], text.replace("\r\n", "\n"))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _shown(value: Any) -> str:
    match value:
        case None:
            return ""
        case list():
            gap = "\n\n" if any(isinstance(each, Grant | Entity) for each in value) else "\n"
            return gap.join(map(_shown, value)) or "Nothing found."
        case tuple():
            return ", ".join(map(_shown, value))
        case Record():
            return _record(value)
        case Context():
            return value.text
        case Answer():
            return f"{value.text}\n\nFrom:\n{_shown(value.citations)}" if value.citations else value.text
        case Change():
            entry = f"{value.sequence}  {_shown(value.at)}  {value.operation}  by {value.author}"
            return f"{entry}\n{_indented(value.text or '(erased)')}"
        case ThreadSummary():
            times = f"{_shown(value.first_at)} to {_shown(value.last_at)}"
            return f"{value.name}  {times}  {counted(value.messages, 'message')}\n{_indented(value.opening)}"
        case Verification():
            verdict = "Sound" if value.ok else "NOT SOUND"
            summary = f"{verdict}: {value.entries:,} log entries, head {value.head or '(none)'}"
            return "\n".join([summary, *value.problems])
        case Grant() if value.spaces is None:
            return _shown(dataclasses.replace(value, spaces=("(all)",)))
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
        case _ if dataclasses.is_dataclass(value):
            return _shown({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
        case dict():
            return "\n".join(_field(name, inner) for name, inner in value.items() if inner not in (None, [], {}, ()))
    return str(value)


def _field(name: str, value: Any) -> str:
    shown = _shown(value)
    return f"{name}:\n{_indented(shown)}" if "\n" in shown or isinstance(value, list) else f"{name}: {shown}"


def _record(record: Record) -> str:
    facts = [
        f"{record.score:.2f}" if isinstance(record, Hit) else None,
        record.id,
        _shown(record.at),
        record.speaker or record.kind,
        days_of(record),
        f"outdated since {since}" if (since := outdated_since(record)) else None,
        "pinned" if record.pinned else None,
    ]
    return f"{'  '.join(fact for fact in facts if fact)}\n{_indented(record.text)}"


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on standard error, from the first report on, if that is a terminal."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def report(done: int, total: int) -> None:
            if not sys.stderr.isatty():
                return
            if not bars:
                import rich.console
                import rich.progress

                bars.append(rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True))
                stack.enter_context(bars[0]).add_task(label)
            bars[0].update(0, completed=done, total=total)

        yield report
