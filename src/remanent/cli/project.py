"""`remanent init`, `feature`, `journal` and `handoff`."""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

from remanent import inputs
from remanent.commands import new_parser, open_memory, reporting
from remanent.errors import InvalidInput, StoreError
from remanent.journal import handoff
from remanent.journal.files import progress, writing
from remanent.journal.files.entries import SECTIONS, plain_line
from remanent.journal.project import NO_JOURNAL, Project, project_here
from remanent.journal.state import clear_errors, opt_in
from remanent.transcripts.privacy import private

_UP_TO_DATE = "The journal is up to date."
_WAITING = "Some turns wait for another store or space. Run this again with the --store and --space of their hooks."


class Outcome(NamedTuple):
    text: str
    data: Any


@reporting
def main(name: str, arguments: list[str]) -> int:
    command = {"init": _init, "feature": _feature, "journal": _journal, "handoff": _handoff}[name]
    outcome = command(arguments, project_here())
    print(json.dumps(outcome.data) if "--json" in arguments else outcome.text)
    return 0


def _checklist(project: Project) -> Outcome:
    features = [each._replace(text=plain_line(private(each.text))) for each in progress.read_features(project.folder)]
    lines = [f"[{'x' if each.done else ' '}] {each.number}. {each.text}" for each in features]
    return Outcome(
        "\n".join(lines) or "No features yet. Add some with `remanent feature add`.",
        [each._asdict() for each in features],
    )


def _start_with(features: list[str], project: Project) -> None:
    lines = [writing.checked_line(text, project.root) for text in features]
    writing.start(project.folder)
    progress.start(project.folder)
    progress.add_features(project.folder, lines)


def _init(arguments: list[str], project: Project) -> Outcome:
    parser = new_parser("init", "Start a project's journal, progress log and feature checklist.")
    parser.add_argument("features", nargs="*", help="The first features, each in quotes")
    _start_with(parser.parse_intermixed_args(arguments).features, project)
    opt_in(project)
    text, features = _checklist(project)
    return Outcome(
        f"The journal is in {project.folder}.\n{text}", {"folder": str(project.folder), "features": features}
    )


def _feature(arguments: list[str], project: Project) -> Outcome:
    parser = new_parser("feature", "List, add or tick off features.")
    parser.add_argument("action", nargs="?", default="list", choices=["list", "add", "done", "undo"])
    parser.add_argument("features", nargs="*", help="To add: each in quotes. Otherwise: numbers, or words of theirs")
    options = parser.parse_intermixed_args(arguments)
    if options.action != "list" and not options.features:
        parser.error(f"say which feature, as in: remanent feature {options.action} 'Password reset'")
    if options.action == "add":
        _start_with(options.features, project)
    elif options.action != "list":
        for which in options.features:
            progress.tick(project.folder, inputs.text(which), done=options.action == "done")
    return _checklist(project)


def _journal(arguments: list[str], project: Project) -> Outcome:
    parser = new_parser("journal", "Add a line, close an open item, condense, or capture the turns that wait.")
    parser.add_argument("action", choices=["add", "close", "condense", "sync"])
    parser.add_argument("text", nargs="*", help="The line to add, or words of the item to close")
    parser.add_argument(
        "--section", type=str.capitalize, choices=SECTIONS, default="Pending", help="By default Pending"
    )
    options = parser.parse_intermixed_args(arguments)
    if options.action in ("add", "close"):
        if not options.text:
            parser.error(f"give some words, as in: remanent journal {options.action} 'Renew the certificate'")
        text = writing.checked_line(" ".join(options.text), project.root)
        writing.start(project.folder)
        if options.action == "add":
            entry = writing.add_note(project.folder, options.section, text)
        else:
            entry = writing.close(project.folder, text)
        writing.condense(project.folder)
        return Outcome(f"{entry.section}: {entry.text}", entry.as_json())
    report = _sync(options, project) if options.action == "sync" else _UP_TO_DATE
    if not project.has_journal:
        raise InvalidInput(NO_JOURNAL)
    writing.condense(project.folder, tidy=True)
    return Outcome(report, {"folder": str(project.folder), "up_to_date": report == _UP_TO_DATE})


def _sync(options: argparse.Namespace, project: Project) -> str:
    from remanent.api.memory import Memory
    from remanent.journal.capture.catching_up import Capture

    capture = Capture(project, options.store, options.space)
    clear_errors()
    if failures := capture.write_journal(wait=True) + capture.write_store(Memory, wait=True):
        raise StoreError(f"Some turns still wait to be captured. {private(str(failures[0]))}")
    open_memory(options).close()
    return _WAITING if capture.waits_elsewhere() else _UP_TO_DATE


def _handoff(arguments: list[str], project: Project) -> Outcome:
    parser = new_parser("handoff", "Write a handover for another agent or person.")
    parser.add_argument("topic", nargs="*", help="Only what bears on this")
    parser.add_argument("--budget", type=int, default=handoff.DEFAULT_BUDGET, help="For the journal's part, in tokens")
    parser.add_argument("--output", "-o", type=Path, help="A file to write; by default, standard output")
    options = parser.parse_intermixed_args(arguments)
    document = handoff.handoff(project, " ".join(options.topic).strip(), options.budget)
    if options.output is None:
        return Outcome(document.rstrip(), {"text": document})
    try:
        options.output.write_text(document, encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"The handoff can't be written: {error}. Give another --output.") from error
    return Outcome(f"Wrote {options.output}.", {"text": document, "path": str(options.output)})
