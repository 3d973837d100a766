"""Remanent beside its peers at 5,000 turns, each in a process of its own, in one run.

python -m benchmarks speed peers DATA_FOLDER [PEER ...]
"""

import sys
import tempfile
from contextlib import ExitStack
from statistics import median

from benchmarks.common import stores
from benchmarks.common.contestant import Contestant
from benchmarks.common.timing import corpus, figure, interleaved, ratio, seconds
from remanent import Memory
from remanent.models.choice import encoder_for

SIZE = 5000
BARE = encoder_for("minilm")


def in_turns(systems, method, calls, options):
    times = {name: [] for name in systems}
    for start in range(0, len(calls), 20):
        for name, system in systems.items():
            times[name] += system.run(method, calls[start : start + 20], **options.get(name, {}))[0]
    return {name: median(each) * 1000 for name, each in times.items()}


def against_peers(turns, questions, peers):
    with ExitStack() as stack:
        systems, rates = {}, {}
        for name in peers:
            systems[name] = stack.enter_context(Contestant(name))
            rates[name] = SIZE / systems[name].run("add", [[turns[:SIZE]]])[0][0]
        ours = systems["remanent"] = stack.enter_context(Contestant("remanent"))
        findable = ours.run("add", [[turns[:SIZE]]])[0][0] + ours.run("search", [["warm", 10]], effort="fast")[0][0]
        embedded = findable + ours.run("settle")[0][0]
        recalls = in_turns(
            systems | {"fast": ours}, "search", [[text, 10] for text in questions[:200]], {"fast": {"effort": "fast"}}
        )
        ram = {name: system.run("peak_megabytes")[1][0] for name, system in systems.items()}
        writes = in_turns(systems, "add", [[[turn]] for turn in turns[SIZE:]], {})
        ours.run("settle")
        disk = {name: system.disk_bytes() / len(turns) / 1000 for name, system in systems.items()}
    for name in systems:
        figure(
            name,
            f"recall {recalls[name]:.2f} ms, write {writes[name]:.2f} ms, "
            f"bulk {rates.get(name, SIZE / findable):,.0f}/s, {ram[name]:.0f} MB, {disk[name]:.1f} KB a turn",
        )
    for name, target in (("langgraph", "≤ 0.5"), ("mem0", "≤ 0.05"), ("chroma", "≤ 1")):
        if name in peers:
            ratio(f"recall / {name}", recalls["remanent"], recalls[name], target)
    ratio("fast recall / chroma", recalls["fast"], recalls["chroma"], "≤ 0.5")
    ratio("one write / the fastest peer", writes["remanent"], min(writes[name] for name in peers), "≤ 0.2")
    ratio("bulk until findable / the fastest peer", SIZE / findable, max(rates.values()), "≥ 20", "turns/s")
    figure("bulk until embedded and learned", f"{SIZE / embedded:,.0f} turns/s")


def own_costs(turns, questions):
    """What facts, context and encryption add."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        plain = stack.enter_context(Memory(f"{folder}/plain", background=False))
        encrypted = stack.enter_context(Memory(f"{folder}/encrypted", key_file=f"{folder}/key", background=False))
        unlearned = stack.enter_context(Memory(f"{folder}/unlearned", background=False))
        stores.add(plain, turns[:SIZE])
        stores.add(encrypted, turns[:SIZE])
        replies = [turn | {"speaker": "assistant"} for turn in turns[:SIZE]]  # which teach nothing
        adding = seconds(stores.add, unlearned, replies)
        encrypted.flush()
        embedding, bare = seconds(unlearned.flush), seconds(BARE.embed, [turn["text"] for turn in turns[:SIZE]])
        ratio(
            "until embedded / the bare encoder on every core",
            SIZE / (adding + embedding),
            SIZE / bare,
            "≥ 0.85",
            "turns/s",
        )
        ratio("background time with facts / without", seconds(plain.flush), embedding, "≤ 2.5", "s")
        times = interleaved(
            {"recall": plain.recall, "context": plain.context, "encrypted": encrypted.recall}, questions * 2
        )
        ratio("context / recall", times["context"], times["recall"], "≤ 1.15")
        ratio("encrypted recall / plain", times["encrypted"], times["recall"], "≤ 1.2")
        calls = {
            "plain": plain.add,
            "encrypted": encrypted.add,
            "unlearned": lambda message: unlearned.add(message | {"role": "assistant"}),
        }
        times = interleaved(calls, [{"role": "user", "content": turn["text"]} for turn in turns[:600]])
        ratio("encrypted write / plain", times["encrypted"], times["plain"], "≤ 1.2")
        ratio("a write that queues learning / one that doesn't", times["plain"], times["unlearned"], "1")


if __name__ == "__main__":
    data = corpus(sys.argv[1], SIZE + 200)
    BARE.embed(["warm"])
    against_peers(*data, sys.argv[2:] or ["chroma", "langgraph", "mem0"])
    own_costs(*data)
