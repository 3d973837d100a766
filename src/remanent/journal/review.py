"""A language model applies the criterion. It sorts statements that were really made, and writes none of its own."""

from remanent.journal import matching
from remanent.journal.criterion import Criterion
from remanent.journal.entries import DONE, SECTIONS, Entry
from remanent.journal.privacy import plain_line, private
from remanent.journal.prose import Point
from remanent.models.llm import LLM, WHOLE_NUMBER, list_of, one_of, shape

_SKIP = "Skip"
_MOST_LINES = 60
_MOST_OPEN = 20
_LONGEST_CRITERION = 8000
_INSTRUCTIONS = """\
You check the draft of a coding session's journal against this criterion:

{criterion}

Each of "lines" has a proposed section; "Skip" leaves it out. Most are right.
In "corrections", list only the lines whose section breaks the criterion, with the right one.
In "finished", list each of the "open" items that a line shows to be complete, with that line.
Either list may be empty."""
_REPLY = shape(
    corrections=list_of(shape(line=WHOLE_NUMBER, section=one_of(*SECTIONS, _SKIP))),
    finished=list_of(shape(open=WHOLE_NUMBER, line=WHOLE_NUMBER)),
)


def review(llm: LLM, criterion: Criterion, points: list[Point], still_open: list[Entry]) -> list[Point]:
    """Raises `ModelError` if the model gives no usable reply."""
    telling = [place for place, point in enumerate(points) if point.section or len(matching.words(point.text)) > 1]
    shown = dict(enumerate(sorted(sorted(telling, key=lambda place: -points[place].weight)[:_MOST_LINES]), 1))
    if not shown:
        return points
    items = dict(enumerate(still_open[:_MOST_OPEN], 1))
    draft = {
        "open": [{"open": number, "text": plain_line(private(entry.text))} for number, entry in items.items()],
        "lines": [
            {"line": number, "by": each.speaker, "text": plain_line(each.text), "section": each.section or _SKIP}
            for number, place in shown.items()
            for each in [points[place]]
        ],
    }
    instructions = _INSTRUCTIONS.format(criterion=private(criterion.text)[:_LONGEST_CRITERION])
    reply = llm.ask(instructions, draft, _REPLY, max_tokens=60 + 20 * len(shown))
    points = [*points]
    for change in reply["corrections"]:
        if (place := shown.get(change["line"])) is not None and change["section"] != points[place].section:
            section = None if change["section"] == _SKIP else change["section"]
            points[place] = points[place]._replace(
                section=section, kind="reviewed", weight=max(points[place].weight, 3)
            )
    for claim in reply["finished"]:
        place, item = shown.get(claim["line"]), items.get(claim["open"])
        if place is None or item is None:
            continue
        # Hiding work that is still open does the most harm, so the line must at least speak of the item.
        if (point := points[place]).section == DONE and matching.words(point.text) & matching.words(item.text):
            points[place] = point._replace(closes=(*point.closes, item.id))
    return points
