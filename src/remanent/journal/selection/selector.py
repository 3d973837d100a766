"""Turn a session's exchanges into the journal's lines, and close the lines that they finish or replace."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from remanent.journal.files.criterion import Criterion
from remanent.journal.files.entries import (
    DONE,
    ENCOUNTERED,
    GOAL,
    MAX_LINE,
    PENDING,
    SECTIONS,
    TOOLS,
    Entry,
    plain_line,
)
from remanent.journal.files.reading import Journal
from remanent.journal.selection import commands, exchanges
from remanent.journal.selection.activity import FAILED, STILL_FAILS, Activity, remedy
from remanent.journal.selection.exchanges import Exchange, stamped
from remanent.journal.selection.points import OFFERED, Point
from remanent.journal.selection.superseding import bearing_on, restated
from remanent.text.words import term_ids
from remanent.transcripts.privacy import private
from remanent.transcripts.turns import Turn

Summariser = Callable[[Exchange, list[Entry]], list[Point] | None]
"""A language model's points for an exchange, given the lines that stand; None if it gives none."""
_COMPARED = 150
_FAILED_COMMAND = re.compile(rf"`([^`]+)` (?:{STILL_FAILS}|{FAILED})(?!.*` passed$)")
_LONGEST = {"fix": 2 * MAX_LINE, "goal": 2 * MAX_LINE, "failure": 2 * MAX_LINE, "failing": 2 * MAX_LINE}
_STILL_BROKEN = 0.5


