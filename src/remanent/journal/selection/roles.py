"""Sort the statements of a prompt or a final reply with the fact model, and keep few enough to be read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from remanent.journal.files.entries import MAX_LINE
from remanent.journal.selection.model import journal_model
from remanent.journal.selection.points import Point
from remanent.journal.selection.statements import Statement, statements
from remanent.text.language import is_foreign
from remanent.text.words import term_ids

_SURE = {"open": 0.65, "decision": 0.5, "tried": 0.5}
"""A wrong line of these roles misleads, so one that is less sure counts towards a finding."""
_MOST = {"goal": 5, "done": 3, "detail": 4, "finding": 3, "tried": 3, "decision": 6, "open": 8, "offer": 1}
_USERS_ONLY, _AGENTS_ONLY = {"goal", "yes", "no"}, {"done", "detail", "offer"}
_FEWEST_TERMS = {"goal": 2, "done": 2, "detail": 3, "finding": 2}
_SURELY_NOTHING = 0.85
_PASTED_RUN, _PREAMBLE = 4, 2  # statements
_REPEATED = 0.7  # the share of a statement's terms
_ATTACHMENT = re.compile(r"\[(?:Image|Pasted text) #\d+[^\]]*\]\s*")
_FOREIGN_STATEMENTS = 2


class Judged(NamedTuple):
    statement: Statement
    role: str
    odds: dict[str, float]
    leans: bool


def judge(message: str, speaker: str, before: str = "") -> list[Judged]:
    """`before` is the offer that a prompt may answer."""
    found = statements(_ATTACHMENT.sub("", message), before)
    if is_foreign(" ".join(each.text for each in found)):  # the model knows only English
        role = "goal" if speaker == "user" else "finding"
        return [Judged(each, role, {role: 1.0}, False) for each in found[:_FOREIGN_STATEMENTS]]
    if not found:
        return []
    judged = [
        Judged(statement, _role(odds, speaker), odds, leaning > 0.5)
        for statement, (odds, leaning) in zip(found, journal_model().roles(found, speaker), strict=True)
    ]
    pasted = {number for number in range(len(judged)) if speaker == "user" and _is_pasted(judged, number)}
    return [each._replace(role="none") if number in pasted else each for number, each in enumerate(judged)]


def _role(odds: dict[str, float], speaker: str) -> str:
    barred = _AGENTS_ONLY if speaker == "user" else _USERS_ONLY
    possible = {role: odds[role] for role in odds if role not in barred and odds[role] >= _SURE.get(role, 0)}
    possible["finding"] += sum(odds[role] for role in _SURE if role not in possible)
    return max(possible, key=possible.__getitem__)


def _is_pasted(judged: list[Judged], number: int) -> bool:
    """Part of a log, a diff or a page: it lies in a run, or in a later paragraph, that mostly says nothing."""
    around = judged[max(number - _PASTED_RUN, 0) : number] + judged[number + 1 : number + 2]
    paragraph = [each for each in judged if each.statement.paragraph == judged[number].statement.paragraph]
    is_block = len(paragraph) >= _PASTED_RUN and paragraph[0] is not judged[0] and judged[number].role != "goal"
    return (len(around) > _PASTED_RUN and not any(map(_may_matter, around))) or (
        is_block and 2 * sum(map(_may_matter, paragraph)) <= len(paragraph)
    )


def _may_matter(said: Judged) -> bool:
    return said.odds.get("none", 0) < _SURELY_NOTHING


def points_of(judged: list[Judged], speaker: str, *, must_ask: bool = False) -> list[Point]:
    """With `must_ask`, the prompt is known to be a request: it opened the session, with a problem or with work."""
    has_problem = any(each.role == "finding" for each in judged)
    if must_ask and not any(each.role == "goal" or (each.role == "decision" and not has_problem) for each in judged):
        likeliest = max(judged, key=lambda each: each.odds.get("goal", 0) + each.odds.get("finding", 0), default=None)
        judged = [each._replace(role="goal") if each is likeliest else each for each in judged]
    if speaker == "user" and any(each.role == "goal" for each in judged):  # its reasons are part of a request
        first = next(number for number, each in enumerate(judged) if each.role == "goal")
        preamble = judged[:first] if must_ask and first <= _PREAMBLE else []
        asking = {each.statement.paragraph for each in judged if each.role == "goal"}
        judged = [each._replace(role="goal") if _explains(each, preamble, asking) else each for each in judged]
    elif any(each.role == "done" for each in judged):  # a report of work is worth a doubtful line
        judged = [
            each._replace(role="detail") if each.role == "none" and _may_matter(each) else each for each in judged
        ]
    kept = set()
    for role, most in _MOST.items():
        own = [number for number, each in enumerate(judged) if each.role == role]
        kept.update(sorted(own, key=lambda number: -judged[number].odds.get(role, 0))[:most])
    points: list[Point] = []
    for text, role in _standing_alone(judged, kept):
        terms = term_ids(text)
        is_repeat = role in ("done", "detail") and any(
            len(terms & term_ids(point.text)) >= _REPEATED * len(terms) for point in points
        )
        if len(terms) >= _FEWEST_TERMS.get(role, 0) and not is_repeat:
            is_further_report = role == "done" and any(point.role == "done" for point in points)
            points.append(
                Point(text, role, speaker, bonus=(speaker == "user" and role == "decision") - is_further_report)
            )
    return points


def _explains(said: Judged, preamble: list[Judged], asking: set[int]) -> bool:
    """`asking` has the paragraphs with a request in them."""
    return said.role == "finding" or (
        said.role == "none" and (said in preamble or (_may_matter(said) and said.statement.paragraph in asking))
    )


def _standing_alone(judged: list[Judged], kept: set[int]) -> Iterator[tuple[str, str]]:
    """A lead-in takes its first items along, one that leans takes what it follows, and a request is one line."""
    taken: set[int] = set()
    for number in sorted(kept):
        if number in taken:
            continue
        statement, role, _, leans = judged[number]
        following = judged[number + 1] if number + 1 in kept else None
        if following and following.leans and not following.statement.is_item and role != "goal":
            continue
        text = statement.text
        if leans and statement.before and role != "offer" and len(statement.before) + len(text) < MAX_LINE:
            text = f"{statement.before}{'' if statement.before[-1] in '.:!?' else ':'} {text}"
        is_lead_in = text.endswith(":")
        for later in range(number + 1, len(judged)):
            more, its_role = judged[later].statement, judged[later].role
            is_own_item = is_lead_in and more.is_item and more.before == statement.text and more.text[-1] != ":"
            belongs = (is_own_item and role != "open") or (role == its_role == "goal" and later in kept)
            if not belongs or (
                len(text) + len(more.text) >= MAX_LINE * (1 + (role == "goal")) and not text.endswith(":")
            ):
                break
            text += f"{'' if text[-1] in '.:!?' else ';'} {more.text}"
            taken.add(later)
        if not text.endswith(":") or role not in ("open", "detail"):
            yield text.removesuffix(":"), role
