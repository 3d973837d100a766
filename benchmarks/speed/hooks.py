"""The hooks, `recall` and `resume` beside a bare Python, and the wait for the journal.

python -m benchmarks speed hooks [--cpu]    # --cpu: processor time, which is steadier on a busy machine
"""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from support.sessions import FOLDER, ClaudeCode, steps

from remanent.journal.files import writing
from remanent.journal.files.entries import DECIDED, DONE, ENCOUNTERED, PENDING, Entry
from remanent.journal.install.hook_commands import launcher
from remanent.transcripts.identity import digest

ROUNDS = 11
BARE = [sys.executable, "-c", "pass"]
SAID = [text for path in sorted(FOLDER.glob("tune/*")) for verb, text in steps(path.read_text()) if verb == "assistant"]


def clock():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime if "--cpu" in sys.argv else time.perf_counter()


def timed(command, root, event=None):
    start = clock()
    subprocess.run(command, input=json.dumps(event).encode(), cwd=root, check=True, stdout=subprocess.DEVNULL)
    return clock() - start


def compare(name, ours, other, target):
    pairs = [(ours(), other()) for _ in range(ROUNDS)]
    mine, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"{name:44} {mine / theirs:5.2f}x (target {target}): {mine * 1000:.0f} ms beside {theirs * 1000:.0f} ms")


def repository(scratch, name):
    (scratch / name / ".git").mkdir(parents=True)
    return scratch / name


def wait_until(condition):
    start = time.perf_counter()
    while not condition():
        assert time.perf_counter() < start + 60, "capture never finished"
        time.sleep(0.02)
    return time.perf_counter() - start


def capture(scratch, name, megabytes):
    root = repository(scratch, name)
    session, waits = ClaudeCode(root, scratch, "2026-03-06T09:00"), []
    session.user("Let's start.")
    while session.path.stat().st_size < megabytes * 1e6:
        session.user(f"Now look at module {session.count}.")
        for _ in range(10):
            session.run("cat build.log\n" + "compiling one more file\n" * 200)
        session.assistant(random.choice(SAID))

    def turn():
        rule = f"Never touch table {len(waits)}, it is replicated."
        session.user(rule)
        session.assistant("Understood.")
        spent = timed([*launcher(), "hook", "claude-code"], root, session.events()[0])
        waits.append(wait_until(lambda: any(rule in path.read_text() for path in root.glob(".memory/2*.md"))))
        wait_until(lambda: not any(scratch.rglob("*.note")))
        return spent

    compare(f"Hook, {name}", turn, lambda: timed(BARE, root), 3)
    print(f"  journal on disk after {waits[0]:.2f} s at first, then {statistics.median(waits[1:]):.2f} s (target 5 s)")
    return root


def year(scratch):
    """Forty lines a day. All but the last fortnight's open items have been closed."""
    root, entries = repository(scratch, "year"), []
    for age in range(365, 0, -1):
        day = str(date.today() - timedelta(age))
        for number, section in enumerate([PENDING] * 5 + [DONE] * 19 + [ENCOUNTERED] * 12 + [DECIDED] * 4):
            text = f"{' '.join(random.choice(SAID).split())[:110]} ({age}.{number})"
            closes = (entries[-5].key,) if 5 <= number < 10 and age > 14 else ()
            entries.append(
                Entry(section, text, day, "12:00", "codex 1234abcd assistant", 3, digest(day, 16), "", closes)
            )
    writing.start(root / ".memory")
    writing.append(root / ".memory", entries)
    writing.condense(root / ".memory")
    return root


def main():
    random.seed(0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        os.environ |= {"XDG_STATE_HOME": str(scratch / "state"), "REMANENT_STORE": str(scratch / "store")}
        os.environ |= {"XDG_RUNTIME_DIR": str(scratch), "REMANENT_LINGER": "60"}
        os.environ.pop("REMANENT_LLM", None)
        old = year(scratch)
        for topic in ([], ["the idempotency key in billing"]):
            command = [*launcher(), "resume", *topic]
            label = f"resume{' TOPIC' * len(topic)}, a year of days"
            compare(label, lambda command=command: timed(command, old), lambda: timed(BARE, old), 10)
        root, question = capture(scratch, "small transcript", 0), "Which tables are replicated?"
        subprocess.run([*launcher(), "flush"], cwd=root, check=True, stdout=subprocess.DEVNULL)
        event = {"hook_event_name": "UserPromptSubmit", "prompt": question, "transcript_path": "none"}
        hook = [*launcher(), "hook", "claude-code"]
        ways = {"Prompt hook": ([*hook, "--recall"], event), "recall": ([*launcher(), "recall", question], None)}

        def capturing():
            spent = timed(hook, root, {"hook_event_name": "SessionStart"})
            time.sleep(0.7)  # for the process that it leaves behind
            return spent

        def cold(command, given):
            for path in scratch.rglob("*.sock"):
                path.unlink()
            spent = timed(command, root, given)
            time.sleep(2)
            return spent

        for label, (command, given) in ways.items():
            compare(f"{label}, no worker / capture hook", partial(cold, command, given), capturing, "none")
            timed(command, root, given)
            wait_until(lambda: any(scratch.rglob("*.sock")))
            compare(f"{label} / capture hook", partial(timed, command, root, given), capturing, 1.5)
        root = capture(scratch, "50 MB transcript", 50)
        subprocess.run([*launcher(), "flush"], cwd=root, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
