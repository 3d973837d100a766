"""Turn a session's turns into the journal's lines, one exchange at a time, and close what they finish."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

from remanent.journal import english, matching, prose
from remanent.journal.activity import STILL_FAILS, Activity, covers
from remanent.journal.criterion import Criterion
from remanent.journal.entries import DECIDED, DONE, ENCOUNTERED, PENDING, SECTIONS, TOOLS, Entry, turn_mark
from remanent.journal.privacy import plain_line, private
from remanent.journal.prose import Point
from remanent.journal.reading import Journal
from remanent.journal.statements import says
from remanent.transcripts.turns import Turn

Review = Callable[[list[Point], list[Entry]], list[Point]]
"""A model's second opinion on an exchange's points, given the items that are open."""

_PREFIXES = {"proposed": "Proposed: ", "question": "Open question: "}
_FINISHED = "Dealt with"
_COMPARED = 150
_MOST_LINES = 24
_MOST_PLAIN = 4
_READ_OF_A_MESSAGE = 6000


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
        self._dropped, self._task_keys = journal.dropped, task_keys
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
        if any(point.turn in self._dropped for point in points):  # read before, and since forgotten in part
            return []
        points = [point for point in points if self._criterion.allows(point.text)]
        points = _trimmed(points, is_work=len(exchange) > 2 or self._is_opening)
        if review:
            points = review(points, earlier)
        self._answer(points)
        for point in points:
            if point.section:
                self._write(point, point.section)
        if points:
            self._close_by_activity(activity, earlier, listed_before, points[-1].turn)
            self._close_requested(points, activity, earlier)
        keys = {entry.text: entry.id for entry in self._known[PENDING]}
        self._task_keys |= {n: keys[line] for n, name in self._task_names.items() if (line := plain_line(name)) in keys}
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
            if len(text) > 2 * _READ_OF_A_MESSAGE:
                text = f"{text[:_READ_OF_A_MESSAGE]}\n{text[-_READ_OF_A_MESSAGE:]}"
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
            if entry.text.startswith(_PREFIXES["question"]):
                self._close(entry, prompt[0].turn, "Answered")
            elif agrees and entry.text.startswith(_PREFIXES["proposed"]) and (entry.day, entry.time) == latest:
                text = f"Agreed: {entry.text.removeprefix(_PREFIXES['proposed'])}"
                self._add(Point(text, "chosen", DECIDED, 5, "assistant", entry.turn), [entry])

    def _write(self, point: Point, section: str) -> None:
        text = plain_line(("User: " if point.speaker == "user" else _PREFIXES.get(point.kind, "")) + point.text)
        point = point._replace(text=text)
        closes = [entry for entry in self._known[PENDING] if entry.id in point.closes or _closes(point, entry)]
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
        ids = [id for entry in closes for id in (entry.closes if entry in unwritten else [entry.id])]
        entry = self._stamp._replace(
            section=point.section,
            text=plain_line(point.text),
            source=f"{self._stamp.source} {point.speaker}",
            weight=point.weight,
            turn=point.turn,
            closes=tuple(ids),
        )
        self._new.append(entry)
        self._known[entry.section].insert(0, entry)
        del self._known[entry.section][2 * _COMPARED :]

    def _close(self, entry: Entry, turn: str, verb: str = _FINISHED) -> None:
        """A line of no weight is only book-keeping, and stays out of briefings."""
        if entry in self._known[entry.section]:
            self._add(Point(f"{verb}: {entry.text}", "closed", DONE, int(verb == _FINISHED), TOOLS, turn), [entry])

    def _close_by_activity(self, activity: Activity, earlier: list[Entry], listed_before: set[str], turn: str) -> None:
        listed = {plain_line(text) for text in activity.tasks}
        is_same_list = activity.has_whole_list and not listed.isdisjoint(listed_before)
        deleted = {plain_line(text) for text, status in activity.tasks.items() if status == "deleted"}
        for entry in earlier:
            if check := re.match(rf"`(.*)` {STILL_FAILS}", entry.text):
                if any(covers(command, check[1]) for command in activity.passed):
                    self._close(entry, turn, "No longer so")
            elif says(english.FAILING_TESTS, entry.text):
                if (
                    activity.passed
                    and not activity.is_failing
                    and self._is_ours(entry)
                    and not self._is_restated(entry)
                ):
                    self._close(entry, turn, "No longer so")
            elif entry.text in deleted or (is_same_list and entry.text in listed_before - listed):
                self._close(entry, turn, "Taken off the list")

    def _is_restated(self, item: Entry) -> bool:
        return any(
            entry.section == PENDING and len(matching.words(entry.text) & matching.words(item.text)) > 1
            for entry in self._new
        )

    def _close_requested(self, points: list[Point], activity: Activity, earlier: list[Entry]) -> None:
        """The user asks for an open item, and the agent does it, though it reports that in other words."""
        prompt = [point for point in points if point.speaker == "user"]
        reply = [point for point in points if point.speaker == "assistant" and point.turn == points[-1].turn]
        doubts = [point.text for point in reply if point.section == PENDING or point.kind == "failed"]
        all_done = any(says(english.ALL_DONE, point.text) for point in reply)
        worked = all_done or activity.has_changed_files or any(point.section == DONE for point in reply)
        if not reply or not worked or activity.is_failing or any(point.kind == "failed" for point in reply):
            return
        wanted = []
        for point in prompt:
            if all_done and not doubts and says(english.WANTS_THE_REST, point.text):
                wanted += [entry for entry in earlier if self._is_ours(entry)]
            for part in re.split(english.LIST_JOINT, point.text):
                if prose.is_request(part) and not says(english.QUESTION, part) and earlier:
                    best = max(earlier, key=lambda entry: matching.asks_for(part, entry.text))
                    wanted += [best] if matching.asks_for(part, best.text) else []
        put_off = doubts + [part for point in prompt if point.section == PENDING for part in prose.put_off(point.text)]
        for entry in wanted:
            if not any(matching.words(text) & matching.words(entry.text) for text in put_off):
                self._close(entry, points[-1].turn)


def _closes(point: Point, item: Entry) -> bool:
    if point.section == PENDING:  # said again, more fully
        is_fuller = matching.repeats(item.text, point.text) and not matching.repeats(point.text, item.text)
        return is_fuller and len(matching.words(item.text)) > 1 and item.speaker not in (TOOLS, "")
    if point.kind == "dropped":
        return matching.finishes(point.text, item.text)
    if point.kind == "task" and point.text == item.text:
        return True
    return point.section == DONE and point.kind != "files" and matching.finishes(point.text, item.text)


def _trimmed(points: list[Point], *, is_work: bool) -> list[Point]:
    """Leave out what says too little, and the least of a long exchange. Plain talk counts only beside work."""
    is_work = is_work or any(point.section in (DONE, PENDING, DECIDED) or point.weight > 3 for point in points)
    kept, plain = [], 0
    for point in points:
        least = {DONE: 2, ENCOUNTERED: 4 if point.weight < 4 else 2}.get(point.section or "", 1)
        if point.speaker != TOOLS and len(matching.words(point.text)) < least and point.text.isascii():
            point = point._replace(section=None)
        if point.section and point.kind in ("plain", "request"):
            plain += point.speaker != "user"
            point = point if is_work and plain <= _MOST_PLAIN else point._replace(section=None)
        kept.append(point)
    ranked = sorted((point for point in kept if point.section), key=lambda point: -point.weight)
    surplus = {point for point in ranked[_MOST_LINES:] if point.section == ENCOUNTERED or point.weight < 3}
    return [point._replace(section=None) if point in surplus else point for point in kept]
