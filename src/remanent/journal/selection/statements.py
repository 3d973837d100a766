"""Cut a message into the statements that could each be a line of the journal."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from remanent.journal.files.entries import MAX_LINE, PENDING
from remanent.journal.selection import english
from remanent.journal.selection.english import Cue

_CODE_BLOCK = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)"
_BULLET = r"\s*(?:[-*+•]|\d{1,2}[.)])\s+"
_SENTENCE_END = r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<=[.!?])\s+|(?<=[。！？])"
_PASTED = (
    r"\s*(?:[>$+@{}\[\]<]|at \S+[(:]|File \"|Traceback|\d[\d:T/ .-]{9}|(?:FAIL\w*|ERROR|WARN\w*|INFO|E) )|\s{4}|\t"
)
_LEAD_IN = r"([^:`.]{3,48}): +(\S.*)"
_TICKS = {"[ ] ": "To do", "[x] ": "Done", "[X] ": "Done"}
_HEADING_WORDS = 7


class Statement(NamedTuple):
    text: str
    heading: str = ""
    follows: bool = False
    """Whether it goes on from the one before, in the same paragraph."""


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source)


def says(pattern: str, text: str) -> bool:
    return _pattern(pattern).search(text.lower().replace("’", "'")) is not None


def first_cue(cues: Sequence[Cue], text: str) -> Cue | None:
    text = re.sub(r"`[^`]*`", "`code`", text)  # a name such as `todo_later` says nothing
    text = _pattern(f"(?i){english.NOT_OUR_WORK}").sub(r"\g<kept>", text.replace("’", "'"))
    return next((cue for cue in cues if says(cue.pattern, text)), None)


def statements(message: str) -> Iterator[Statement]:
    """Code, quotations and pasted output are left out."""
    lines = [line for line in re.sub(_CODE_BLOCK, "", message).splitlines() if line.strip()]
    heading, was_listed = "", False
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        bullet = re.match(_BULLET, line)
        if (not bullet and re.match(_PASTED, line)) or _is_rule(line) or ("|" in line and _is_rule(following)):
            continue
        text = _without_markup(line[bullet.end() :] if bullet else line)
        if bullet or line.startswith("|"):
            was_listed, under = True, _TICKS.get(text[:4], heading)
            yield from _sentences(text[4:] if text[:4] in _TICKS else text, under, whole=True)
        elif _is_heading(line.strip(), text, following):
            *before, heading = re.split(_SENTENCE_END, text.rstrip(":"))
            was_listed = False
            yield from _sentences(" ".join([*before, heading] if len(heading.split()) > _HEADING_WORDS else before), "")
        else:
            yield from _sentences(text, "" if was_listed else heading)
            heading = ""


def _is_rule(line: str) -> bool:
    return bool(line) and not line.strip("|-:=*_ ")


def _is_heading(line: str, text: str, following: str) -> bool:
    if line.startswith("#") or text.endswith(":") or re.fullmatch(r"\*\*[^*]{1,40}\*\*", line):
        return True
    return len(text.split()) <= 4 and not text.endswith(".") and bool(re.match(_BULLET, following))


def _without_markup(text: str) -> str:
    if text.startswith("|"):
        text = ": ".join(filter(None, map(str.strip, text.split("|"))))
    return re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text).replace("**", "").strip().lstrip("# ")


def _sentences(text: str, heading: str, *, whole: bool = False) -> Iterator[Statement]:
    sentences = [text] if whole and len(text) <= MAX_LINE else re.split(_SENTENCE_END, text)
    for number, sentence in enumerate(filter(None, sentences)):
        lead = re.fullmatch(_LEAD_IN, sentence)
        if lead and len(lead[1].split()) <= 4 and (cue := first_cue(english.UNDER_HEADING, lead[1])):
            is_left = cue.section == PENDING
            yield from (
                Statement(each, lead[1]) for each in (listed_tasks(lead[2], is_list=True) if is_left else [lead[2]])
            )
        else:
            yield Statement(sentence[: 4 * MAX_LINE], heading, follows=number > 0)


def listed_tasks(text: str, *, is_list: bool = False) -> list[str]:
    """The parts of "add a test, bump the version and publish", so that each can be closed alone."""
    if shared := re.fullmatch(english.SHARED_VERB, text):
        return [f"{shared[1]} {thing}" for thing in shared.groups()[1:]]
    if named := re.fullmatch(english.NAMES_WHAT_IS_LEFT, text):
        is_list = True
    listing = (named[1] or named[2]) if named else text
    joints = [
        joint
        for joint in re.finditer(english.LIST_JOINT, listing)
        if says(rf"^{english.VERBS} \S", listing[joint.end() :]) or (is_list and not says(english.CLAUSE, listing))
    ]
    starts, ends = [0, *(joint.end() for joint in joints)], [*(joint.start() for joint in joints), len(listing)]
    parts = [listing[start:end] for start, end in zip(starts, ends, strict=True)]
    is_cut_badly = any(says(r"\b(?:it|them)\b|\([^)]*$", part) or part.count("`") % 2 for part in parts)
    is_too_short = any(len(part.split()) < (1 if is_list else 3) or says(rf"^{english.VERBS}$", part) for part in parts)
    return [text] if is_cut_badly or is_too_short or not joints else parts