class Selector:
    """For one session. `task_keys` ties the numbers of its to-do items to lines, from one capture to the next."""

    def __init__(
        self, root: Path, journal: Journal, criterion: Criterion, agent: str, session: str, task_keys: dict[str, str]
    ) -> None:
        self._root, self._criterion, self._agent, self._session = root, criterion, agent, session
        self._journal, self._task_keys = journal, task_keys
        self._days: dict[str, dict[str, Entry]] = {}
        self._known = [entry for section in SECTIONS for entry in islice(journal.standing(section), _COMPARED)]
        """The lines that stand; within a section, newest first."""
        self._stamp = stamped(agent, session, None)
        recent = [entry for entry in journal.entries(None, islice(journal.days, 3)) if self._is_ours(entry)]
        self._from_tools = {(entry.section, entry.text) for entry in recent if entry.speaker == TOOLS}
        self._is_opening = not recent
        self._last_reply = [entry for entry in recent if entry.turn == task_keys.get("last reply")]
        names = {entry.id: entry.text for entry in self._known}
        self._task_names = {number: names[key] for number, key in task_keys.items() if key in names}
        self._new: list[Entry] = []

    def select(self, turns: list[Turn], summarise: Summariser | None = None) -> list[Entry]:
        self._stamp, self._new = stamped(self._agent, self._session, turns[-1].at), []
        offers = (self._clean(entry.text) for entry in self._last_reply if entry.text.startswith(OFFERED))
        offer, earlier = next(offers, "").removeprefix(OFFERED), list(self._known)
        exchange = exchanges.read(
            turns, self._session, Activity(self._clean, self._task_names), self._clean, self._criterion, offer
        )
        prompt, activity, reply, turn, _ = exchange
        if not self._journal.dropped.isdisjoint([turn, reply and reply.turn]):  # read before, and since forgotten
            return []
        asked, told = exchanges.spoken_points(exchange, offer, is_opening=self._is_opening)
        if summarise and (written := summarise(exchange, earlier)) is not None:
            asked = [point for point in written if point.speaker == "user"]
            told = [point for point in written if point.speaker != "user"] + [p for p in told if p.role == "offer"]
        named = " ".join(text for _, text in self._from_tools if text.startswith("Changed "))
        proven = [point._replace(turn=turn) for point in activity.points(named)]
        if prompt:
            self._hear_verdict(exchange, offer)
        self._close_what_passes(activity, earlier, turn)
        for entry in restated(exchange, told, [each for each in earlier if self._is_ours(each)]):
            self._close(entry, turn, "Brought up to date")
        for point in [*asked, *proven, *told]:
            if self._criterion.allows(point.text):
                self._write(point)
        self._close_what_was_agreed(exchange, offer, told)
        self._follow_the_list(activity, earlier, turn)
        if prompt or reply:
            self._task_keys["last reply"] = reply.turn if reply else ""
            self._last_reply = [entry for entry in self._new if reply and entry.turn == reply.turn]
        self._is_opening = self._is_opening and not self._new
        return self._new

    def _clean(self, text: str) -> str:
        return private(text, self._root)

    def _is_ours(self, entry: Entry) -> bool:
        return entry.session == self._stamp.session

    def _write(self, point: Point) -> None:
        key = (point.section or "", plain_line(point.line))
        if point.role in ("task done", "commit") and key in self._from_tools:  # to-do lists are sent whole
            return
        if point.speaker == TOOLS:
            self._from_tools.add(key)
        lines = [entry for entry in self._known if entry.section != ENCOUNTERED or self._is_ours(entry)]
        ended, is_repeat = bearing_on(point, lines)
        ended += [entry for entry in self._known if entry.id in point.closes and entry not in ended]
        if point.role == "failing":  # with other errors, perhaps
            command = _command_in(point.text)
            ended += [entry for entry in lines if entry.section == PENDING and _command_in(entry.text) == command]
        if not is_repeat:
            self._add(point, ended)
        elif point.section != PENDING:
            for entry in ended:
                self._close(entry, point.turn, "Dealt with")

    def _hear_verdict(self, exchange: Exchange, offer: str) -> None:
        """A prompt may turn down an offer, or say that what the last reply reported as a fix is none."""
        standing = [entry for entry in self._last_reply if entry in self._known]
        first = next(iter(exchange.prompted), None)
        if first and first.role == "no":
            refusal = Point(f"{first.statement.text} {offer}", "no", "user", exchange.turn)
            for entry in bearing_on(refusal, standing)[0]:
                self._close(entry, exchange.turn, "Declined")
        elif first and first.odds.get("tried", 0) >= _STILL_BROKEN:
            claims = [entry for entry in standing if entry.section == DONE]
            guesses = [entry for entry in standing if entry.section == ENCOUNTERED and entry.weight == 3]
            if main := max(reversed(claims), key=lambda entry: entry.weight, default=None):
                tried = Point(f"Didn't help: {self._clean(main.text)}", "tried", TOOLS, main.turn, bonus=-1)
                self._add(tried, claims + guesses)
            for entry in guesses:
                self._close(entry, exchange.turn, "Not the cause")

    def _close_what_passes(self, activity: Activity, earlier: list[Entry], turn: str) -> None:
        """A command that failed in an earlier exchange, and now works: its error is kept with its fix."""
        for entry in earlier:
            failed = _command_in(entry.text) if entry.speaker == TOOLS else None
            is_retry = bool(activity.files) and self._is_ours(entry) and not activity.is_failing
            passed = [each for each in activity.worked if failed and commands.covers(each, failed, is_retry=is_retry)]
            if passed and (entry.section == PENDING or self._is_ours(entry)):
                steps = [
                    each for each in activity.worked[: activity.worked.index(passed[0])] if not commands.is_check(each)
                ]
                text = self._clean(entry.text).replace(STILL_FAILS, FAILED, 1).rstrip(".")
                self._add(Point(f"{text}. {remedy(activity.files, steps, passed[0])}", "fix", turn=turn), [entry])

    def _close_what_was_agreed(self, exchange: Exchange, offer: str, told: list[Point]) -> None:
        """After a bare "go ahead", a bare "done" is about the one item that the last reply left."""
        left = [entry for entry in self._last_reply if entry.section == PENDING and entry in self._known]
        said = {each.role for each in exchange.prompted}
        if len(left) == 1 and said == {"yes"} and exchange.activity.files and not exchange.activity.is_failing:
            item = term_ids(left[0].text)
            is_on_it = len(term_ids(offer) - item) <= 2 and not any(point.role == "open" for point in told)
            replied = exchange.reply.statements if exchange.reply else []
            if is_on_it and replied and len(term_ids(replied[0].statement.text)) <= 1:
                self._close(left[0], exchange.turn, "Dealt with")

    def _follow_the_list(self, activity: Activity, earlier: list[Entry], turn: str) -> None:
        """So that a later "task 3 is complete" can be tied to a line, and an item that was struck off is closed."""
        listed = set(map(plain_line, activity.tasks))
        for entry in earlier if activity.has_whole_list else ():
            is_task = (entry.section, entry.speaker) == (PENDING, TOOLS) and not _command_in(entry.text)
            if is_task and self._is_ours(entry) and entry.text not in listed:
                self._close(entry, turn, "Taken off the list")
        keys = {entry.text: entry.id for entry in self._known if entry.section == PENDING}
        self._task_keys |= {n: keys[line] for n, name in self._task_names.items() if (line := plain_line(name)) in keys}

    def _close(self, entry: Entry, turn: str, verb: str) -> None:
        if entry in self._known:
            self._add(Point(f"{verb}: {self._clean(entry.text)}", "closed", turn=turn), [entry])

    def _add(self, point: Point, closes: list[Entry]) -> None:
        assert point.section
        closes = [entry for entry in dict.fromkeys(closes) if entry in self._known]
        self._known = [entry for entry in self._known if entry not in closes]
        # What one exchange both opens and closes is never written.
        unwritten = [entry for entry in closes if entry in self._new]
        self._new = [entry for entry in self._new if entry not in unwritten]
        for entry in unwritten:
            self._days[entry.day].pop(entry.key, None)
        ids = [id for entry in closes for id in (entry.closes if entry in unwritten else [entry.id])]
        entry = self._stamp._replace(
            section=point.section,
            text=plain_line(point.line, _LONGEST.get(point.role, MAX_LINE + len(GOAL))),
            source=f"{self._stamp.source} {'user' if point.speaker == 'answer' else point.speaker}",
            weight=point.weight,
            turn=point.turn,
            closes=tuple(ids),
        )
        self._new.append(entry := self._told_apart(entry))
        if entry.weight:
            self._known.insert(0, entry)
        if len(self._known) > 2 * _COMPARED * len(SECTIONS):
            self._known.remove(next((each for each in reversed(self._known) if each.section != PENDING), entry))

    def _told_apart(self, entry: Entry) -> Entry:
        if entry.day not in self._days:
            self._days[entry.day] = {each.key: each for each in self._journal.page(entry.day).entries()}
        day = self._days[entry.day]
        while (twin := day.get(entry.key)) and (twin.section, twin.turn) != (entry.section, entry.turn):
            if twin.section == entry.section and twin in self._known and not entry.closes:
                break
            entry = entry.told_from(twin)
        day.setdefault(entry.key, entry)
        return entry._replace(born=entry.key)


def _command_in(line: str) -> str | None:
    """The command of a line which says that one failed, and gives no fix."""
    return found[1] if (found := _FAILED_COMMAND.match(line)) else None
