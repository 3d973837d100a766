"""`remanent doctor`: check what can go wrong, and say how to put each thing right."""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from remanent.cli import display
from remanent.commands import new_parser, open_memory, reporting
from remanent.errors import RemanentError
from remanent.journal.installing import hook_health
from remanent.journal.project import find_project
from remanent.memory import Memory


class Finding(NamedTuple):
    subject: str
    ok: bool
    message: str


@reporting
def main(name: str, arguments: list[str]) -> int:
    options = new_parser(name, "Check the model, the store, the jobs and this project's hooks.").parse_args(arguments)
    findings = [*_store_and_model(options), *_hooks()]
    lines = [f"{'ok' if each.ok else 'FIX':4}{each.subject:8}{each.message}" for each in findings]
    print(
        json.dumps([each._asdict() for each in findings]) if options.json else display.readable(name, "\n".join(lines))
    )
    return int(not all(each.ok for each in findings))


def _store_and_model(options: argparse.Namespace) -> Iterator[Finding]:
    try:
        with open_memory(options) as memory:
            yield from _store(memory)
            if memory._local:
                yield _model(memory)
    except RemanentError as error:
        yield Finding("store", False, str(error))


def _store(memory: Memory) -> Iterator[Finding]:
    status, checked = memory.status(), memory.verify()
    yield Finding(
        "store", True, f"{status.location or 'A server'}, space {status.space!r}: {status.records:,} records."
    )
    if memory._local and memory._local.engine.database.is_local and os.name == "posix":
        shared = [
            str(file) for file in Path(status.location).iterdir() if file.is_file() and file.stat().st_mode & 0o077
        ]
        if shared:
            yield Finding("store", False, f"Other users can read {', '.join(shared)}. Run chmod 600 on each.")
    remedy = "Restore the store or its key from a backup, or forget the records that are named."
    yield Finding(
        "log", checked.ok, f"{checked.entries:,} entries verified." if checked.ok else f"{checked.problems[0]} {remedy}"
    )
    for failure in status.failures:
        yield Finding("jobs", False, f"{failure} Then run `remanent flush`.")
    if not status.failures:
        yield Finding(
            "jobs",
            True,
            f"{status.pending:,} pending; `remanent flush` does them now." if status.pending else "None pending.",
        )
    yield Finding(
        "llm",
        True,
        f"{status.llm}, {status.llm_calls:,} calls so far." if status.llm else "None chosen; none is needed.",
    )


def _model(memory: Memory) -> Finding:
    engine = memory._scope.engine
    try:
        engine.encoder(name := engine.embedder_name()).embed(["check"])
    except RemanentError as error:
        return Finding("model", False, f"Search is by words alone. {error}")
    return Finding("model", True, f"{name} works.")


def _hooks() -> Iterator[Finding]:
    if (project := find_project()) is None:
        return
    health = hook_health(project.root)
    installed = (
        f"Installed for {', '.join(health.agents)}."
        if health.agents
        else "None in this project; `remanent install AGENT` adds them."
    )
    yield Finding("hooks", True, installed)
    for error in health.errors[-3:] if health.agents else ():
        yield Finding(
            "hooks", False, f"{error} Once that is put right, `remanent journal sync` captures what was missed."
        )
