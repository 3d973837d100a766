"""How three costs grow at ten times the size. Prints CPU milliseconds, background work included, and their ratio.

    python -m benchmarks speed growth [--only edit flush entities] [--keep FOLDER]

The spaces for `entities` take a few minutes to build, with a stand-in embedder; `--keep` saves them for the next run.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from support.samples import WordEmbedder, said

from benchmarks.common import workload
from benchmarks.speed.scale import copy_space
from remanent import Memory
from remanent.working.notes import Notes

CALLS = 9
PATH = "/memories/notes.md"
FIRST_CALL = """
import sys, time
from remanent import Memory
with Memory(sys.argv[1], background=False) as memory:
    start = time.process_time()
    memory.entities()
    print(time.process_time() - start)
"""


def cpu_seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def line(number):
    return f"- {workload.fact(number)}, which we noted in step {number}.\n"


def edit(folder, lines):
    """Add a line in the middle of a notes file."""
    with tempfile.TemporaryDirectory(dir=folder) as store, Memory(store, background=False) as memory:
        notes = Notes(memory)
        notes.run({"command": "create", "path": PATH, "file_text": "".join(map(line, range(lines)))})
        memory.flush()

        def insert(number):
            place = lines * (number + 1) // CALLS
            notes.run({"command": "insert", "path": PATH, "insert_line": place, "insert_text": line(lines + number)})
            memory.flush()

        return {"Add a line to a file of {} lines": median(cpu_seconds(partial(insert, n)) for n in range(CALLS))}


def flush(folder, others):
    """Flush the space that wrote last."""

    def once():
        with tempfile.TemporaryDirectory(dir=folder) as store, Memory(store, background=False) as memory:
            memory.add(said("I play the cello."))
            memory.flush()  # loads the models
        with tempfile.TemporaryDirectory(dir=folder) as store, Memory(store, background=False) as memory:
            for number in range(others):
                memory.space(f"busy {number}").add(said(f"My colleague {workload.name(number)} plays the harp."))
            memory.add(said("I live in Ghent."))
            return cpu_seconds(memory.flush)

    return {"`flush` beside {} busy spaces": median(once() for _ in range(3))}


def entities(folder, records):
    store = folder / f"entities-{records}"
    with Memory(store, embedder=WordEmbedder(), background=False) as memory:
        if not memory.status().records:
            seed = memory.space("seed")
            seed.add(said(*itertools.islice(workload.texts(), workload.DISTINCT), role="assistant"), thread="t")
            seed.flush()
            copy_space(seed, memory, records // workload.DISTINCT)
            workload.furnish(memory, records // 20)
        memory.entities()
        memory.flush()
        later = median(cpu_seconds(memory.entities) for _ in range(CALLS))
    first = median(float(subprocess.check_output([sys.executable, "-c", FIRST_CALL, store])) for _ in range(5))
    return {"`entities` at {} records": later, "`entities` at {} records, first call in a process": first}


CASES = {"edit": (edit, 100), "flush": (flush, 20), "entities": (entities, 10_000)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    print("| What | Smaller | Larger | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for measure, size in map(CASES.get, options.only):
            small, large = measure(folder, size), measure(folder, 10 * size)
            for name in small:
                figures = f"{small[name] * 1000:,.1f} | {large[name] * 1000:,.1f} | {large[name] / small[name]:.1f}"
                print(f"| {name.format(f'{size:,} and {10 * size:,}')} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
