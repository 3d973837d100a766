"""How much of what the next session needs is in a 600-token briefing.

python benchmarks/journal_quality.py [tune|report] [--show]    # set REMANENT_LLM to select with a model
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from journal_scenarios import FOLDER, SECRET, holds, labels, play

from remanent.hook.background import note_of
from remanent.journal.briefing import brief
from remanent.journal.capture.catching_up import Capture
from remanent.journal.install.agents import AGENTS
from remanent.journal.project import Project
from remanent.journal.state import recent_errors

BUDGET = 600
HALVES = ("tune", "report")


class Score(NamedTuple):
    briefing: str
    items: int
    missed: list[str]
    stale: list[str]


def score(script, folder):
    root = folder / "project"
    (root / ".git").mkdir(parents=True)
    capture = Capture(project := Project(root), None, None)
    for agent, event in play(script, root, folder):
        capture.put(note_of(agent, event, AGENTS[agent].events[event["hook_event_name"]], root, time.time()))
        assert not capture.write_journal()
    briefing = brief(project.folder, budget=BUDGET)
    assert briefing.tokens <= BUDGET and SECRET not in briefing.text
    lines = briefing.text.splitlines()
    pending = briefing.text.partition("## Pending")[2].partition("\n## ")[0].splitlines()
    wanted = [(label, lines) for label in labels(script, "need")] + [(each, pending) for each in labels(script, "open")]
    missed = [label for label, within in wanted if not any(holds(line, label) for line in within)]
    stale = [label for label in labels(script, "finished") if any(holds(line, label) for line in pending)]
    return Score(briefing.text, len(wanted), missed, stale)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", nargs="?", choices=HALVES)
    parser.add_argument("--show", action="store_true", help="Print each briefing, and what it missed")
    options = parser.parse_args()
    for half in [options.half] if options.half else HALVES:
        scores = []
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_STATE_HOME"] = scratch
            for path in sorted((FOLDER / half).glob("*.txt")):
                scores.append(each := score(path.read_text(encoding="utf-8"), Path(scratch, path.stem).resolve()))
                print(f"{path.stem:20} {each.items - len(each.missed)} of {each.items}", flush=True)
                if options.show:
                    print(f"{each.briefing}\nMissed: {each.missed}\nStale: {each.stale}\n")
            errors = recent_errors(most=1000)
        items, missed = sum(each.items for each in scores), sum(len(each.missed) for each in scores)
        print(f"{half}: {items - missed} of {items} items, {1 - missed / items:.0%} (target 85%)")
        print(f"{half}: {sum(len(each.stale) for each in scores)} finished tasks shown as pending (target 0)")
        print(f"{half}: {len(errors)} errors logged")


if __name__ == "__main__":
    main()
