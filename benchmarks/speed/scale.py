"""Large stores: recall, a cold start, verification and erasure at 100,000 turns, and recall at a million.

    python -m benchmarks speed scale DATA_FOLDER [--million]

The million is the 100,000 ten times over, with their vectors reused.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from hashlib import sha256
from statistics import mean, median
from unittest.mock import patch

import apsw

from benchmarks.common import stores
from benchmarks.common.contestant import Contestant
from benchmarks.common.timing import corpus, figure, interleaved, ratio, seconds
from remanent import Memory
from remanent.search import shortlist
from remanent.store import jobs, queries, spaces, vectors
from remanent.store.ledger import new_id
from remanent.store.vectors import PASSAGE_BITS

SPACE = "all"
ONLY_THE_MODEL = "from remanent.models.minilm import MiniLM; MiniLM().embed(['When did Caroline go to the museum?'])"


def opened(size, turns):
    memory = Memory(stores.CACHE / f"scale-{size}", space=SPACE, timezone="UTC", background=False)
    if not memory.status().records:
        stores.add(memory, turns[:size])
    memory.flush()
    return memory


def copy_space(source, target, times=1):
    """Records and vectors go in through the ledger, so that no model runs."""
    with source._scope.read() as reading:
        state = spaces.state(reading, source._space)
        centres = spaces.centres(reading, state.embedder)
        terms = list(vectors.terms_stamped(reading, source._space, 0, state.stamp).items())
        for copy in range(times):
            for start in range(0, state.head, 5000):
                versions = [
                    each
                    for each in queries.written(reading, source._space, start, start + 5000)
                    if each.record.form == "message"
                ]
                held = vectors.of_passages(reading, source._space, [each.seq << PASSAGE_BITS for each in versions])
                with target._scope.change() as ledger:
                    first = ledger.head + 1
                    ledger.add(
                        [replace(each.record, id=new_id(), thread=f"{copy} {each.record.thread}") for each in versions]
                    )
                    rows = [
                        (seq << PASSAGE_BITS, *held[each.seq << PASSAGE_BITS])
                        for seq, each in enumerate(versions, first)
                    ]
                    vectors.put(ledger.transaction, ledger.space, rows, terms)
                    spaces.put_centres(ledger.transaction, state.embedder, centres, replace=False)
                    terms = []
    with target._scope.engine.database.write(target._space) as writing:
        jobs.drop(writing, target._space, jobs.EMBED)
        jobs.enqueue(writing, target._space, jobs.SEAL, 0, 0)
    target.flush()


def agreement(memory, questions, candidates):
    """How much of the top ten stays when the second stage scores this many passages, not its usual few."""
    usual = [{hit.text for hit in memory.recall(question)} for question in questions]
    with patch.object(shortlist, "sizes", lambda _: (candidates, candidates)):
        thorough = [[hit.text for hit in memory.recall(question)] for question in questions]
    return mean(mean(text in found for text in wanted) for found, wanted in zip(usual, thorough, strict=True))


def cold_start(memory):
    recall = [
        "-m",
        "remanent",
        "recall",
        "--store",
        memory.status().location,
        "--space",
        SPACE,
        "When did Caroline go to the museum?",
    ]
    no_worker = os.environ | {"REMANENT_LINGER": "0"}
    calls = {
        name: lambda _, arguments=arguments: subprocess.run(
            [sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, env=no_worker
        )
        for name, arguments in {"recall": recall, "model": ["-c", ONLY_THE_MODEL]}.items()
    }
    times = interleaved(calls, range(11), run=1)
    ratio("cold `remanent recall` at 100,000 / loading the model", times["recall"], times["model"], "≤ 1.5")


def owning(memory):
    def read_and_hash():
        connection = apsw.Connection(f"{memory.status().location}/memory.db")
        return [sha256(salt + body).digest() for salt, body in connection.execute("SELECT salt, body FROM records")]

    times = interleaved({"verify": lambda _: memory.verify(), "bare": lambda _: read_and_hash()}, range(3), run=1)
    ratio("verify / reading and hashing", times["verify"], times["bare"], "≤ 5")
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(memory.status().location, folder, dirs_exist_ok=True)
        with Memory(folder, space=SPACE, background=False) as copy:
            ids = iter([record.id for record in copy.records(limit=4000)[::40]])
            times = interleaved(
                {"forget": lambda _: copy.forget(next(ids)), "write": lambda _: copy.add("ok then")}, range(100)
            )
            ratio("forget / a write, at 100,000", times["forget"], times["write"], "1")
            copy.flush()
            scrubs, vacuums = [], []
            for record in copy.records(limit=3):
                copy.forget(record.id)
                scrubs.append(seconds(copy.flush))
                vacuums.append(
                    seconds(
                        lambda: (
                            apsw.Connection(f"{folder}/memory.db")
                            .execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
                            .fetchall()
                        )
                    )
                )
            ratio("scrub / a bare VACUUM", median(scrubs), median(vacuums), "≤ 2", "s")


def million(small, large, questions):
    with Memory(stores.CACHE / "scale-1000000", space=SPACE, timezone="UTC", background=False) as huge:
        if not huge.status().records:
            copy_space(large, huge, 10)
        huge.recall("warm")
        times = interleaved({"small": small.recall, "huge": huge.recall}, questions[:200])
        ratio("recall at 1,000,000 / at 5,000", times["huge"], times["small"], "≤ 8")
        figure("share of the top ten of 5,000 candidates", f"{agreement(huge, questions[::2], 5000):.3f}", "≥ 0.95")
        with Contestant("remanent", huge.status().location, SPACE) as alone:
            alone.run("search", [[question, 10] for question in questions[:100]])
            figure("peak RAM at 1,000,000", f"{alone.run('peak_megabytes')[1][0]:,.0f} MB", "≤ 1,500")


def main(folder, *flags):
    turns, questions = corpus(folder, 100_000)
    with opened(5000, turns) as small, opened(100_000, turns) as large:
        if "--million" in flags:
            return million(small, large, questions)
        small.recall("warm"), large.recall("warm")
        times = interleaved({"small": small.recall, "large": large.recall}, questions)
        ratio("recall at 100,000 / at 5,000", times["large"], times["small"], "≤ 3")
        figure("share of the top ten of 5,000 candidates", f"{agreement(large, questions[::4], 5000):.3f}", "≥ 0.95")
        cold_start(large)
        return owning(large)


if __name__ == "__main__":
    main(*sys.argv[1:])
