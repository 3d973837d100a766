"""Write a session's new turns into the journal."""

from bisect import bisect
from collections import deque
from collections.abc import Iterable
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from remanent.errors import ModelError
from remanent.journal.capture.spool import Backlog
from remanent.journal.files import progress, writing
from remanent.journal.files.criterion import Criterion, read_criterion
from remanent.journal.files.entries import Entry
from remanent.journal.files.reading import Journal
from remanent.journal.selection.activity import abridged
from remanent.journal.selection.exchanges import READ_OF_A_MESSAGE, Exchange, exchanges, stamped
from remanent.journal.selection.points import Point
from remanent.journal.selection.selector import Selector, Summariser
from remanent.journal.state import log_error
from remanent.transcripts.turns import Turn

if TYPE_CHECKING:
    from remanent.models.llm import LLM

FIRST_EXCHANGES, LAST_EXCHANGES = 20, 200
FIRST_CHARACTERS, LAST_CHARACTERS = 60_000, 240_000
"""Of a longer backlog, the middle is kept only as episodes."""
_MOST_SUMMARIES = 20


def _within_limits(turns: Iterable[Turn]) -> list[list[Turn]]:
    first: list[Turn] = []
    last = deque[list[Turn]](maxlen=LAST_EXCHANGES)
    room = FIRST_CHARACTERS
    for number, exchange in enumerate(exchanges(abridged(turn) if turn.role == "tool" else turn for turn in turns)):
        start = _fitting(exchange, room) if number < FIRST_EXCHANGES and not last else []
        first += start
        room -= sum(map(_size, start))
        if len(start) < len(exchange):
            last.append(exchange[len(start) :])
    end = _fitting([turn for exchange in last for turn in exchange][::-1], LAST_CHARACTERS)
    return [*exchanges([*first, *reversed(end)])]


def _size(turn: Turn) -> int:
    """What it costs to read, in characters of prose."""
    return 20 + (0 if turn.role == "tool" or turn.calls else min(len(turn.text), 2 * READ_OF_A_MESSAGE))


def _fitting(turns: list[Turn], room: int) -> list[Turn]:
    return turns[: bisect([*accumulate(map(_size, turns))], room)]


def _summariser(llm: "LLM", criterion: Criterion) -> Summariser:
    from remanent.journal.selection.summary import summarise

    has_failed = False

    def summary(exchange: Exchange, standing: list[Entry]) -> list[Point] | None:
        nonlocal has_failed
        try:
            return None if has_failed else summarise(llm, criterion, exchange, standing)
        except ModelError as error:
            has_failed = True
            log_error(f"The journal's lines were chosen without a model. {error}")
            return None

    return summary


def write_turns(
    folder: Path,
    root: Path,
    agent: str,
    session: str,
    turns: Iterable[Turn],
    task_keys: dict[str, str],
    llm: "LLM | None" = None,
) -> list[Entry]:
    if not (waiting := _within_limits(turns)):
        return []
    writing.start(folder)
    criterion = read_criterion(folder)
    selector = Selector(root, Journal(folder), criterion, agent, session, task_keys)
    summarise = _summariser(llm, criterion) if llm else None
    entries = [
        entry
        for place, exchange in enumerate(waiting, -len(waiting))
        for entry in selector.select(exchange, summarise if place >= -_MOST_SUMMARIES else None)
    ]
    writing.append(folder, entries)
    return entries


def capture(folder: Path, backlog: Backlog, llm: "LLM | None" = None) -> None:
    note = backlog.last
    write_turns(folder, backlog.root, note.agent, note.session, backlog.turns(), backlog.cursor.tasks, llm)
    if any(each.moment == "end" for each in backlog.notes):
        progress.log_session(folder, stamped(note.agent, note.session, datetime.fromtimestamp(note.at)))
