"""`remanent hook AGENT`: answer at once, and hand the event to a detached process.

An agent waits for this, so it imports as little as it can. It has no argparse, whose usage errors exit with status 2,
which agents take as an order to block.
"""

import json
import os
import sys
import time

from remanent.journal.install.agents import AGENTS, NESTED, PROMPT, START
from remanent.journal.project import Project, find_project

USAGE = f"""\
usage: remanent hook {"|".join(AGENTS)} [--store LOCATION] [--space NAME] [--briefing] [--recall] [--headless] [--user]

Take an event from a coding agent, as JSON on standard input. `remanent install` sets this up."""
MAX_EVENT = 32 * 1024 * 1024
_MOMENTS = {event: moment for agent in AGENTS.values() for event, moment in agent.events.items()}
_NOTICE = (
    "This project has a journal of earlier sessions in .memory/. `{} resume [topic]` prints where the work stands."
)


def main(name: str, arguments: list[str]) -> int:
    if "--help" in arguments or "-h" in arguments or os.isatty(0):  # an agent gives a pipe
        print(USAGE)
        return 0
    options = _options(arguments)
    reply: dict[str, object] = {}
    try:
        if NESTED not in os.environ:
            reply = _take(options)
    except (Exception, KeyboardInterrupt) as error:  # whatever it is, the agent goes on
        from remanent.journal.state import log_error

        log_error(error)
    if reply or options.get("agent") in ("gemini", "cursor") or "--json" in options:
        try:  # noqa: SIM105 - contextlib is one more import
            os.write(1, json.dumps(reply).encode() + b"\n")
        except OSError:
            pass
    return 0


def _options(arguments: list[str]) -> dict[str, str]:
    options, words = {}, iter(arguments)
    for word in words:
        flag, has_value, value = word.partition("=")
        if not flag.startswith("-"):
            options["agent"] = word
        else:
            options[flag] = next(words, "") if flag in ("--store", "--space") and not has_value else value
    return options


def _take(options: dict[str, str]) -> dict[str, object]:
    agent = options.get("agent")
    if agent not in AGENTS:
        raise ValueError(f"`remanent hook` takes one of {', '.join(AGENTS)}, not {agent!r}.")
    event = _read_event()
    name = str(event.get("hook_event_name"))
    if name == "PreCompress":  # Gemini's, which 0.1.0 asked for. It comes before each call, and would split the turn.
        return {}
    if name not in _MOMENTS:
        raise ValueError(f"The hook doesn't know the event {name[:40]!r}. Run `remanent install {agent}` again.")
    moment, roots = _MOMENTS[name], event.get("workspace_roots")
    project = find_project(str(event.get("cwd") or (roots[0] if roots and isinstance(roots, list) else ".")))
    reply: dict[str, object] = {"continue": True} if name == "beforeSubmitPrompt" else {}
    if project is None or (moment == START and not project.has_journal):
        return reply
    if "--user" in options and not _is_left_to_us(project, agent):
        return reply
    has_prompts = agent in ("gemini", "opencode") or (agent != "cursor" and event.get("transcript_path"))
    if moment != PROMPT or not has_prompts:
        _hand_over({"options": options, "event": event, "moment": moment, "root": str(project.root), "at": time.time()})
    # Gemini puts a session's opening text before the first prompt, which is then no longer read as a /command.
    opens = moment == PROMPT and _is_unanswered(event) if agent == "gemini" else moment == START
    context = _opening(project, options) if opens and project.has_journal else ""
    if moment in (START, PROMPT) and "--recall" in options and agent != "cursor" and project.has_journal:
        from remanent.hook import recalling

        if moment == START:
            recalling.warm_up(project, options.get("--store"))
        prompt = str(event.get("prompt") or "") if moment == PROMPT else ""
        found = recalling.recalled(project, prompt, options.get("--store"), options.get("--space"))
        context = f"{context}\n{found}".strip()
    if context and agent == "cursor":
        return {"additional_context": context}
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}} if context else reply


def _is_left_to_us(project: Project, agent: str) -> bool:
    """For a hook that runs in every repository: whether this one has opted in, and has no hook of its own."""
    if not project.has_journal:
        return False
    from remanent.journal.state import has_opted_in

    own = project.root / AGENTS[agent].hooks
    settings = own.read_bytes() if own.is_file() else b""
    return has_opted_in(project) and not (b"remanent" in settings and b"hook" in settings.partition(b"remanent")[2])


def _is_unanswered(event: dict[str, object]) -> bool:
    """Whether Gemini has yet to say anything in this session."""
    try:
        with open(str(event.get("transcript_path")), "rb") as transcript:  # noqa: PTH123 - pathlib is one more call
            return not any(b'"gemini"' in line for line in transcript)
    except (OSError, ValueError):
        return True


def _read_event() -> dict[str, object]:
    raw = sys.stdin.buffer.read(MAX_EVENT + 1)
    try:
        event = json.loads(raw)
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise ValueError(f"The hook's input is not a JSON object of at most {MAX_EVENT:,} bytes.")
    return event


def _hand_over(job: dict[str, object]) -> None:
    """Through a pipe, so that nothing reaches the disk before it is masked."""
    import subprocess

    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "remanent.hook.background"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
    assert child.stdin
    with child.stdin:
        child.stdin.write(json.dumps(job).encode())


def _opening(project: Project, options: dict[str, str]) -> str:
    if "--briefing" in options:
        from remanent.journal.briefing import brief

        return brief(project.folder).text
    from remanent.journal.install.hook_commands import shell_command
    from remanent.journal.project import LONG_MEMORY, is_day_file

    has_lines = any(
        is_day_file(file.name) or file.name in (LONG_MEMORY, "features.md") for file in project.folder.iterdir()
    )
    return _NOTICE.format(shell_command()) if has_lines else ""
