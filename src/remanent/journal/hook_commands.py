"""Our hook within a shell command, to which the user may have added variables or other commands."""

import re
import shlex

from remanent.journal.agents import AGENTS
from remanent.journal.places import Place

_OUR_HOOK = rf"""remanent(?:\.exe)?\\?['"]? hook (?:{"|".join(AGENTS)})\b"""
_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|()<>`])++"""
_CALL = (
    rf"(?:(?P<python>{_WORD})(?: -[A-Z])* -m )?(?P<program>{_WORD}) hook (?:{'|'.join(AGENTS)})\b"
    rf"(?P<options>(?: +--(?:store|space)[ =]{_WORD}| +--(?:briefing|recall|headless|json)\b)*)"
)
_VARIABLES = rf"(?:(?:env +)?\w+=(?:{_WORD})? +)*"
_REDIRECTIONS = rf"(?: *[\d&]?>>?&? *{_WORD})*"
_AND_THEN = r"\s*(?:&&|;|\n)\s*"


def is_ours(command: object) -> bool:
    return re.search(_OUR_HOOK, str(command)) is not None


def _call(command: str) -> re.Match[str]:
    for word in re.finditer(_WORD, command):
        if (call := re.compile(_CALL).match(command, word.start())) and is_ours(call[0]):
            return call
    raise ValueError("a hook runs Remanent from within quotes, where it can't be edited")


def _lead(command: str, call: re.Match[str]) -> re.Match[str] | None:
    """What comes before the call and its variables, unless another program runs it."""
    return re.fullmatch(rf"(?s)(|.*?[;&|(\n])\s*{_VARIABLES}", command[: call.start()])


def _is_found_later(command: str, call: re.Match[str]) -> bool:
    """As with `uv run remanent` or `$VENV/bin/remanent`, which a user has chosen over our own way to start it."""
    program = call["python"] or call["program"]
    is_sought_elsewhere = not _lead(command, call) or "PATH=" in command[: call.start()]
    return program.startswith("~") or "$" in program or (is_sought_elsewhere and "/" not in program)


def program_of(command: str) -> str | None:
    """None if only a shell or another program can tell where it is."""
    try:
        call = _call(command)
    except ValueError:
        return None
    return None if _is_found_later(command, call) else shlex.split(call["python"] or call["program"])[0]


def place_of(command: str) -> Place:
    options = re.findall(rf"--(store|space)[ =]({_WORD})", _call(command)["options"])
    return Place(**{name: shlex.split(value)[0] for name, value in options})


def with_call(command: str, new: str) -> str:
    call = _call(command)
    if _is_found_later(command, call):
        new = command[call.start() : call.end("program")] + new[_call(new).end("program") :]
    return command[: call.start()] + new + command[call.end() :]


def without_call(command: str) -> str:
    """Empty if nothing else is run. Where the shell needs a command in its place, that is `true`."""
    call = _call(command)
    after = re.sub(rf"^{_REDIRECTIONS} *", "", command[call.end() :])
    lead = _lead(command, call)
    before = lead[1] if lead else command[: call.start()]
    if not lead and not re.search(rf"\b(?:then|else|do) +{_VARIABLES}$", before):
        before = re.sub(r"[^;&|(\n]*$", "", before)  # a program that only starts it, such as `uv run`
    if not before.strip() and (joint := re.match(rf"{_AND_THEN}|\|\| *true\s*$|&?$", after)):
        return after[joint.end() :]
    if not after and (joint := re.search(rf"{_AND_THEN}$", before)):
        return before[: joint.start()]
    return f"{before.rstrip(' ')} true {after}".strip()
