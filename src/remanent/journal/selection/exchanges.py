"""Cut a session into exchanges, and find the points that each makes."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from remanent.journal.files.criterion import Criterion
from remanent.journal.files.entries import DONE, Entry
from remanent.journal.selection import roles
from remanent.journal.selection.activity import Activity, answered
from remanent.journal.selection.points import Point
from remanent.journal.selection.roles import Judged
from remanent.transcripts.identity import turn_mark
from remanent.transcripts.turns import Turn

READ_OF_A_MESSAGE = 6000
_RESUMES = re.compile(r"remanent\S{0,9}[- ]resume\b")


class Message(NamedTuple):
    speaker: str
    turn: str
    text: str
    statements: list[Judged]


class Exchange(NamedTuple):
    """A prompt, the work that followed, and the final reply. What the agent says between tool calls is no part."""

    prompt: Message | None
    activity: Activity
    reply: Message | None
    turn: str
    """The turn that its tools' lines are forgotten with."""
    has_tools: bool

    @property
    def prompted(self) -> list[Judged]:
        """The prompt's statements that have a role."""
        return [each for each in self.prompt.statements if each.role != "none"] if self.prompt else []

    @property
    def first_role(self) -> str:
        return said[0].role if (said := self.prompted) else "none"


def exchanges(turns: Iterable[Turn]) -> Iterator[list[Turn]]:
    """A prompt, and all that follows from it."""
    exchange: list[Turn] = []
    for turn in turns:
        if turn.role == "user" and exchange:
            yield exchange
            exchange = []
        exchange.append(turn)
    if exchange:
        yield exchange


def stamped(agent: str, session: str, at: datetime | None) -> Entry:
    """An entry with the time and the source of a session's lines, and nothing else yet."""
    local = (at or datetime.now()).astimezone()
    name = re.sub(r"[^A-Za-z0-9-]", "", session if len(session) <= 16 else session[:8]) or "unnamed"
    return Entry(DONE, "", f"{local:%Y-%m-%d}", f"{local:%H:%M}", f"{agent} {name}", 1, turn_mark(session, "", ""))


def read(
    turns: list[Turn], session: str, activity: Activity, clean: Callable[[str], str], criterion: Criterion, offer: str
) -> Exchange:
    """`offer` is what the reply before it ended by asking."""

    def message(turn: Turn, before: str = "") -> Message:
        text = clean(turn.text)
        mark = turn_mark(session, turn.role, text)
        if len(text) > 2 * READ_OF_A_MESSAGE:
            text = f"{text[:READ_OF_A_MESSAGE]}\n\n{text[-READ_OF_A_MESSAGE:]}"
        return Message(turn.role, mark, text, roles.judge(criterion.censored(text, gap=""), turn.role, before))

    for turn in turns:
        activity.see(turn)
    spoken = [turn for turn in turns if turn.role != "tool" and turn.text]
    mark = turn_mark(session, spoken[0].role, clean(spoken[0].text)) if spoken else turn_mark(session, "", "")
    asks = turns[0].role == "user" and turns[0].text and not _RESUMES.search(turns[0].text)
    last_call = max((place for place, turn in enumerate(turns) if turn.calls), default=-1)
    replies = [turn for turn in turns[last_call + 1 :] if turn.role == "assistant" and turn.text]
    # A reply that reads the briefing back says nothing new, and must not make old lines look fresh.
    is_read_back = activity.has_read_the_journal and not activity.files
    return Exchange(
        prompt=message(turns[0], offer) if asks else None,
        activity=activity,
        reply=message(replies[-1]) if replies and not is_read_back else None,
        turn=mark,
        has_tools=last_call >= 0,
    )


def spoken_points(exchange: Exchange, offer: str, *, is_opening: bool) -> tuple[list[Point], list[Point]]:
    """The prompt's, and the reply's."""
    prompt, reply = exchange.prompt, exchange.reply
    asked: list[Point] = []
    if prompt:
        must_ask = is_opening and (exchange.has_tools or exchange.first_role == "finding")
        asked = roles.points_of(prompt.statements, "user", must_ask=must_ask)
        asked = [point._replace(bonus=1) if is_opening and point.role == "goal" else point for point in asked]
        if offer and exchange.first_role in ("yes", "no"):
            answer = exchange.prompted[0].statement.text
            asked.insert(0, Point(answered(offer, answer), "decision", "answer", bonus=-1))
        asked = [point._replace(turn=prompt.turn) for point in asked]
    told = roles.points_of(reply.statements, "assistant") if reply else []
    return asked, [point._replace(turn=reply.turn) for point in told if reply]
