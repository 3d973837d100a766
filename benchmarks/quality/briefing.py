"""The briefing after a real coding session: how much of what the next day needs it holds, and in how many lines.

python -m benchmarks quality briefing DATA_FOLDER [--split report] [--show]

Each transcript is imported into a repository of its own. `--show` prints the briefings, to be read for noise.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

NEEDS = Path(__file__).parents[1] / "data/journal"


def holds(text, item):
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in item["patterns"])


def score(transcript, needs, root, show):
    (root / ".git").mkdir(parents=True)
    environment = os.environ | {"REMANENT_STORE": f"{root}-store", "XDG_STATE_HOME": f"{root}-state"}

    def run(*arguments):
        command = [sys.executable, "-m", "remanent", *arguments]
        return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, check=True).stdout

    run("import", transcript)
    run("flush")
    briefing = run("resume")
    pending = re.findall(r"(?m)^- .*", briefing.partition("## Pending")[2].partition("\n## ")[0])
    missed = [item["item"] for item in needs["needed"] if not holds(briefing, item)]
    unfound = [
        error["query"]
        for error in needs["errors"]
        if not any(
            holds(hit["text"], error) for hit in json.loads(run("recall", "-k", "5", "--json", "--", error["query"]))
        )
    ]
    if show:
        print(f"=== {transcript.name}\n{briefing}", *(f"MISSED {each}" for each in missed + unfound), sep="\n")
    return Counter(
        needed=len(needs["needed"]),
        held=len(needs["needed"]) - len(missed),
        errors=len(needs["errors"]),
        fixes=len(needs["errors"]) - len(unfound),
        pending=len(pending),
        open=sum(any(holds(line, item) for item in needs["open"]) for line in pending),
    ), len(briefing.splitlines())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", default="report", choices=["tune", "report"])
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    total, lines = Counter(), []
    with tempfile.TemporaryDirectory() as scratch:
        for name, needs in json.loads((NEEDS / f"needs-{options.split}.json").read_bytes()).items():
            transcript = (options.folder / "transcripts" / f"{name}.jsonl.gz").resolve()
            counts, length = score(transcript, needs, Path(scratch, name), options.show)
            total += counts
            lines.append(length)
    print(f"Needed items: {total['held']} of {total['needed']}. Lines, with headings and the fence: {lines}")
    print(f"Pending lines that are open: {total['open']} of {total['pending']}")
    print(f"Errors whose fix is in the first five hits: {total['fixes']} of {total['errors']}")


if __name__ == "__main__":
    main()
