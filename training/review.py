"""Play whole conversations, and list what has no label and must be read: every closed fact, and a sample of the facts.

python training/review.py DATA_FOLDER [--split report]
"""

import argparse
import gzip
import json
import random
import sys
import tempfile
from pathlib import Path

import labels

from remanent import Memory

sys.path.append(str(labels.ROOT))

from benchmarks.common import haystacks, stores

HELD_BACK = ("content_writer", "financial_analyst", "startup_founder")
"""The people of Memora whom training never sees."""
SAMPLED = 50


def memora(folder, split):
    with gzip.open(Path(folder, "memora.jsonl.gz")) as lines:
        chats = [chat for chat in map(json.loads, lines) if (chat["person"] in HELD_BACK) == (split == "report")]
    for person in sorted({chat["person"] for chat in chats})[:3]:
        turns = [
            {"id": f"{row} {n}", "speaker": turn["role"], "text": turn["text"], "thread": str(row), "at": chat["date"]}
            for row, chat in enumerate(chats)
            for n, turn in enumerate(chat["turns"] if chat["person"] == person else ())
        ]
        yield haystacks.Haystack(person, turns)


def diaries(split):
    path = Path(__file__).parent / "labels" / ("test" if split == "report" else "dev") / "diaries.txt"
    for diary in labels.conversations(path, None):
        turns = [
            {"id": str(n), "speaker": turn.speaker, "text": turn.text, "thread": str(turn.sitting), "at": turn.day}
            for n, turn in enumerate(diary.turns)
        ]
        yield haystacks.Haystack(diary.name, turns)


def knowledge_updates(folder, split):
    """The whole histories of the questions whose answer changes. Replies teach nothing, and are cut to their ends."""
    for haystack in haystacks.load("longmemeval", split, folder):
        if haystack.questions[0].category == "knowledge-update":
            for turn in haystack.turns:
                turn["text"] = turn["text"][-200:] if turn["speaker"] == "assistant" else turn["text"]
            yield haystack


def review(name, conversations, store):
    facts = []
    for conversation in conversations:
        memory = store.space(f"{name} {conversation.name}")
        stores.add(memory, conversation.turns)
        memory.flush()
        facts += [(memory, fact) for fact in memory.facts(past_too=True)]
    closed = [(memory, fact) for memory, fact in facts if "closed_by" in fact.details]
    print(f"\n# {name}: {len(facts)} facts, {len(closed)} closed")
    for memory, fact in closed:
        print(f"closed: {fact.text!r} by {memory.get(fact.details['closed_by']).text!r}")
    for memory, fact in random.Random(0).sample(facts, SAMPLED):
        print(f"fact: {fact.speaker}: {fact.text!r} from {memory.get(fact.sources[0]).text[:600]!r}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--split", default="tune", choices=["tune", "report"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Memory(folder, llm=False, timezone="UTC") as store:
        review("diaries", diaries(options.split), store)
        review("locomo", haystacks.load("locomo", options.split, options.folder), store)
        review("longmemeval", knowledge_updates(options.folder, options.split), store)
        review("memora", memora(options.folder, options.split), store)


if __name__ == "__main__":
    main()
