"""`remanent doctor`: check what can go wrong, and say how to put each thing right."""

import argparse
import json
import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from remanent.api.memory import Memory
from remanent.cli import display
from remanent.commands import mistaken_store, new_parser, open_memory, reporting
from remanent.errors import PermissionDenied, RemanentError, RemanentWarning, TimedOut
from remanent.journal.install import health
from remanent.journal.install.installing import files_of, installed
from remanent.journal.project import Project, find_project
from remanent.journal.state import has_opted_in, recent_errors
from remanent.models.llm import one_of, shape
from remanent.models.llm_providers import choose_llm
from remanent.records import Status

_MOST_NAMED = 3
_RETRY_SECONDS = 10


class Finding(NamedTuple):
    subject: str
    ok: bool
    message: str


@reporting
def main(name: str, arguments: list[str]) -> int:
    description = "Check the store, its jobs, the models and this project's hooks. REMANENT_LLM is sent one short call."
    options = new_parser(name, description).parse_args(arguments)
    findings = [*_store(options), *_llm(), *_hooks(find_project())]
    if options.json:
        print(json.dumps([each._asdict() for each in findings]))
    else:
        lines = (f"{'ok' if each.ok else 'FIX':4}{each.subject:8}{each.message}" for each in findings)
        print(display.harmless("\n".join(lines)))
    return int(not all(each.ok for each in findings))


def _store(options: argparse.Namespace) -> Iterator[Finding]:
    if mistake := mistaken_store(options):
        yield Finding("store", False, mistake)
        return
    try:
        with open_memory(options, llm=False) as memory:
            status = _status_now(memory)
            yield _contents(memory, status)
            yield from _permissions(memory, status)
            yield _log(memory)
            yield from _jobs(status)
            if memory._local:
                yield _embedder(memory)
    except RemanentError as error:
        yield Finding("store", False, str(error))


def _status_now(memory: Memory) -> Status:
    """Jobs that failed are tried once more: the cause may be gone, or have been another process's alone."""
    if (status := memory.status()).pending and status.failures:
        with suppress(TimedOut), warnings.catch_warnings(action="ignore", category=RemanentWarning):
            memory.flush(timeout=_RETRY_SECONDS)
        return memory.status()
    return status


def _contents(memory: Memory, status: Status) -> Finding:
    message = f"{status.location or 'A server'}, space {status.space!r}: {display.counted(status.records, 'record')}."
    with suppress(PermissionDenied):
        if others := len({*memory.spaces()} - {status.space}):
            message += f" `remanent spaces` lists {display.counted(others, 'other space')}, not checked here."
    return Finding("store", True, message)


def _permissions(memory: Memory, status: Status) -> Iterator[Finding]:
    if memory._local and memory._local.engine.database.is_local and os.name == "posix":
        files = (file for file in Path(status.location).iterdir() if file.is_file())
        if shared := [str(file) for file in files if file.stat().st_mode & 0o077]:
            yield Finding("store", False, f"Other users can read {', '.join(shared)}. Run chmod 600 on each.")


def _log(memory: Memory) -> Finding:
    if (checked := memory.verify()).ok:
        return Finding("log", True, f"{checked.entries:,} entries verified.")
    remedy = "Restore the store or its key from a backup, or forget the records that are named."
    return Finding("log", False, f"{checked.problems[0]} {remedy}")


def _jobs(status: Status) -> list[Finding]:
    if status.failures:
        return [Finding("jobs", False, f"{failure} Then run `remanent flush`.") for failure in status.failures]
    message = f"{status.pending:,} pending; `remanent flush` does them now." if status.pending else "None pending."
    return [Finding("jobs", True, message)]


def _embedder(memory: Memory) -> Finding:
    engine = memory._scope.engine
    try:
        engine.encoder(name := engine.embedder_name()).embed(["check"])
    except RemanentError as error:
        return Finding("model", False, f"Search is by words alone. {error}")
    return Finding("model", True, f"{name} works.")


def _llm() -> Iterator[Finding]:
    if not (name := os.environ.get("REMANENT_LLM")):
        yield Finding("llm", True, "REMANENT_LLM is not set; none is needed.")
        return
    try:
        (llm := choose_llm(name)).ask("Say that you are ready.", {}, shape(ready=one_of("yes")), max_tokens=20)
    except RemanentError as error:
        yield Finding("llm", False, f"REMANENT_LLM: {error}")
    else:
        yield Finding("llm", True, f"{llm.name} answers.")


def _hooks(project: Project | None) -> Iterator[Finding]:
    if project is None:
        return
    yield from (Finding("journal", False, problem) for problem in health.journal_problems(project))
    agents, problems = installed(project.root), [*health.settings_problems(project.root)]
    problems += health.place_problems(project)
    for_user = [name for name in installed(None) if name not in agents]
    if for_user and not has_opted_in(project):
        yield Finding("hooks", True, f"Those of {', '.join(for_user)} do nothing here until you run `remanent init`.")
        if not agents and not problems:
            return
    elif for_user:
        agents += for_user
    if "codex" in agents:
        problems += health.trust_problems(
            project, files_of("codex", None if "codex" in for_user else project.root).hooks
        )
    yield from (Finding("hooks", False, problem) for problem in problems)
    if not agents and not problems:
        yield Finding("hooks", True, "None in this project; `remanent install AGENT` adds them.")
    elif not problems:
        yield Finding("hooks", True, f"Installed for {', '.join(agents)}.")
    remedy = "Once that is put right, `remanent journal sync` captures what was missed, and clears this."
    for error in recent_errors(most=_MOST_NAMED) if agents else ():
        yield Finding("hooks", False, f"A hook on this machine logged: {error} {remedy}")
