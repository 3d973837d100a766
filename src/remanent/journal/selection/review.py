"""A language model applies the criterion. It sorts statements that were really made, and writes none of its own."""

import os
import shutil
import subprocess
import tempfile

from remanent.errors import ModelError, ModelUnavailable
from remanent.journal.files.criterion import Criterion
from remanent.journal.files.entries import DONE, SECTIONS, Entry, plain_line
from remanent.journal.install.agents import AGENTS, NESTED
from remanent.journal.selection import matching
from remanent.journal.selection.prose import Point
from remanent.models.llm import LLM, WHOLE_NUMBER, list_of, shape
from remanent.models.llm_providers import choose_llm
from remanent.transcripts.privacy import private

_TIMEOUT_SECONDS = 120
_SKIP = "Skip"
_MOST_LINES = 60
_MOST_OPEN = 20
_LONGEST_CRITERION = 8000
_INSTRUCTIONS = """\
You check the draft of a coding session's journal against this criterion:

{criterion}

The draft has numbered lines under sections; those under "Skip" are left out. Most are in the right place.
Under each section of your reply, list only the numbers of the lines that must move there.
In "finished", list each of the "open" items that a line shows to be complete, with that line.
Leave a list empty if there is nothing for it."""
_PLACES = (*SECTIONS, _SKIP)
_REPLY = shape(
    **dict.fromkeys(_PLACES, list_of(WHOLE_NUMBER)), finished=list_of(shape(open=WHOLE_NUMBER, line=WHOLE_NUMBER))
)


def headless_llm(agent: str) -> LLM:
    def ask(prompt: str) -> str:
        command = AGENTS[agent].headless
        if not command or not (program := shutil.which(command[0])):
            raise ModelUnavailable(f"No headless command of {agent} is on the PATH. Install without --headless.")
        with tempfile.TemporaryDirectory() as empty:  # away from the project's hooks and instructions
            done = subprocess.run(
                [program, *command[1:]],
                input=prompt.encode(),
                capture_output=True,
                cwd=empty,
                env={**os.environ, NESTED: "1"},
                timeout=_TIMEOUT_SECONDS,
            )
        if done.returncode:
            raise ModelError(f"`{command[0]}` exited with status {done.returncode}. Check that it is signed in.")
        return done.stdout.decode(errors="replace")

    ask.__name__ = agent
    return choose_llm(ask)


def review(llm: LLM, criterion: Criterion, points: list[Point], still_open: list[Entry]) -> list[Point]:
    """Raises `ModelError` if the model gives no usable reply."""
    telling = [place for place, point in enumerate(points) if point.section or len(matching.words(point.text)) > 2]
    shown = dict(enumerate(sorted(sorted(telling, key=lambda place: -points[place].weight)[:_MOST_LINES]), 1))
    if not shown:
        return points
    items = dict(enumerate(still_open[:_MOST_OPEN], 1))
    draft: dict[str, dict[int, str]] = {name: {} for name in _PLACES}
    for number, place in shown.items():
        point = points[place]
        draft[point.section or _SKIP][number] = f"{point.speaker}: {plain_line(point.text)}"
    data = {"draft": draft, "open": {number: plain_line(private(entry.text)) for number, entry in items.items()}}
    instructions = _INSTRUCTIONS.format(criterion=private(criterion.text)[:_LONGEST_CRITERION])
    reply = llm.ask(instructions, data, _REPLY, max_tokens=80 + 5 * len(shown) + 15 * len(items))
    points = [*points]
    for number, place in shown.items():
        moves = [name for name in _PLACES if number in reply[name]]
        if len(moves) == 1 and number not in draft[moves[0]]:  # a line that is put in two places stays where it was
            section = None if moves[0] == _SKIP else moves[0]
            points[place] = points[place]._replace(section=section, kind="moved", weight=max(points[place].weight, 3))
    for claim in reply["finished"]:
        if claim["line"] in shown and (item := items.get(claim["open"])):
            point = points[shown[claim["line"]]]
            # Hiding work that is still open does the most harm, so the line must at least speak of the item.
            if point.section == DONE and matching.words(point.text) & matching.words(item.text):
                points[shown[claim["line"]]] = point._replace(closes=(*point.closes, item.id))
    return points
