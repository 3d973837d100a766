"""Put haystacks into Remanent through its public API. Stores are kept, so that a later run embeds nothing again."""

import os
from itertools import groupby
from pathlib import Path

from remanent import Memory

CACHE = Path(os.environ.get("REMANENT_BENCHMARK_CACHE", Path(__file__).parents[1] / ".cache"))


def message(turn):
    is_role = turn["speaker"] in ("user", "assistant")
    who = {"role": turn["speaker"]} if is_role else {"role": "user", "name": turn["speaker"]}
    return {**who, "content": turn["text"], "at": turn["at"], "id": turn["id"], "metadata": {"turn": turn["id"]}}


def add(memory, turns):
    for thread, session in groupby(turns, key=lambda turn: turn["thread"]):
        if thread is not None:
            memory.add([message(turn) for turn in session], thread=thread)
            continue
        for note in session:
            memory.remember(note["text"], at=note["at"], metadata={"turn": note["id"]})


def filled(name, haystacks, embedder=None):
    """A store with a space for each haystack, fully embedded."""
    store = Memory(CACHE / name, timezone="UTC", embedder=embedder)
    for haystack in haystacks:
        memory = store.space(haystack.name)
        if len(memory.records()) != len(haystack.turns):
            if memory.status().records:
                memory.clear()
            add(memory, haystack.turns)
        memory.flush()
    return store


def turns_of(memory, hits):
    """The turn that each hit stands for: a fact counts as its first source."""
    return [(memory.get(hit.sources[0]) if hit.form == "fact" else hit).metadata.get("turn") for hit in hits]
