"""What may become a line of the journal."""

from typing import NamedTuple

from remanent.journal.files.entries import DECIDED, DONE, ENCOUNTERED, GOAL, PENDING, TOOLS

# For each role, the section and the weight of its line. A line of weight 1 is found by `recall`, and by a briefing
# on a topic; one of weight 0 is only book-keeping.
PLACES = {
    "goal": (ENCOUNTERED, 4),
    "decision": (DECIDED, 4),
    "open": (PENDING, 4),
    "tried": (ENCOUNTERED, 4),
    "finding": (ENCOUNTERED, 3),
    "done": (DONE, 3),
    "detail": (DONE, 2),
    "offer": (ENCOUNTERED, 0),
    "task": (PENDING, 4),
    "task done": (DONE, 1),
    "failing": (PENDING, 3),
    "failure": (ENCOUNTERED, 1),
    "fix": (ENCOUNTERED, 2),
    "files": (DONE, 3),
    "commit": (DONE, 3),
    "closed": (DONE, 0),
}
OFFERED, BY_USER = "Offered: ", "User: "
_PREFIXES = {"goal": GOAL, "offer": OFFERED}


class Point(NamedTuple):
    text: str
    role: str
    """One of `PLACES`, or for a statement that gets no line, another of the model's roles."""
    speaker: str = TOOLS
    turn: str = ""
    bonus: int = 0
    """Added to its role's weight."""
    closes: tuple[str, ...] = ()

    @property
    def section(self) -> str | None:
        return PLACES[self.role][0] if self.role in PLACES else None

    @property
    def weight(self) -> int:
        return PLACES[self.role][1] + self.bonus

    @property
    def line(self) -> str:
        return _PREFIXES.get(self.role, BY_USER if self.speaker == "user" else "") + self.text
