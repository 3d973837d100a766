"""The shell command of our hook: how it starts Remanent, and where it stands among a user's own commands."""

import os
import re
import shlex
import sys
from pathlib import Path

from remanent.journal.install.agents import AGENTS
from remanent.journal.places import Place

_OUR_HOOK = rf"""remanent(?:\.exe)?(?:\\?['"]? hook |", "hook", ")(?:{"|".join(AGENTS)})\b"""
_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|()<>`])++"""
_CALL = (
    rf"(?:(?P<python>{_WORD})(?: -[A-Z])* -m )?(?P<program>{_WORD}) hook (?:{'|'.join(AGENTS)})\b"
    rf"(?P<options>(?: +--(?:store|space)[ =]{_WORD}| +--(?:briefing|recall|headless|json|user)\b)*)"
)
_VARIABLES = rf"(?:(?:env +)?\w+=(?:{_WORD})? +)*"
_REDIRECTIONS = rf"(?: *[\d&]?>>?&? *{_WORD})*"
_AND_THEN = r"\s*(?:&&|;|\n)\s*"


def launcher(*, absolute: bool = False) -> list[str]:
    """The bare name where it is installed for the whole account, as that also suits others who share the settings."""
    script = Path(sys.executable).with_name("remanent.exe" if os.name == "nt" else "remanent")
    if not script.is_file():
        return [sys.executable, "-P", "-m", "remanent"]
    on_path = (Path(folder, script.name) for folder in os.get_exec_path() if Path(folder) != script.parent)
    is_linked = any(os.path.realpath(each) == os.path.realpath(script) for each in on_path)
    return ["remanent"] if is_linked and not absolute else [str(script)]


def can_serve() -> bool:
    """Whether the "server" extra is here, without which `remanent mcp` stops at once."""
    from importlib.util import find_spec

    return all(map(find_spec, ("mcp", "starlette")))


def shell_command(*arguments: str) -> str:
    program, *rest = launcher()
    return shlex.join([program.replace(os.sep, "/"), *rest, *arguments])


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
