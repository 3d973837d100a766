"""Time the integrations beside the stock ones, and a window on a short thread beside one on a long thread.

    python -m benchmarks speed integrations [store] [checkpointer] [session] [window]

Both sides commit with synchronous=FULL in WAL mode, use the same embedding model, and take turns. Figures are
medians. The stock store needs a `sqlite3` that can load extensions, or else the package pysqlite3-binary.
"""

import asyncio
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path

from remanent import Memory

ITEMS = 5000
ROUNDS = 300
_random = random.Random(0)
_WORDS = (Path(__file__).parents[1] / "data/notes.json").read_text(encoding="utf-8").split()
_WORDS = [word for word in _WORDS if word.isalpha()]


def sentence(words=24):
    return " ".join(_random.choices(_WORDS, k=words))


def compare(name, target, ours, theirs, rounds=ROUNDS):
    """Each side is called with the number of the round."""
    times, cpu = {ours: [], theirs: []}, {ours: [], theirs: []}
    for number in range(rounds):
        for side in (ours, theirs) if number % 2 else (theirs, ours):
            start, start_cpu = time.perf_counter(), time.process_time()
            side(number)
            times[side].append(time.perf_counter() - start)
            cpu[side].append(time.process_time() - start_cpu)
    mine, other = (statistics.median(each) * 1000 for each in times.values())
    goal = f"target {target}" if target else "no target"
    by_cpu = statistics.median(cpu[ours]) / statistics.median(cpu[theirs])
    print(f"{name:48}{mine:9.3f} ms /{other:9.3f} ms = {mine / other:5.2f}  ({goal}; by CPU {by_cpu:.2f})", flush=True)


def both(name, target, action, sides, rounds=ROUNDS):
    compare(name, target, *(lambda number, side=side: action(side, number) for side in sides), rounds)


def durable(connection):
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON")
    return connection


def store(memory, folder):
    from langgraph.store.base import PutOp
    from langgraph.store.sqlite import SqliteStore

    from remanent.integrations.langgraph import Store
    from remanent.models.minilm import MiniLM

    driver = sqlite3 if hasattr(sqlite3.Connection, "enable_load_extension") else __import__("pysqlite3")
    model = MiniLM()
    index = {"dims": 384, "fields": ["text"], "embed": lambda texts: [e.pooled.tolist() for e in model.embed(texts)]}
    connection = driver.connect(str(folder / "store.db"), isolation_level=None, check_same_thread=False)
    sides = Store(memory, index=index), SqliteStore(durable(connection), index=index)
    sides[1].setup()
    texts = [sentence() for _ in range(ITEMS + ROUNDS)]
    for side in sides:
        for start in range(0, ITEMS, 500):
            side.batch([PutOp(("user",), str(n), {"text": texts[n]}) for n in range(start, start + 500)])
    memory.flush()
    queries = [sentence(8) for _ in range(ROUNDS)]
    both("Store.search, 5,000 items", "<= 0.5", lambda side, n: side.search(("user",), query=queries[n]), sides)
    both("Store.put", "<= 0.5", lambda side, n: side.put(("user",), f"new {n}", {"text": texts[ITEMS + n]}), sides)


def checkpointer(memory, folder):
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import START, MessagesState, StateGraph

    from remanent.integrations.langgraph import Checkpointer

    sides = Checkpointer(memory), SqliteSaver(durable(sqlite3.connect(folder / "saver.db", check_same_thread=False)))
    texts = [sentence() for _ in range(ROUNDS + 1)]
    builder = StateGraph(MessagesState).add_edge(START, "reply")
    builder.add_node("reply", lambda state: {"messages": [("ai", state["messages"][-1].content[::-1])]})

    def thread(number):
        return {"configurable": {"thread_id": str(number // 10), "checkpoint_ns": ""}}

    def turn(graph, number):
        graph.invoke({"messages": [("user", texts[number])]}, thread(number), durability="sync")

    both("Checkpointer: a graph's turn, 10 to a thread", "<= 1.5", turn, [builder.compile(each) for each in sides])
    both("Checkpointer.get_tuple, 20 messages", "<= 1.5", lambda side, n: side.get_tuple(thread(n)), sides)
    last = sides[0].get_tuple(thread(0))

    def put(side, number):
        side.put(last.config, last.checkpoint | {"id": f"z{number:06}"}, last.metadata, {})

    def put_writes(side, number):
        side.put_writes(last.config, [("messages", [("ai", texts[number].upper())]), ("next", None)], str(number))

    both("Checkpointer.put, 20 messages", "<= 1.5", put, sides)
    both("Checkpointer.put_writes", "<= 1.5", put_writes, sides)


def session(memory, folder):
    from agents import SQLiteSession

    from remanent.integrations.openai_agents import Session

    turns = [
        [
            {"role": "user", "content": sentence()},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": sentence()}]},
        ]
        for _ in range(ROUNDS)
    ]
    names = [str(number) for number in range(ROUNDS // 50)]
    sides = [Session(memory, name) for name in names], [SQLiteSession(name, folder / "session.db") for name in names]

    async def turn(session, items):
        await session.get_items()
        await session.add_items(items)

    with asyncio.Runner() as runner:
        run = runner.run
        both("Session: a turn, 50 to a session", "<= 1.5", lambda side, n: run(turn(side[n // 50], turns[n])), sides)
        both("Session.get_items, 100 items", "<= 1.5", lambda side, _: run(side[0].get_items()), sides)
        compare(
            "Session.get_items, 100 items, a new Session",
            "<= 1.5",
            lambda _: run(Session(memory, "0").get_items()),
            lambda _: run(SQLiteSession("0", folder / "session.db").get_items()),
        )
        both("Session.add_items, 2 items", "<= 1.5", lambda side, n: run(side[0].add_items(turns[n])), sides)


def window(_memory, folder):
    with Memory(folder / "threads", background=False) as memory:  # so that no embedding runs beside the timings
        threads = memory.thread("long"), memory.thread("short")
        newest = [{"role": ("user", "assistant")[n % 2], "content": sentence()} for n in range(99)]
        older = [{"role": ("user", "assistant")[n % 2], "content": sentence()} for n in range(99_900)]
        for thread, start in zip(threads, (older, []), strict=True):
            thread.add([{"role": "system", "content": "Be brief."}, *start, *newest])
        both("window, 100,000 messages / 100", "1", lambda thread, _: thread.window(2000), threads)
        for name, target, rounds in (("the first compaction, once", None, 1), ("window with a summary", "1", ROUNDS)):
            both(name, target, lambda thread, _: thread.window(2000, compact=True), threads, rounds)


if __name__ == "__main__":
    for part in (store, checkpointer, session, window):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch, Memory(Path(scratch, "ours")) as opened:
                part(opened, Path(scratch))
