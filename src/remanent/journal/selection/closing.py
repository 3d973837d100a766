"""Which open items an exchange settles."""

import re
from collections.abc import Iterator
from functools import partial

from remanent.journal.files.entries import DONE, PENDING, TOOLS, Entry, plain_line
from remanent.journal.selection import english, prose
from remanent.journal.selection.activity import STILL_FAILS, Activity, covers
from remanent.journal.selection.matching import asks_for, finishes, repeats, without_side_work, words
from remanent.journal.selection.prose import Point
from remanent.journal.selection.statements import says


def closes(point: Point, item: Entry) -> bool:
    """Whether a statement does so by itself."""
    if point.section == PENDING:  # said again, more fully
        is_fuller = repeats(item.text, point.text) and not repeats(point.text, item.text)
        return is_fuller and len(words(item.text)) > 1 and item.speaker not in (TOOLS, "")
    if point.kind == "task" and point.text == item.text:
        return True
    if point.kind == "cause":
        return says(english.INQUIRY, item.text) and len(words(point.text) & words(item.text)) > 1
    is_report = point.kind == "dropped" or (point.section == DONE and point.kind != "files")
    return is_report and finishes(point.text, item.text)


def on_offer(reply: list[Point]) -> Point | None:
    """What "go ahead" would mean after this reply: the one thing that it leaves, if it offers nothing else."""
    left = [point for point in reply if point.section == PENDING and point.speaker == "assistant"]
    offers = [point for point in reply if point.kind in ("skip", "question", "proposed", "narration", "courtesy")]
    is_clear = len(left) == 1 and all(words(offer.text) <= words(left[0].text) for offer in offers)
    return left[0] if is_clear and left[0].kind != "question" else None


class Outcome:
    """How an exchange went as a whole, which closes items that no one statement does."""

    def __init__(self, points: list[Point], activity: Activity, *, sees_tools: bool) -> None:
        self._activity = activity
        self._prompt = [point for point in points if point.speaker == "user"]
        self._said = [point for point in points if point.speaker == "assistant"]
        self._reply = [point for point in self._said if point.turn == points[-1].turn]
        self._doubts = [point.text for point in self._reply if point.section == PENDING]
        self._all_done = any(says(english.ALL_DONE, point.text) for point in self._reply)
        self._requests = [
            clause
            for point in self._prompt
            for clause in re.split(english.LIST_JOINT, point.said)
            if prose.is_request(clause) and (says(english.POLITE_REQUEST, point.said) or point.kind != "skip")
        ]
        self._has_reported = self._all_done or any(point.section == DONE for point in self._reply)
        has_worked = self._has_reported or activity.has_changed_files
        if not sees_tools:  # then a plain account of how things are is all there is to go by
            has_worked = has_worked or not any(point.kind in ("skip", "question", "proposed") for point in points)
        has_failed = activity.is_failing or any(point.kind == "failed" for point in self._reply)
        self._went_well = bool(self._reply) and has_worked and not has_failed

    def _is_in_doubt(self, item: Entry, shared: int) -> bool:
        put_off = [clause for point in self._prompt if point.section == PENDING for clause in prose.put_off(point.text)]
        return any(len(words(text) & words(item.text)) >= shared for text in (*self._doubts, *put_off))

    def passes_again(self, item: Entry, *, is_ours: bool) -> bool:
        activity = self._activity
        if check := re.match(rf"`(.*)` {STILL_FAILS}", item.text):
            return any(covers(command, check[1]) for command in activity.passed)
        if not activity.passed or activity.is_failing or not says(english.FAILING_TESTS, item.text):
            return False
        is_same_suite = is_ours or any(covers(command, "pytest") for command in activity.passed)
        return is_same_suite and not self._is_in_doubt(item, 2)

    def is_off_the_list(self, item: Entry, listed_before: set[str]) -> bool:
        """The agent's to-do list no longer has it."""
        statuses = {plain_line(text): status for text, status in self._activity.tasks.items()}
        is_same_list = self._activity.has_whole_list and not listed_before.isdisjoint(statuses)
        return statuses.get(item.text, "deleted" if is_same_list and item.text in listed_before else "") == "deleted"

    def has_met(self, need: Entry) -> bool:
        """For "we need to…" in this very prompt, which may as well ask for it now as note it for later."""
        if not self._went_well or says(english.PUT_OFF, need.text):
            return False
        on_it = [point for point in self._said if point.kind != "narration" and words(need.text) & words(point.text)]
        is_doubted = any(
            point.section == PENDING or (point.section != DONE and says(english.HEDGE, point.text)) for point in on_it
        )
        return bool(on_it) and not is_doubted and (self._activity.has_changed_files or self._has_reported)

    def went_ahead_with(self, offered: Entry) -> bool:
        """Whether the prompt only approves of what was on offer, and the reply reports that done."""
        prompt, named = " ".join(point.said for point in self._prompt).lower(), words(offered.text)
        is_approved = says(english.APPROVAL, prompt) and not says(english.DISAGREEMENT, prompt)
        if not is_approved or not words(re.sub(english.APPROVAL, "", prompt)) <= named or self._doubts:
            return False
        reports = [point.text for point in self._reply if point.kind == "done"]
        is_reported = any(not words(text) or words(without_side_work(text, offered.text)) & named for text in reports)
        return self._went_well and is_reported

    def finished(self, items: list[Entry], ours: list[Entry], listed: dict[int, Entry]) -> Iterator[Entry]:
        """What the user asked for or the reply describes, though not in the words of a report.

        `listed` is the last list of open items that the user was shown, by place.
        """
        if not self._went_well:
            return
        asked = [listed[place] for point in self._prompt for place in _places(point, len(listed)) if place in listed]
        if self._all_done and not self._doubts and any(says(english.WANTS_THE_REST, each) for each in self._requests):
            asked += ours
        for request in self._requests:
            meant = sorted((item for item in items if asks_for(request, item.text)), key=partial(_fit, request))
            asked += [item for item in meant if words(meant[-1].text) <= words(item.text)]
        accounts = [each.text for each in self._reply if each.kind == "plain" and not says(english.HEDGE, each.text)]
        for item in items:
            is_meant = any(item is each or frozenset() < words(item.text) <= words(each.text) for each in asked)
            is_described = any(finishes(text, item.text) for text in accounts) and len(words(item.text)) > 1
            if (is_meant or is_described) and not self._is_in_doubt(item, 1 + (len(words(item.text)) > 4)):
                yield item


def _fit(request: str, item: Entry) -> float:
    return asks_for(request, item.text)


def _places(point: Point, length: int) -> list[int]:
    """The places in a list that "do 1 and 3" or "the first two" asks for."""
    text = point.said.lower()
    if point.section == PENDING or says(english.NEGATION, text) or not says(english.BY_PLACE, text):
        return []
    if span := re.search(english.FIRST_FEW, text):
        return [*range(1, english.PLACES[span[1]] + 1)]
    named = (english.PLACES.get(word) for word in re.findall(r"\w+", text) if word not in english.AMOUNTS)
    return [place if place > 0 else length for place in named if place]
