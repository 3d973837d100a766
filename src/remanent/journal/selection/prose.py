"""Judge what was said in a message: which statements matter, and under which section."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from remanent.journal.files.entries import DECIDED, DONE, ENCOUNTERED, MAX_LINE, PENDING, plain_line
from remanent.journal.selection import english
from remanent.journal.selection.english import Cue
from remanent.journal.selection.matching import words
from remanent.journal.selection.statements import Statement, first_cue, listed_tasks, says, statements

PREFIXES = {"proposed": "Proposed: ", "question": "Open question: "}
_SKIP = Cue("skip", None, 0, "")
_NARRATION = Cue("narration", None, 0, "")
_PLAIN = Cue("plain", ENCOUNTERED, 2, "")
_OPEN_QUESTION = Cue("question", PENDING, 3, "")
_STANDS_ALONE = 3
"""How many telling words a statement needs to be understood without its neighbour."""


class Point(NamedTuple):
    """Something that may become a line."""

    text: str
    kind: str
    section: str | None
    weight: int
    speaker: str = ""
    turn: str = ""
    closes: tuple[str, ...] = ()
    said: str = ""
    """Before it was tidied."""


def _point(text: str, cue: Cue) -> Point:
    return Point(text, cue.kind, cue.section, cue.weight)


def _cue(statement: Statement, speaker: str, is_last: bool) -> Cue:
    text = re.sub(english.FILLER, "", statement.text)
    if speaker == "user":
        cue = first_cue(english.BY_USER, text) or _PLAIN
        if says(english.QUESTION, text) and cue.kind not in ("left", "trouble", "request"):
            return _SKIP
        if cue.kind == "left" and says(english.WANTS_EXPLAINING, text) and not says(english.LATER, text):
            return _SKIP
    else:
        cue = first_cue(english.BY_ASSISTANT, text) or _PLAIN
        if says(english.QUESTION, text):
            return _OPEN_QUESTION if is_last and says(english.OPEN_QUESTION, text) else _SKIP
        if says(english.NARRATION, text) and cue.kind in ("plain", "trouble", "done") + ("left",) * (not is_last):
            return _NARRATION if cue.kind != "done" or not says(english.REPORT, text) else cue
        if not is_last and cue.section == PENDING and not statement.heading:
            cue = cue._replace(kind="failed" if cue.kind == "broken" else "trouble", section=ENCOUNTERED)
    above = first_cue(english.UNDER_HEADING, statement.heading) if statement.heading else None
    if above is None or cue.kind == "all done" or (above.section == PENDING and says(english.NONE, text)):
        return cue if above is None else _SKIP
    gives_way = above.section == DONE and cue.kind not in ("plain", "trouble", "narration", "request")
    return cue if gives_way or (above.kind == "cause" and cue.section == PENDING) else above


def _halves(statement: Statement, speaker: str, is_last: bool) -> Iterator[Point]:
    """There are two statements in "the fix is in, but the docs still need updating"."""
    text = statement.text
    for joint in [*re.finditer(english.CONTRAST, text)][:6]:
        first, second = (statement._replace(text=half) for half in (text[: joint.start()], text[joint.end() :]))
        cues = [_cue(half, speaker, is_last) for half in (first, second)]
        kinds = {cue.section for cue in cues}
        ends_in_narration = cues[1] is _NARRATION and cues[0] is not _NARRATION and cues[0].section
        if joint[0] == ", " and (speaker != "user" or len(first.text.split()) < 3):
            continue
        are_two_things = (
            kinds == {DONE, PENDING}
            or (kinds == {PENDING} and joint[0] == ", and " and not statement.heading)
            or (cues[0].kind == "request" and cues[1].section in (PENDING, DECIDED))
        )
        is_mixed = are_two_things and all(len(words(half.text)) > 1 for half in (first, second))
        if ends_in_narration or (is_mixed and not says(english.QUESTION, text)):
            yield _point(first.text, cues[0])
            yield from _halves(second._replace(follows=False), speaker, is_last)
            return
        if kinds == {DONE, PENDING}:
            yield _point(text, cues[cues[1].section == PENDING])
            return
    yield _point(text, _cue(statement, speaker, is_last))


def _joined(before: Point, point: Point) -> Point | None:
    """One line for two statements, where either would be lost without the other."""
    if len(before.text) + len(point.text) >= MAX_LINE or not words(before.text + point.text):
        return None
    refers_back = says(english.REFERS_BACK, point.text)
    leans = refers_back or len(words(point.text)) < _STANDS_ALONE
    if point.kind == "failed" and leans and before.kind not in ("skip", "courtesy"):
        lead = point
    elif before.kind == "failed" and point.section == ENCOUNTERED and not says(english.GIVES_REASON, before.text):
        lead = before
    elif point.section == PENDING and before.section in (ENCOUNTERED, PENDING) and (refers_back or _is_vague(point)):
        lead = point
    elif refers_back and before.section and point.section == ENCOUNTERED and before.kind != "request":
        lead = max(before, point, key=lambda each: each.weight) if before.section == ENCOUNTERED else before
    else:
        return None
    return lead._replace(text=f"{before.text.rstrip('.')}. {point.text}")


def _is_vague(point: Point) -> bool:
    telling = len(words(point.text))
    return not telling or (telling <= _STANDS_ALONE and says(english.PRONOUN, point.text))


def points(message: str, speaker: str, *, is_last: bool = True, attempt: str = "") -> list[Point]:
    """`is_last`: the reply ends the turn. `attempt`: what the agent last said that it would try."""
    found: list[Point] = []
    for statement in statements(message):
        for number, point in enumerate(_halves(statement, speaker, is_last)):
            before = found[-1] if found and not number and (statement.follows or point.kind == "failed") else None
            if before and (joined := _joined(before, point)):
                found[-1] = joined
            elif attempt and point.kind == "failed" and (joined := _joined(_point(attempt, _NARRATION), point)):
                found.append(joined)
                attempt = ""
            else:
                found.append(point)
    return [
        point._replace(text=_tidy(text), speaker=speaker, said=text)
        for point in found
        for text in (listed_tasks(point.text) if point.kind == "left" else [point.text])
    ]


def worded(point: Point) -> str:
    """As a line of the journal has it."""
    return plain_line(("User: " if point.speaker == "user" else PREFIXES.get(point.kind, "")) + point.text)


def is_request(clause: str) -> bool:
    """Whether a part of a prompt may be asking for something to be done now."""
    cue = first_cue(english.BY_USER, clause)
    return cue is None or cue.kind in ("request", "trouble")


def put_off(text: str) -> list[str]:
    return [clause for clause in re.split(english.LIST_JOINT, text) if not is_request(clause)]


def _tidy(text: str) -> str:
    text = re.sub(english.FILLER, "", text)
    for pattern, replacement in english.SHORTER:
        text = re.sub(pattern, replacement, text)
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
