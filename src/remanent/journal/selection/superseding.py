"""Which of the journal's lines a new point repeats, finishes or replaces."""

from collections.abc import Sequence

from remanent.facts.relation import CHANGES, Pair, is_verbatim, relate
from remanent.journal.files.entries import DECIDED, DONE, ENCOUNTERED, GOAL, PENDING, TOOLS, Entry
from remanent.journal.selection.activity import STILL_FAILS
from remanent.journal.selection.exchanges import Exchange
from remanent.journal.selection.model import journal_model
from remanent.journal.selection.points import BY_USER, Point
from remanent.text.language import is_foreign, term_weights
from remanent.text.words import term_ids

_NEAREST = 6
_SURE, _TELLING = 0.7, 0.5
_MAY_CHANGE = {
    "done": (PENDING,),
    "detail": (PENDING,),
    "commit": (PENDING,),
    "task done": (PENDING,),
    "no": (PENDING,),
    "decision": (DECIDED, PENDING),
    "finding": (ENCOUNTERED,),
    "tried": (ENCOUNTERED,),
}
"""For each role, the sections whose lines it can end. A request ends nothing: the work may not get done."""


def bearing_on(point: Point, lines: Sequence[Entry]) -> tuple[list[Entry], bool]:
    """The lines that it ends, and whether one of its own section already says the same."""
    sections = _MAY_CHANGE.get(point.role, ())
    if any(each.section == point.section and is_verbatim(each.text, point.line) for each in lines):
        return [], True
    if is_foreign(point.text):
        return [], False
    may_repeat = point.role in ("open", "task", "decision", "finding", "tried")
    said = term_ids(point.text)
    shared = {
        each: _share(term_ids(_statement(each)), said)
        for each in lines
        if (each.section in sections or (may_repeat and each.section == point.section)) and _is_comparable(each)
    }
    nearest = sorted(filter(shared.__getitem__, shared), key=lambda each: -shared[each])[:_NEAREST]
    pairs = {each: Pair(_statement(each), point.text.removeprefix(BY_USER)) for each in nearest}
    relations = relate(list(pairs.values()), journal_model().relations, _SURE) if pairs else {}
    # A report that says just what an open item does has finished it.
    ending = (*CHANGES, "same") if point.role == "task done" else CHANGES
    ended = [
        each
        for each, pair in pairs.items()
        if each.section in sections
        and _ends(point, each, relations[pair] in ending)
        and not _is_its_sibling(each, point)
    ]
    return ended, any(relations[pair] == "same" and each.section == point.section for each, pair in pairs.items())


def restated(exchange: Exchange, told: Sequence[Point], own: Sequence[Entry]) -> list[Entry]:
    """After work, a reply says what is left. An earlier reply's item that was taken up, and isn't in that, is over."""
    if not (exchange.reply and exchange.activity.files and any(point.role == "open" for point in told)):
        return []
    said = _telling_terms(f"{exchange.prompt.text if exchange.prompt else ''} {exchange.reply.text}")
    still_open = _telling_terms(" ".join(point.text for point in told if point.role == "open"))
    left = {each: term_ids(each.text) for each in own if (each.section, each.speaker) == (PENDING, "assistant")}
    return [each for each, terms in left.items() if terms & said and not terms & still_open]


def _share(terms: set[int], said: set[int]) -> float:
    return len(terms & said) / max(len(terms), 1)


def _telling_terms(text: str) -> set[int]:
    return term_ids(text) - {term for term, weight in term_weights(text).items() if weight < _TELLING}


def _ends(point: Point, line: Entry, by_model: bool) -> bool:
    """A report that has every telling word of an open item finishes it, and one that has none of a part doesn't."""
    if point.section != DONE or line.section != PENDING:
        return by_model
    said, item = term_ids(point.text), _statement(line)
    parts = [terms for part in item.split(" and ") if len(terms := _telling_terms(part)) > 1]
    if by_model:
        return len(parts) < 2 or all(part & said for part in parts)
    return point.role != "detail" and len(telling := _telling_terms(item)) > 2 and telling <= said


def _statement(line: Entry) -> str:
    return line.text.removeprefix(BY_USER)


def _is_comparable(line: Entry) -> bool:
    """Only a run that passes ends a failing check, and what the tools proved stays so."""
    is_proven = line.speaker == TOOLS and (line.section in (DONE, ENCOUNTERED) or STILL_FAILS in line.text)
    return not is_proven and not line.text.startswith(GOAL) and not is_foreign(line.text)


def _is_its_sibling(line: Entry, point: Point) -> bool:
    """The statements of one message all hold together."""
    return line.turn == point.turn and line.speaker == point.speaker != TOOLS
