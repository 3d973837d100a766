"""Recall on PostgreSQL: beside SQLite and the peers, and among 10,000 spaces.

    python -m benchmarks speed postgres DATA_FOLDER [one_space | many_spaces | peers_recall ...]

The peers need pgvector, so set REMANENT_TEST_POSTGRES to the `bin` of a build that has it. The many spaces are copies
of one, made in SQL.
"""

import os
import sys
from contextlib import ExitStack
from statistics import median

from support.cluster import Cluster

from benchmarks.common import haystacks, stores
from benchmarks.common.contestant import Contestant
from benchmarks.common.timing import corpus, figure, interleaved, ratio, seconds
from benchmarks.quality import recall
from benchmarks.speed.peers import in_turns
from benchmarks.speed.scale import SPACE, opened
from remanent import Memory

TABLES = ("spaces", "log", "records", "citations", "vectors", "terms", "segments")
CAP_MEGABYTES = 100
PEERS = ("langgraph-postgres", "mem0-postgres")


def filled(url, space, turns):
    memory = Memory(url, space=space, timezone="UTC", background=False)
    stores.add(memory, turns)
    memory.flush()
    return memory


def clone(cluster, database, space, copies, tables=TABLES):
    for table in tables:
        names = cluster.execute(
            f"SELECT attname FROM pg_attribute WHERE attrelid = 'remanent.{table}'::regclass "
            "AND attnum > 1 ORDER BY attnum",
            database,
        )
        columns = ", ".join(name for (name,) in names)
        copied = (
            f"SELECT '{space} ' || lpad(n::text, 5, '0'), {columns} "
            f"FROM generate_series(1, {copies}) n, remanent.{table} WHERE space = '{space}' ORDER BY n"
        )
        cluster.execute(f"INSERT INTO remanent.{table} {copied}", database)


def size(cluster, database):
    return cluster.execute(f"SELECT pg_database_size('{database}')")[0][0]


def one_space(cluster, turns, questions):
    with cluster.database() as url, opened(5000, turns) as local:
        database = url.rpartition("/")[2]
        Memory(url).close()
        empty = size(cluster, database)
        with filled(url, SPACE, turns) as memory:
            cluster.execute("VACUUM ANALYZE", database)
            figure(
                "disk for each turn, with its facts", f"{(size(cluster, database) - empty) / len(turns) / 1000:.1f} KB"
            )
            times = interleaved({"postgres": memory.recall, "sqlite": local.recall}, questions * 2)
            ratio("warm recall, PostgreSQL / SQLite", times["postgres"], times["sqlite"], "≤ 1.3")
            with memory._scope.engine.indexes.get().current(SPACE) as (index, _, _):
                figure("RAM for each turn in the index", f"{index.nbytes / len(turns):,.0f} bytes")
            figure(
                "one write",
                f"{median(seconds(memory.space('other').add, turn['text']) for turn in turns[:200]) * 1000:.2f} ms",
            )
        with ExitStack() as stack:
            systems = {"remanent": stack.enter_context(Contestant("remanent", url, SPACE))}
            for name in PEERS:
                theirs = stack.enter_context(cluster.database())
                systems[name] = stack.enter_context(Contestant(name, theirs))
                systems[name].run("add", [[turns]])
                cluster.execute("VACUUM ANALYZE", theirs.rpartition("/")[2])
            times = in_turns(systems, "search", [[question, 10] for question in questions], {})
        for name in PEERS:
            ratio(f"warm recall / {name}", times["remanent"], times[name], "≤ 0.5 at the same recall@10")


def peers_recall(cluster, folder):
    data = haystacks.load("locomo", "report", folder)
    for name in PEERS:
        recall.report(f"locomo, {name}", data, recall.peer(name, data, cluster.database))


def many_spaces(cluster, turns, questions):
    with cluster.database() as alone, cluster.database() as crowded:
        database = crowded.rpartition("/")[2]
        with filled(alone, "small", turns[:100]) as single, filled(crowded, "small", turns[:100]) as memory:
            filled(crowded, "larger", turns[:1000]).close()
            before = size(cluster, database)
            clone(cluster, database, "small", 10_000)
            figure("disk for each space of 100 turns", f"{(size(cluster, database) - before) / 10_000 / 1000:,.0f} KB")
            clone(cluster, database, "larger", 40)
            cluster.execute("ANALYZE", database)
            times = interleaved({"crowded": memory.space("small 05000").recall, "alone": single.recall}, questions)
            ratio("warm recall among 10,000 spaces / in the only one", times["crowded"], times["alone"], "≤ 1.2")
            cold, warm = (
                [
                    seconds(memory.space(f"larger {number:05}").recall, questions[number + shift])
                    for number in range(1, 41)
                ]
                for shift in (0, 50)
            )
            ratio("first recall in a cold space of 1,000 / warm", median(cold) * 1000, median(warm) * 1000, "≤ 5")
        os.environ["REMANENT_CACHE_MB"] = str(CAP_MEGABYTES)
        with Contestant("remanent", crowded, "small") as server:
            server.run("search", [[questions[0], 10]])
            start = server.run("peak_megabytes")[1][0]
            server.run("search_in", [[f"small {number:05}", questions[number % 100]] for number in range(1, 3001)])
            figure(
                "RAM gained over 3,000 spaces",
                f"{server.run('peak_megabytes')[1][0] - start:,.0f} MB",
                f"≤ {CAP_MEGABYTES}, the cap",
            )


if __name__ == "__main__":
    os.environ["REMANENT_CACHE_MB"] = "512"
    folder, *wanted = sys.argv[1:]
    data = corpus(folder, 5000)
    parts = {one_space: data, many_spaces: data, peers_recall: [folder]}
    with Cluster.running(durable=True) as started:
        for part, arguments in parts.items():
            if not wanted or part.__name__ in wanted:
                part(started, *arguments)
