"""Stream the turns of a transcript, which may still be growing."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from remanent.transcripts import claude_code, codex, gemini
from remanent.transcripts.turns import Turn

MAX_LINE = 64 * 1024 * 1024
_FORMATS = {"claude-code": claude_code, "codex": codex, "gemini": gemini}
_LINES_TO_TELL = 20


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _agent(line: dict[str, Any] | None) -> str | None:
    return next((agent for agent, format in _FORMATS.items() if line and format.recognises(line)), None)


def agent_of(first_lines: Iterable[bytes]) -> str | None:
    """Whose transcript begins so: "claude-code", "codex", "gemini", or None."""
    return next(filter(None, (_agent(_parsed(line)) for line in islice(first_lines, _LINES_TO_TELL))), None)


class Reader:
    """Iterate for the turns of any agent's transcript. Lines that are unknown, or past `MAX_LINE`, are skipped.

    `offset` is where to go on next time: past the lines read, and before a last line that is only half written.
    `session` stands in until a line names its own, which a Codex rollout does only in its first.
    """

    def __init__(self, file: IO[bytes], offset: int = 0, session: str = "") -> None:
        self._file = file
        self.offset = offset
        self.session = session
        self.folder = ""
        """Where the agent was last working."""
        self.lines = 0
        """How many lines were JSON objects."""
        self.damaged = 0
        """How many whole lines were not JSON objects."""
        self._message: object = None
        self._given: set[Turn] = set()
        if offset:
            file.seek(offset)

    def __iter__(self) -> Iterator[Turn]:
        while raw := self._file.readline(MAX_LINE):
            line = _parsed(raw)
            if line is None and not raw.endswith(b"\n") and len(raw) < MAX_LINE:
                return
            self.offset += len(raw)
            self.lines += line is not None
            self.damaged += line is None and not raw.isspace()
            if line and (agent := _agent(line)):
                self.session = _FORMATS[agent].session_of(line) or self.session
                self.folder = _FORMATS[agent].folder_of(line) or self.folder
                turns = _FORMATS[agent].turns(line, self.session)
                yield from self._unrepeated(turns, line.get("id")) if agent == "gemini" else turns

    def _unrepeated(self, turns: Iterable[Turn], message: object) -> Iterator[Turn]:
        """Without those that an earlier version of the same message had."""
        if message != self._message:
            self._message, self._given = message, set()
        for turn in turns:
            if turn not in self._given:
                self._given.add(turn)
                yield turn
