"""How a LangGraph thread's disk, and the CPU time of `forget`, grow with ten times the size.

python -m benchmarks speed growth_state [disk] [forget]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import workload
from remanent import Memory

THREAD = {"configurable": {"thread_id": "1"}}


def cpu_ms(call, times):
    taken = []
    for number in range(times):
        start = time.process_time()
        call(number)
        taken.append(time.process_time() - start)
    return statistics.median(taken) * 1000


def thread_of(turns):
    """Megabytes on disk, and the CPU milliseconds of its last turns and of reading its newest checkpoint."""
    from langgraph.graph import START, MessagesState, StateGraph

    from remanent.integrations.langgraph import Checkpointer

    builder = StateGraph(MessagesState).add_node("reply", lambda _: {"messages": [("ai", "Noted.")]})
    with tempfile.TemporaryDirectory() as folder:
        with Memory(folder, background=False) as memory:
            graph = builder.add_edge(START, "reply").compile(checkpointer=Checkpointer(memory))

            def turn(number):
                graph.invoke({"messages": [("user", workload.fact(number))]}, THREAD)

            cpu_ms(turn, turns - 20)
            last = cpu_ms(lambda number: turn(turns - 20 + number), 20)
            read = cpu_ms(lambda _: graph.checkpointer.get_tuple(THREAD), 21)
            memory.flush()
        return sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6, last, read


def forget_among(records):
    """CPU milliseconds, beside the items and checkpoints that `interfaces.py` gives a space of so many records."""
    with tempfile.TemporaryDirectory() as folder, Memory(folder, background=False) as memory:
        workload.store_state(memory, records // 20)
        spare = memory.add([{"role": "assistant", "content": f"Spare remark {number}"} for number in range(21)])
        memory.flush()
        return (cpu_ms(lambda number: memory.forget(spare[number].id), len(spare)),)


PARTS = {
    "disk": (thread_of, (30, 300), "turns", ["A thread on disk, MB", "A turn, CPU ms", "`get_tuple`, CPU ms"]),
    "forget": (forget_among, (10_000, 100_000), "records", ["`forget`, CPU ms"]),
}

if __name__ == "__main__":
    print("| Measure | Sizes | Small | Large | Ratio |\n|---|---|--:|--:|--:|")
    for measure, sizes, unit, names in map(PARTS.__getitem__, sys.argv[1:] or PARTS):
        for name, small, large in zip(names, *map(measure, sizes), strict=True):
            print(
                f"| {name} | {sizes[0]:,} and {sizes[1]:,} {unit} | {small:.2f} | {large:.2f} | {large / small:.1f} |"
            )
