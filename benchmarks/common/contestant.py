"""Run a system in a process of its own, so that each has its own packages, and its memory can be measured."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


class Ours:
    def __init__(self, location, space):
        from remanent import Memory

        self.memory = Memory(location, space=space, timezone="UTC")
        self.memory.space("warm-up").recall("warm")  # its imports are loaded before the clock starts, as the peers' are

    def add(self, turns):
        from benchmarks.common import stores

        stores.add(self.memory, turns)

    def settle(self):
        self.memory.flush()

    def search(self, question, k, **options):
        return [hit.metadata.get("turn") for hit in self.memory.recall(question, k=k, **options)]

    def search_in(self, space, question):
        self.memory.space(space).recall(question, effort="fast")


class Contestant:
    """`contestant.run("search", [[question, 10], ...])` gives each call's seconds and result."""

    def __init__(self, name, location=None, space="default"):
        python = sys.executable if name == "remanent" else os.environ["REMANENT_PEERS_PYTHON"]
        self._folder = tempfile.TemporaryDirectory()
        command = [python, "-m", __name__, name, location or self._folder.name, space]
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]
        )
        self.run("peak_megabytes")

    def run(self, method, calls=([],), **options):
        print(json.dumps([method, calls, options]), file=self._child.stdin, flush=True)
        return list(zip(*json.loads(self._child.stdout.readline()), strict=True))

    def disk_bytes(self):
        """Once it is closed, so that no write-ahead log is counted."""
        self.stop()
        return sum(file.stat().st_size for file in Path(self._folder.name).rglob("*") if file.is_file())

    def stop(self):
        if self._child.returncode is None:
            self._child.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()


def peak_megabytes(process="self"):
    """From Linux's own count: `getrusage` would include the parent's."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) * 1024 / 1e6


def serve(name, location, space):
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # some peers print
    if name == "remanent":
        system = Ours(location, space)
    else:
        from benchmarks.common import systems

        system = systems.SYSTEMS[name](location)
    system.peak_megabytes = peak_megabytes
    for method, calls, options in map(json.loads, sys.stdin):
        timed = []
        for arguments in calls:
            start = time.perf_counter()
            result = getattr(system, method)(*arguments, **options)
            timed.append((time.perf_counter() - start, result))
        print(json.dumps(timed), file=replies, flush=True)
    if name == "remanent":
        system.memory.close()


if __name__ == "__main__":
    serve(*sys.argv[1:])
