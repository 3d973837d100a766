"""Where a project's work stands, in a number of tokens."""

import re
from collections import Counter
from functools import cache
from math import log
from pathlib import Path
from typing import NamedTuple

from remanent.errors import InvalidInput
from remanent.journal.erasure import finish_forgetting
from remanent.journal.files import choosing, progress
from remanent.journal.files.entries import DECIDED, DONE, ENCOUNTERED, GOAL, PENDING, Entry, plain_line
from remanent.journal.files.reading import Journal
from remanent.text.english import STOP_WORDS
from remanent.text.fence import fenced
from remanent.text.tokens import clip, count_tokens
from remanent.transcripts.privacy import private

DEFAULT_BUDGET = 1000
MAX_BUDGET = 1_000_000
_GOAL = GOAL.rstrip(": ")
ORDER = (_GOAL, PENDING, DONE, DECIDED, ENCOUNTERED)
LINES_A_SESSION, TOKENS_A_LINE = 12, 50
"""With no topic, a briefing has a line for so many tokens of its budget, besides the open items."""
_GOALS = 3
_LONGEST_LINE = 600
_TOPIC_DAYS = 8
_TOPIC_WORDS = 20
_PLAN_SHARE = 0.35


class Briefing(NamedTuple):
    text: str
    """Empty if the journal has nothing to say, or nothing fits."""
    tokens: int
    entries: list[Entry]


def brief(folder: Path, topic: str | None = None, budget: int = DEFAULT_BUDGET, *, sources: bool = False) -> Briefing:
    """`folder` is a project's `.memory`. With `sources`, each line names its own."""
    if not 0 <= budget <= MAX_BUDGET:
        raise InvalidInput(f"A budget is a number of tokens from 0 to {MAX_BUDGET:,}, not {budget}.")
    finish_forgetting(folder)
    journal = Journal(folder)
    room = budget - count_tokens(fenced([""]))
    ranked = _on_topic(journal, topic, budget) if topic else _hand_over(journal, budget)
    plan = [] if topic and not ranked else _plan(folder, int(room * _PLAN_SHARE))
    room -= count_tokens("\n".join([*plan, ""]))

    @cache
    def line(entry: Entry) -> str:
        source = f" [{plain_line(entry.source)}]" if sources and entry.source else ""
        return f"- {clip(_shown(entry).removeprefix(GOAL), max(room - 24, 8))}{source}"

    def cost(entry: Entry, chosen: list[Entry]) -> int:
        days = {each.day for each in chosen if _heading(each) == _heading(entry)}
        headings = ("" if days else f"## {_heading(entry)}\n") + ("" if entry.day in days else f"{_dated(entry)}\n")
        return count_tokens(f"{headings}{line(entry)}\n")

    logged = {each[13:] for each in plan}  # past the bullet and the date
    chosen = choosing.fill([entry for entry in ranked if entry.text not in logged], room, cost)
    while True:
        lines = [*plan]
        in_order = _in_order(journal, chosen)
        for entry, before in zip(in_order, [None, *in_order], strict=False):
            if new_section := before is None or _heading(before) != _heading(entry):
                lines.append(f"## {_heading(entry)}")
            if before is None or before.day != entry.day or (new_section and len({each.day for each in chosen}) > 1):
                lines.append(_dated(entry))
            lines.append(line(entry))
        if (tokens := count_tokens(text := fenced(lines))) <= budget:
            return Briefing(text, tokens, [entry._replace(text=_shown(entry)) for entry in in_order])
        chosen, plan = chosen[:-1], plan if chosen else plan[:-1]


