"""Turn a session's turns into the journal's lines, one exchange at a time, and close what they finish."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

from remanent.journal.files.criterion import Criterion
from remanent.journal.files.entries import DECIDED, DONE, ENCOUNTERED, PENDING, SECTIONS, TOOLS, Entry, plain_line
from remanent.journal.files.reading import Journal
from remanent.journal.install.agents import READABLE
from remanent.journal.selection import closing, english, matching, prose
from remanent.journal.selection.activity import Activity
from remanent.journal.selection.matching import words
from remanent.journal.selection.prose import Point
from remanent.journal.selection.statements import says
from remanent.transcripts.identity import turn_mark
from remanent.transcripts.privacy import private
from remanent.transcripts.turns import Turn

_MOST_LINES = 24
_MOST_PLAIN = 5
Review = Callable[[list[Point], list[Entry]], list[Point]]
"""A model's second opinion on an exchange's points, given the items that are open."""

_FINISHED = "Dealt with"
_OFFERED = "offered"
_COMPARED = 150
READ_OF_A_MESSAGE = 6000


def trimmed(points: list[Point], *, is_work: bool) -> list[Point]:
    """Those that are left out lose their section. Plain talk counts only beside work."""
    is_work = is_work or any(map(_shows_work, points))
    reports = [point for point in points if point.section == DONE and point.speaker == "assistant"]
    kept, plain = [], 0
    for point in points:
        is_worthwhile = bool(point.section) and not _says_too_little(point) and not _is_met(point, reports)
        if is_worthwhile and point.kind in ("plain", "request"):
            plain += point.speaker != "user"
            is_worthwhile = is_work and plain <= _MOST_PLAIN
        kept.append(point if is_worthwhile else point._replace(section=None))
    ranked = sorted((point for point in kept if point.section), key=lambda point: -point.weight)
    surplus = {point for point in ranked[_MOST_LINES:] if point.section == ENCOUNTERED or point.weight < 3}
    return [point._replace(section=None) if point in surplus else point for point in kept]


def _shows_work(point: Point) -> bool:
    does_more_than_ask = point.speaker == "user" and point.kind not in ("skip", "courtesy")
    return does_more_than_ask or point.section in (DONE, PENDING, DECIDED) or point.weight > 3


def _says_too_little(point: Point) -> bool:
    is_concrete = point.weight > 3 or re.search(r"[\d`]", point.text)
    least = {DONE: 2, ENCOUNTERED: 2 if is_concrete else 4}.get(point.section or "", 1)
    return point.speaker != TOOLS and len(words(point.text)) < least and point.text.isascii()


def _is_met(point: Point, reports: list[Point]) -> bool:
    """The report that the coupon field was added says all that the request for it did."""
    is_request = point.kind == "request" and point.section == ENCOUNTERED
    return is_request and any(frozenset() < words(point.text) <= words(report.text) for report in reports)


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


class Selector:
    """For one session. `task_keys` ties the numbers of its to-do items to lines, from one capture to the next."""

    def __init__(
        self, root: Path, journal: Journal, criterion: Criterion, agent: str, session: str, task_keys: dict[str, str]
    ) -> None:
        self._root, self._criterion, self._agent, self._session = root, criterion, agent, session
        self._journal, self._task_keys = journal, task_keys
        self._days: dict[str, dict[str, Entry]] = {}
        self._known = {section: [*islice(journal.standing(section), _COMPARED)] for section in SECTIONS}
        self._stamp = stamped(agent, session, None)
        recent = [entry for entry in journal.entries(None, islice(journal.days, 3)) if self._is_ours(entry)]
        self._written = {(entry.section, entry.text) for entry in recent if entry.speaker == TOOLS}
        self._is_opening = not recent
        names = {entry.id: entry.text for entry in self._known[PENDING]}
        self._task_names = {number: names[key] for number, key in task_keys.items() if key in names}
        self._new: list[Entry] = []

    def select(self, exchange: list[Turn], review: Review | None = None) -> list[Entry]:
        self._stamp, self._new = stamped(self._agent, self._session, exchange[-1].at), []
        earlier, listed_before = [*self._known[PENDING]], {text for _, text in self._written}
        activity = Activity(self._clean, self._task_names)
        points = self._points(exchange, activity)
        if any(point.turn in self._journal.dropped for point in points):  # read before, and since forgotten in part
            return []
        points = [point for point in points if self._criterion.allows(point.text)]
        points = trimmed(points, is_work=len(exchange) > 2 or self._is_opening)
        if review:
            points = review(points, earlier)
        self._answer(points)
        for point in points:
            if point.section:
                self._write(point, point.section)
        if points:
            outcome = closing.Outcome(points, activity, sees_tools=self._agent in READABLE)
            self._settle(outcome, earlier, listed_before, points[-1].turn)
        self._remember_lists([point for point in points if point.turn == points[-1].turn])
        self._is_opening = self._is_opening and not self._new
        return self._new

    def _clean(self, text: str) -> str:
        return private(text, self._root)

    def _is_ours(self, entry: Entry) -> bool:
        return entry.session == self._stamp.session

    def _points(self, exchange: list[Turn], activity: Activity) -> list[Point]:
        """The prompt's, the running commentary's, the tools', and then the last word's."""
        found: list[Point] = []
        last_word: list[Point] = []
        attempt, marks = "", []
        last_call = max((place for place, turn in enumerate(exchange) if turn.calls), default=-1)
        for place, turn in enumerate(exchange):
            activity.see(turn)
            if turn.role == "tool" or not turn.text:
                continue
            text, is_last = self._clean(turn.text), place > last_call and turn.role == "assistant"
            marks.append(turn_mark(self._session, turn.role, text))
            if len(text) > 2 * READ_OF_A_MESSAGE:
                text = f"{text[:READ_OF_A_MESSAGE]}\n{text[-READ_OF_A_MESSAGE:]}"
            said = prose.points(text, turn.role, is_last=is_last, attempt=attempt)
            tries = [point.text for point in said if point.kind == "narration" and says(english.ATTEMPT, point.text)]
            attempt = tries[-1] if tries else ""
            if turn.role == "user" and self._is_opening:  # the task itself
                said = [point._replace(weight=max(point.weight, 4)) for point in said[:3]] + said[3:]
            (last_word if is_last else found).extend(point._replace(turn=marks[-1]) for point in said)
        told = " ".join(text for _, text in self._written if text.startswith("Changed "))
        mark = marks[0] if marks else self._stamp.turn
        return [*found, *(point._replace(turn=mark) for point in activity.points(told)), *last_word]

    def _answer(self, points: list[Point]) -> None:
        """A prompt settles the question or the proposal that the last reply ended on."""
        prompt = [point for point in points if point.speaker == "user"]
        ours = [entry for entries in self._known.values() for entry in entries if self._is_ours(entry)]
        if not prompt or not ours or prompt[0].section == PENDING:
            return
        latest = max((entry.day, entry.time) for entry in ours)
        opening = prompt[0].said or prompt[0].text
        agrees = says(english.APPROVAL, opening) and not says(english.DISAGREEMENT, opening)
        for entry in ours:
            if entry.text.startswith(prose.PREFIXES["question"]):
                self._close(entry, prompt[0].turn, "Answered")
            elif agrees and entry.text.startswith(prose.PREFIXES["proposed"]) and (entry.day, entry.time) == latest:
                text = f"Agreed: {self._clean(entry.text).removeprefix(prose.PREFIXES['proposed'])}"
                self._add(Point(text, "chosen", DECIDED, 5, "assistant", entry.turn), [entry])

    def _write(self, point: Point, section: str) -> None:
        text = prose.worded(point)
        point = point._replace(text=text)
        closes = [entry for entry in self._known[PENDING] if entry.id in point.closes or closing.closes(point, entry)]
        if section == DECIDED:
            closes += [entry for entry in self._known[DECIDED] if matching.overturns(text, entry.text)]
        is_old = point.kind in ("task", "commit") and (section, text) in self._written  # to-do lists are sent whole
        if point.speaker == TOOLS:
            self._written.add((section, text))
        if point.speaker != TOOLS or section == PENDING:
            others = (entry for entry in self._known[section] if entry not in closes)
            is_old = is_old or any(matching.repeats(text, entry.text) for entry in others)
        if not is_old:
            self._add(point, closes)
        elif section != PENDING:
            for entry in closes:
                self._close(entry, point.turn)

    def _add(self, point: Point, closes: list[Entry]) -> None:
        assert point.section
        for entry in closes:
            self._known[entry.section].remove(entry)
        # What one exchange both opens and closes is never written.
        unwritten = [entry for entry in closes if entry in self._new]
        self._new = [entry for entry in self._new if entry not in unwritten]
        for entry in unwritten:
            self._days[entry.day].pop(entry.key, None)
        ids = [id for entry in closes for id in (entry.closes if entry in unwritten else [entry.id])]
        entry = self._stamp._replace(
            section=point.section,
            text=plain_line(point.text),
            source=f"{self._stamp.source} {point.speaker}",
            weight=point.weight,
            turn=point.turn,
            closes=tuple(ids),
        )
        entry = self._told_apart(entry)
        self._new.append(entry)
        self._known[entry.section].insert(0, entry)
        del self._known[entry.section][2 * _COMPARED :]

    def _told_apart(self, entry: Entry) -> Entry:
        if entry.day not in self._days:
            self._days[entry.day] = {each.key: each for each in self._journal.page(entry.day).entries()}
        day = self._days[entry.day]
        while (twin := day.get(entry.key)) and (twin.section, twin.turn) != (entry.section, entry.turn):
            if twin.section == entry.section and twin in self._known[twin.section] and not entry.closes:
                break
            entry = entry.told_from(twin)
        day.setdefault(entry.key, entry)
        return entry

    def _close(self, entry: Entry, turn: str, verb: str = _FINISHED) -> None:
        """A line of no weight is only book-keeping, and stays out of briefings."""
        if entry in self._known[entry.section]:
            self._add(
                Point(f"{verb}: {self._clean(entry.text)}", "closed", DONE, int(verb == _FINISHED), TOOLS, turn),
                [entry],
            )

    def _settle(self, outcome: closing.Outcome, earlier: list[Entry], listed_before: set[str], turn: str) -> None:
        by_id = {entry.id: entry for entry in earlier}
        listed = {int(name[1:]): by_id.get(key, self._stamp) for name, key in self._task_keys.items() if "#" in name}
        for entry in outcome.finished(earlier, [*filter(self._is_ours, earlier)], listed):
            self._close(entry, turn)
        if (offered := by_id.get(self._task_keys.get(_OFFERED, ""))) and outcome.went_ahead_with(offered):
            self._close(offered, turn)
        for entry in [*self._new]:
            if (entry.section, entry.speaker) == (PENDING, "user") and outcome.has_met(entry):
                self._close(entry, turn)
        for entry in earlier:
            if outcome.passes_again(entry, is_ours=self._is_ours(entry)):
                self._close(entry, turn, "No longer so")
            elif outcome.is_off_the_list(entry, listed_before):
                self._close(entry, turn, "Taken off the list")

    def _remember_lists(self, points: list[Point]) -> None:
        """So that a later "task 3 is complete", "do the first two" or "go ahead" can be tied to lines."""
        keys = {entry.text: entry.id for entry in self._known[PENDING]}
        self._task_keys |= {n: keys[line] for n, name in self._task_names.items() if (line := plain_line(name)) in keys}
        self._task_keys[_OFFERED] = keys.get(prose.worded(offer), "") if (offer := closing.on_offer(points)) else ""
        left = [point.text for point in points if point.section == PENDING and point.speaker == "assistant"]
        if len(left) > 1:
            for name in [name for name in self._task_keys if "#" in name]:
                del self._task_keys[name]
            for place, text in enumerate(left, 1):
                self._task_keys[f"#{place}"] = keys.get(plain_line(text)) or next(
                    (key for line, key in keys.items() if matching.repeats(text, line)), ""
                )
