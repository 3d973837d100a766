"""`remanent import`: bring in chats and notes."""

import json
import os
from argparse import BooleanOptionalAction, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from remanent.api.memory import Memory
from remanent.api.operations import jsonable
from remanent.cli import display, secrets
from remanent.commands import address_of, finish_later, journal_of, new_parser, open_memory, reporting
from remanent.journal.files import writing
from remanent.journal.project import Project, find_project
from remanent.transcripts.turns import PastSession
from remanent.transfer.importers.report import DateOrder, ImportReport
from remanent.transfer.importers.run import past_sessions


@reporting
def main(name: str, arguments: list[str]) -> int:
    parser = new_parser(
        name, "Import chats, notes or a bundle. The format is told by content; a second run adds only what is new."
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="A file, a ZIP, a folder or a URL")
    parser.add_argument("--date-order", choices=get_args(DateOrder), help="How to read a date such as 03/04/2024")
    parser.add_argument("--text-column", metavar="NAME", help="The column or key that holds the text")
    parser.add_argument("--me", metavar="NAME", help="The speaker who is you, in a chat among people")
    secrets.add_options(parser, "bundle")
    parser.add_argument("--owner", metavar="KEY", help="Refuse a bundle that this public key didn't sign")
    parser.add_argument("--trust", action=BooleanOptionalAction, help="Take it as your own, and not as unverified")
    options = parser.parse_intermixed_args(arguments)
    secret = secrets.given(options, "REMANENT_BUNDLE_PASSPHRASE")
    with ExitStack() as archives:
        project, sessions = _own_sessions(options, archives)
        memory = archives.enter_context(open_memory(options))
        try:
            for path in options.paths:
                with display.progress_bar(name) as progress:
                    report = memory.import_from(
                        path,
                        progress=progress,
                        date_order=options.date_order,
                        text_column=options.text_column,
                        owner=options.owner,
                        trust=options.trust,
                        me=options.me,
                        **secret,
                    )
                print(json.dumps(report, default=jsonable) if options.json else _readable(path, report))
            if project and sessions and journal_of(memory, project):
                _build_journal(memory, project, sessions, is_quiet=options.json)
        finally:
            finish_later(memory)
    return 0


def _own_sessions(options: Namespace, archives: ExitStack) -> tuple[Project | None, list[PastSession]]:
    """The transcripts that belong in this project's journal, which is started if there are any."""
    if not (project := find_project()) or project.root == Path.home().resolve():
        return None, []
    if not (found := [each for path in options.paths for each in past_sessions(Path(path).expanduser(), archives)]):
        return None, []
    from remanent.journal.capture.history import sessions_of

    sessions = sessions_of(project, found)
    if sessions and not options.space and not os.environ.get("REMANENT_SPACE"):
        writing.start(project.folder)
    return project, sessions


def _build_journal(memory: Memory, project: Project, sessions: list[PastSession], *, is_quiet: bool) -> None:
    from remanent.journal.capture.history import build
    from remanent.journal.capture.indexing import index_lines
    from remanent.journal.served import note_sender

    added = build(project, sessions)
    if memory._local:
        index_lines(memory._local, project.folder)
    else:
        note_sender(address_of(memory), memory._space, project.folder)
    if added and not is_quiet:
        print(f"The journal now has {display.counted(added, 'more session')}. `remanent resume` prints the briefing.")


def _readable(path: str, report: ImportReport) -> str:
    counts = f"{report.added:,} added, {report.already_there:,} already there, {sum(report.skipped.values()):,} skipped"
    unit = ", counting each version of a record" if report.format == "bundle" else ""
    reasons = (f"  {count:,} {reason} (first: {report.examples[reason]})" for reason, count in report.skipped.items())
    erased = f" {report.erased:,} erased, as in the bundle." if report.erased else ""
    updated = f" {report.updated:,} updated." if report.updated else ""
    summary = f"{path} ({report.format}): {counts}{unit}.{erased}{updated}"
    return display.harmless("\n".join([summary, *reasons, *report.hints]))
