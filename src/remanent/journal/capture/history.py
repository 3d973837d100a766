"""Build a project's journal from transcripts of its past sessions."""

from collections.abc import Sequence
from pathlib import Path

from remanent.journal.capture.new_turns import write_turns
from remanent.journal.files import writing
from remanent.journal.files.reading import Journal
from remanent.journal.project import Project, find_project
from remanent.journal.selection.exchanges import stamped
from remanent.transcripts.turns import PastSession

MOST_SESSIONS = 200
"""The newest. No briefing reaches further back."""


def sessions_of(project: Project, sessions: Sequence[PastSession]) -> list[PastSession]:
    """Those that were held in it. If none was, it may have moved: then those whose folders aren't here."""
    here = [each for each in sessions if each.folder and Path(each.folder).is_dir()]
    own = [each for each in here if (found := find_project(each.folder)) and found.main == project.main]
    return sorted(own or [each for each in sessions if each not in here], key=lambda each: each.started)[
        -MOST_SESSIONS:
    ]


def build(project: Project, sessions: Sequence[PastSession]) -> int:
    """Returns how many sessions got lines. One that the journal has already is left as it is."""
    known, added = {entry.session for entry in Journal(project.folder).entries()}, 0
    for agent, session, folder, _, turns in sessions:
        if stamped(agent, session, None).session not in known:
            found = find_project(folder) if folder and Path(folder).is_dir() else None
            root = found.root if found else Path(folder or project.root)
            added += bool(write_turns(project.folder, root, agent, session, turns(), {}))
    writing.condense(project.folder)
    return added
