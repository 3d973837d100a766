"""What was said in a coding agent's session, just as a hook would have stored it."""

import os
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from remanent.transcripts.identity import TURN_ID, thread_of, turn_mark
from remanent.transcripts.privacy import ReplyMasker, private
from remanent.transcripts.reader import Reader
from remanent.transcripts.turns import PastSession, Turn
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Found, Skip, turn


def read(file: File, agent: str) -> Found:
    times_said: Counter[str] = Counter()
    telling_lines = last_line = 0
    with file.binary() as stream:
        reader = Reader(stream, session=file.path.stem)
        for said in ReplyMasker().masked(reader):
            telling_lines, last_line = telling_lines + (reader.lines > last_line), reader.lines
            if said.role == "tool" or not said.text:
                yield Skip("tool call or result")
                continue
            text = private(said.text, _repository(reader.folder) if reader.folder else None)
            mark = turn_mark(said.session, said.role, text)
            times_said[mark] += 1
            id = mark if times_said[mark] == 1 else f"{mark} {times_said[mark]}"
            at = said.at.isoformat() if said.at else None
            yield turn(text, said.role, thread_of(agent, said.session), at, id=TURN_ID + id)
        yield from [Skip("the agent's bookkeeping")] * (reader.lines - telling_lines)
        yield from [Skip("damaged line")] * reader.damaged
        if stream.tell() > reader.offset:  # the agent may be writing it now
            yield Skip("unfinished last line")


def past_session(file: File, agent: str) -> PastSession | None:
    """None if nothing was said in it."""

    def turns() -> Iterator[Turn]:
        with file.binary() as stream:
            yield from ReplyMasker().masked(Reader(stream, session=file.path.stem))

    with file.binary() as stream:
        first = next(iter(reader := Reader(stream, session=file.path.stem)), None)
    started = (first and first.at) or datetime.fromisoformat(file.modified).astimezone()
    return first and PastSession(agent, first.session, reader.folder, started, turns)


@lru_cache(maxsize=1)
def _repository(folder: str) -> Path:
    """Its root; or, if it has been moved or deleted since, the folder itself."""
    start = Path(folder)
    places = (start, *start.parents) if start.is_absolute() and not start.drive.startswith("\\") else ()  # not a share
    return next((each for each in places if os.path.exists(each / ".git")), start)  # noqa: PTH110 - never raises
