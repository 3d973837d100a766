"""How much of each question's evidence comes back: turn recall, through the public API with default settings.

python -m benchmarks quality recall DATA_FOLDER [--split report] [--data locomo ...] [--peers bm25 chroma ...]
"""

import argparse
import random
from collections import defaultdict
from contextlib import nullcontext
from statistics import mean

from benchmarks.common import haystacks, stores
from benchmarks.common.contestant import Contestant


def share(evidence, turns):
    return len(evidence & set(turns)) / len(evidence)


def answerable(data):
    return [(haystack, question) for haystack in data for question in haystack.questions if question.evidence]


def ours(store, data, effort):
    for haystack, question in answerable(data):
        memory = store.space(haystack.name)
        yield stores.turns_of(memory, memory.recall(question.text, now=question.asked_at, effort=effort))


def peer(name, data, new_location=nullcontext):
    for haystack in data:
        with new_location() as location, Contestant(name, location) as system:
            system.run("add", [[haystack.turns]])
            yield from system.run("search", [[question.text, 10] for _, question in answerable([haystack])])[1]


def report(label, data, results):
    recalls, sessions = defaultdict(list), []
    for (haystack, question), turns in zip(answerable(data), results, strict=True):
        for group in ("all", question.category):
            recalls[group].append(share(question.evidence, turns))
        session = {turn["id"]: turn["thread"] or turn["id"] for turn in haystack.turns}
        sessions.append(share({session[turn] for turn in question.evidence}, map(session.get, turns)))
    by_group = ", ".join(f"{group} {mean(values):.3f}" for group, values in sorted(recalls.items()))
    print(f"{label:32} recall@10: {by_group}; sessions {mean(sessions):.3f} ({len(sessions)} questions)", flush=True)


def newer_first(label, store, data):
    """Of the questions whose answer changed, how many rank the newest evidence above the older."""
    outcomes = []
    for haystack, question in answerable(data):
        times = {turn["id"]: turn["at"] for turn in haystack.turns if turn["id"] in question.evidence}
        if question.category == "knowledge-update" and len(set(times.values())) > 1:
            memory = store.space(haystack.name)
            found = [
                times[turn]
                for turn in stores.turns_of(memory, memory.recall(question.text, now=question.asked_at))
                if turn in times
            ]
            outcomes.append(found[:1] == [max(times.values())])
    print(f"{label:32} newer evidence first in {sum(outcomes)} of {len(outcomes)}")


def gate(label, store, data, foreign):
    """How often `context` gives an off-topic question no episode, and the evidence lost by leaving hits out."""
    chance, pool = random.Random(1), [question for _, question in answerable(foreign)]
    asked = [(h, q) for h in data for q in chance.sample(pool, min(len(pool), -(-470 // len(data))))]
    silent = mean(
        all(hit.kind != "episodic" for hit in store.space(h.name).context(q.text, now=q.asked_at).hits)
        for h, q in asked
    )
    lost = []
    for (haystack, question), turns in zip(answerable(data), ours(store, data, "default"), strict=True):
        memory = store.space(haystack.name)
        kept = stores.turns_of(memory, memory.context(question.text, now=question.asked_at, budget=4000).hits)
        lost.append(share(question.evidence, turns) - share(question.evidence, set(turns) & set(kept)))
    print(f"{label:32} off-topic with no episode {silent:.3f} ({len(asked)} questions); recall lost {mean(lost):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--split", default="report", choices=["tune", "report"])
    parser.add_argument("--data", nargs="+", default=["locomo", "longmemeval", "notes"])
    parser.add_argument("--peers", nargs="*", default=[])
    options = parser.parse_args()
    loaded = {name: haystacks.load(name, options.split, options.folder) for name in options.data}
    for name, data in loaded.items():
        with stores.filled(f"{name}-{options.split}", data) as store:
            for effort in ("default", "fast"):
                report(f"{name}, remanent, {effort}", data, ours(store, data, effort))
            if name == "longmemeval":
                newer_first(f"{name}, updates", store, data)
            if foreign := loaded.get({"locomo": "longmemeval", "longmemeval": "locomo"}.get(name)):
                gate(f"{name}, context", store, data, foreign)
        for system in options.peers:
            report(f"{name}, {system}", data, peer(system, data))


if __name__ == "__main__":
    main()
