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
from remanent.journal.selection.exchanges import READ_OF_A_MESSAGE, Review, Selector, exchanges, stamped
from remanent.journal.selection.prose import Point
from remanent.journal.state import log_error
from remanent.transcripts.turns import Turn

if TYPE_CHECKING:
    from remanent.models.llm import LLM

FIRST_EXCHANGES, LAST_EXCHANGES = 20, 200
FIRST_CHARACTERS, LAST_CHARACTERS = 60_000, 240_000
"""Of a longer backlog, the middle is kept only as episodes."""
_MOST_REVIEWS = 20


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
    return 20 + (0 if turn.role == "tool" else min(len(turn.text), 2 * READ_OF_A_MESSAGE))


def _fitting(turns: list[Turn], room: int) -> list[Turn]:
    return turns[: bisect([*accumulate(map(_size, turns))], room)]


def _reviewer(llm: "LLM", criterion: Criterion) -> Review:
    from remanent.journal.selection.review import review

    has_failed = False

    def second_opinion(points: list[Point], still_open: list[Entry]) -> list[Point]:
        nonlocal has_failed
        try:
            return points if has_failed else review(llm, criterion, points, still_open)
        except ModelError as error:
            has_failed = True
            log_error(f"The journal's lines were chosen without a model. {error}")
            return points

    return second_opinion


def capture(folder: Path, backlog: Backlog, llm: "LLM | None" = None) -> None:
    note = backlog.last
    if waiting := _within_limits(backlog.turns()):
        writing.start(folder)
        criterion = read_criterion(folder)
        selector = Selector(backlog.root, Journal(folder), criterion, note.agent, note.session, backlog.cursor.tasks)
        review = _reviewer(llm, criterion) if llm else None
        entries = [
            entry
            for place, exchange in enumerate(waiting, -len(waiting))
            for entry in selector.select(exchange, review if place >= -_MOST_REVIEWS else None)
        ]
        writing.append(folder, entries)
    if any(each.moment == "end" for each in backlog.notes):
        progress.log_session(folder, stamped(note.agent, note.session, datetime.fromtimestamp(note.at)))
