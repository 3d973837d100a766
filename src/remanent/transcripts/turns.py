"""What a transcript holds, whichever agent wrote it."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

Role = Literal["user", "assistant", "tool"]
_TEXT_BLOCKS = ("text", "Text", "input_text", "output_text")


class Task(NamedTuple):
    """An item of the agent's to-do list. An update may give only the `key` of an earlier one."""

    text: str
    status: str
    key: str = ""


class Call(NamedTuple):
    """A use of a tool, and what it does as far as that can be told."""

    id: str
    name: str
    command: str = ""
    files: tuple[str, ...] = ()
    """Those that it changes."""
    tasks: tuple[Task, ...] = ()


class Turn(NamedTuple):
    """One message. The role "tool" is a call's result: its text is raw output. Nothing is masked yet."""

    session: str
    role: Role
    text: str
    at: datetime | None
    calls: tuple[Call, ...] = ()
    answers: str = ""
    """A result's call."""
    failed: bool = False


class PastSession(NamedTuple):
    agent: str
    session: str
    folder: str
    """Where the agent worked, if the transcript says."""
    started: datetime
    turns: Callable[[], Iterator[Turn]]


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def texts(content: object) -> list[str]:
    """Content is a string, or a list of blocks of which some are text."""
    if isinstance(content, str):
        return [content]
    return [string(block.get("text")) for block in mappings(content) if block.get("type") in _TEXT_BLOCKS]


def moment(value: object) -> datetime | None:
    try:
        at = datetime.fromisoformat(string(value))
    except ValueError:
        return None
    return at.replace(tzinfo=at.tzinfo or UTC) if 1970 < at.year < 9000 else None