def _hand_over(journal: Journal, budget: int) -> list[Entry]:
    """What is open, the last session's goals, and the few other lines that are worth the most."""
    ranked = choosing.by_worth(choosing.candidates(journal, budget))
    goals = [entry for entry in ranked if _heading(entry) == _GOAL]
    latest = max(goals, key=lambda entry: (entry.day, entry.time), default=None)
    goals = [entry for entry in goals if latest and entry.session == latest.session][:_GOALS]
    most, scale = max(budget // TOKENS_A_LINE, LINES_A_SESSION), max(budget / DEFAULT_BUDGET, 1)
    chosen, by_session = list(goals), Counter(entry.session for entry in goals)
    for entry in ranked:
        has_room = len(chosen) < most and (not entry.session or by_session[entry.session] < LINES_A_SESSION * scale)
        if entry.section == PENDING or (has_room and entry.weight > 1 and _heading(entry) != _GOAL):
            chosen.append(entry)
            by_session[entry.session] += 1
    return chosen


def _heading(entry: Entry) -> str:
    return _GOAL if entry.section == ENCOUNTERED and entry.text.startswith(GOAL) else entry.section


def _shown(entry: Entry) -> str:
    """Capture has masked its own lines already."""
    return plain_line(entry.text if entry.is_untouched else private(entry.text[:10_000]), _LONGEST_LINE)


def _dated(entry: Entry) -> str:
    return f"{plain_line(entry.day) or 'Undated'}:"


def _in_order(journal: Journal, entries: list[Entry]) -> list[Entry]:
    """The newest day first, and each day's lines as they came."""
    places = {
        each: place
        for day, section in {(entry.day, entry.section) for entry in entries}
        for place, each in enumerate(journal.page(day).entries(section))
    }
    newest_first = sorted(entries, key=lambda entry: (entry.day, -places.get(entry, 0)), reverse=True)
    return sorted(newest_first, key=lambda entry: ORDER.index(_heading(entry)))


def _plan(folder: Path, room: int) -> list[str]:
    """The features that are left, and the end of the progress log."""
    features, logged = progress.read_features(folder), progress.read_log(folder)[-4:]
    left = [f"- [ ] {each.number}. {_shown(Entry('', each.text, ''))}" for each in features[:500] if not each.done]
    log_lines = [f"- {entry.day} {_shown(entry)}" for entry in reversed(logged)]
    done = sum(feature.done for feature in features)
    checklist = _within([f"## Features: {done} of {len(features)} done", *left], room * 2 // 3) if features else []
    latest = _within(["## Progress", *log_lines], room - count_tokens("\n".join(checklist)))
    return checklist + (latest if latest[1:] else [])


def _within(lines: list[str], room: int) -> list[str]:
    return [line for line in lines if (room := room - count_tokens(f"{line}\n")) >= 0]


def _on_topic(journal: Journal, topic: str, budget: int) -> list[Entry]:
    """The lines that have the topic's words, and then the rest of the sessions that matched best."""
    words = re.findall(r"\w+", topic.lower())
    words = [word for word in words if word not in STOP_WORDS] or words
    stems = {re.sub(r"(?<=\w{3})(?:ing|ed|ies|es|[sey])$", "", word) for word in words[:_TOPIC_WORDS]}
    most, held, complete = _TOPIC_DAYS + budget // 500, {}, 0
    for day, text in journal.days.items():
        held[day] = {*filter(text.lower().__contains__, stems)}
        if (complete := complete + (held[day] == stems)) == most:
            break
    days_with = Counter(stem for found in held.values() for stem in found)
    rarity = {stem: log(1 + (len(held) + 1) / (days_with[stem] + 1)) for stem in stems}
    days = sorted((day for day in held if held[day]), key=lambda day: -sum(rarity[stem] for stem in held[day]))
    starts = {stem: re.compile(rf"(?<![a-z]){stem}" if stem.isascii() else stem) for stem in stems}

    def match(entry: Entry) -> float:
        lowered = entry.text.lower()
        if not any(stem in lowered for stem in stems):
            return 0
        text = f"{lowered} {re.sub('(?<=[a-z])(?=[A-Z])', ' ', entry.text).lower()}"
        return sum(rarity[stem] for stem in sorted(stems) if starts[stem].search(text))

    matches = {entry: match(entry) for entry in choosing.by_worth([*journal.standing(None, days[:most])])}
    best = max(matches.values(), default=0)
    sessions = {entry.session for entry, score in matches.items() if score and score == best and entry.session}
    return sorted(
        (entry for entry in matches if matches[entry] or entry.session in sessions), key=lambda e: -matches[e]
    )
