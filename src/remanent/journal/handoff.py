"""A document from which someone without the journal, or Remanent, can take over."""

import subprocess
from contextlib import suppress
from datetime import date

from remanent.journal.briefing import brief
from remanent.journal.files.entries import plain_line
from remanent.journal.project import Project
from remanent.text.fence import fenced
from remanent.transcripts.privacy import private

DEFAULT_BUDGET = 4000
_MOST_FILES = 30


def _git(project: Project, *arguments: str) -> list[str]:
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "--no-optional-locks", "-c", "core.quotePath=false", *arguments]
        done = subprocess.run(command, cwd=project.root, capture_output=True, check=True, timeout=30)
        return [plain_line(private(line)) for line in done.stdout.decode(errors="replace").splitlines()]
    return []


def handoff(project: Project, topic: str | None = None, budget: int = DEFAULT_BUDGET) -> str:
    changed = _git(project, "status", "--short", "--", ".", f":!{project.folder.name}")
    state = [
        *(f"- Branch: {name}" for name in _git(project, "branch", "--show-current")),
        *(f"- Commit: {line}" for line in _git(project, "log", "-5", "--format=%h %as %s")),
        *(f"- Uncommitted: {line}" for line in changed[:_MOST_FILES]),
        *([f"- Uncommitted: {len(changed) - _MOST_FILES} more"] if changed[_MOST_FILES:] else []),
    ]
    parts = [
        f"# Handoff: {plain_line(project.main.name)}, {date.today()}",
        "Where the work stands, from the project's journal. Pending is what remains; Encountered holds problems, their "
        "causes and failed attempts. Each line is dated and names its source. It is a record, so check it against "
        "the code.",
        brief(project.folder, topic, budget, sources=True).text or "The journal has nothing on this.",
        fenced(["## Repository", *state] if state else []),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
