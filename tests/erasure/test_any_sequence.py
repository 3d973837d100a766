"""After any sequence of operations, what was forgotten is in no output and no byte on disk, and the rest is unchanged.

Each text has a marker word of its own. REMANENT_TEST_SEQUENCES sets how many sequences run.
"""

import os
import re
import tempfile
from contextlib import ExitStack, nullcontext
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from langgraph.graph import START, MessagesState, StateGraph
from openai import OpenAI
from support import providers
from support.samples import WordEmbedder, rare, said, traces
from support.scripted import scripted_server

from remanent import Memory, clock, forms
from remanent.integrations.langgraph import Checkpointer, Store
from remanent.store import ledger, skip_index
from remanent.working import chunks

THREADS = st.sampled_from("ab")
ANY = st.integers(0, 50)
FILE = "/memories/list.md"
TELLINGS = st.sampled_from(
    ["I have a parrot called {}.", "Please look up {} for me", "My doctor is {}. I collect {} maps."]
)


def markers(value):
    return set(re.findall(r"zorb[a-z]+x", str(value).lower()))


class Owner(RuleBasedStateMachine):
    """Any of the ways to store, change and erase, in any order."""

    def __init__(self, new_location, client, monkeypatch):
        super().__init__()
        self.stack, self.numbers, self.monkeypatch = ExitStack(), count(100), monkeypatch
        self.scratch = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.location = self.stack.enter_context(new_location(self.scratch))
        self.memory = self.stack.enter_context(Memory(self.location, embedder=WordEmbedder(), background=False))
        builder = StateGraph(MessagesState).add_node("reply", lambda _: {"messages": [("ai", "Noted.")]})
        self.graph = builder.add_edge(START, "reply").compile(checkpointer=Checkpointer(self.memory))
        self.client, self.history = self.memory.wrap(client, thread="wrapped"), []
        self.threads, self.popped, self.forgotten, self.bundle = ["a", "b", "wrapped"], [], set(), None

    def teardown(self):
        with self.stack:
            self.check_forgotten()
            assert self.memory.verify().ok
            for record in self.everything():
                assert record.details.keys() <= {*forms.COMMON, *forms.FORMS[record.form].details}
                assert forms.has_sound_details(record)

    def fresh(self, wording="A line about {} goes here"):
        return wording.format(*(rare(next(self.numbers)).title() for _ in range(2)))

    def everything(self):
        return [record for form in forms.FORMS for record in self.memory.records(form=form)]

    def choose(self, number, *wanted):
        records = [record for form in wanted for record in self.memory.records(form=form)]
        records = [
            record for record in records if markers(record.text) and (record.form == "fact" or not record.sources)
        ]
        return records[number % len(records)] if records else None

    def kept(self):
        """Each marker with the place in which its owner would look for it."""
        memory, config = self.memory, lambda name: {"configurable": {"thread_id": f"graph {name}"}}
        places = {
            **{
                record.id: record.text
                for form in ("message", "note", "file", "block")
                for record in memory.records(form=form)
            },
            **{(name, "messages"): memory.thread(name).messages() for name in self.threads},
            **{(name, each.name): each.state for name in self.threads for each in memory.thread(name).checkpoints()},
            **{(name, "graph"): self.graph.get_state(config(name)).values for name in "ab"},
            "items": [item.value for item in Store(memory).search((), limit=100)],
        }
        return {(place, marker) for place, value in places.items() for marker in markers(value)}

    def check_forgotten(self):
        memory = self.memory
        assert memory.flush().pending == 0
        outputs = [self.kept(), memory.context().text, [(each.text, each.details) for each in self.everything()]]
        outputs += [change.text for record in memory.records() for change in memory.history(record.id)]
        assert markers(outputs) & self.forgotten == set()
        if "://" not in str(self.location):
            assert traces(self.location, self.forgotten) == []

    def erasing(self, doomed, erase):
        """Exactly the `doomed` markers go."""
        self.memory.flush()
        before = self.kept()
        erase()
        self.forgotten |= doomed
        self.check_forgotten()
        assert self.kept() == {each for each in before if each[1] not in doomed}

    def ever_said(self, record):
        """By a record, and by its copies in forks."""
        copies = [each for each in self.memory.records(form="message") if record.id in each.sources]
        return markers([change.text for each in (record, *copies) for change in self.memory.history(each.id)])

    @rule(thread=THREADS, wording=TELLINGS)
    def add(self, thread, wording):
        self.memory.thread(thread).add(said(self.fresh(wording)))
        self.memory.facts()

    @rule(wording=TELLINGS, ttl=st.sampled_from([None, 1000]))
    def remember(self, wording, ttl):
        self.memory.remember(self.fresh(wording), ttl=ttl)

    @rule(number=ANY, wording=TELLINGS)
    def update(self, number, wording):
        if record := self.choose(number, "message", "note"):
            self.memory.update(record.id, self.fresh(wording))

    @rule(number=ANY)
    def pin(self, number):
        if record := self.choose(number, "message", "note", "fact"):
            self.memory.pin(record.id)

    @rule(number=ANY)
    def withdraw(self, number):
        if fact := self.choose(number, "fact"):
            self.erasing(set(), lambda: self.memory.withdraw(fact.id))

    @rule(thread=THREADS)
    def fork(self, thread):
        self.threads.append(self.memory.thread(thread).fork(f"fork {next(self.numbers)}").name)

    @rule(thread=THREADS)
    def checkpoint(self, thread):
        thread = self.memory.thread(thread)
        thread.checkpoint({"messages": thread.messages(), "own": self.fresh()})

    @rule(thread=THREADS)
    def pop(self, thread):
        last = self.memory.records(form="message", thread=thread)[-1:]
        self.popped += [record for record in last if len(self.memory.history(record.id)) == 1]
        self.memory.thread(thread).pop()

    @rule(thread=THREADS)
    def compact(self, thread):
        self.memory.thread(thread).add(said(*(f"Filler number {number}" for number in range(12)), role="assistant"))
        self.memory.thread(thread).window(150, compact=True)

    @rule(keep=st.integers(1, 3))
    def evict(self, keep):
        self.memory.flush()
        self.memory.set_eviction(max_records=keep)
        self.memory.set_eviction()

    @rule()
    def expire(self):
        now = clock.now
        self.monkeypatch.setattr(clock, "now", lambda: now() + 2000 * clock.SECOND)
        self.memory.flush()

    @rule(thread=THREADS)
    def run_a_graph(self, thread):
        self.graph.invoke({"messages": [("user", self.fresh())]}, {"configurable": {"thread_id": f"graph {thread}"}})

    @rule()
    def put_an_item(self):
        Store(self.memory).put(("items",), str(next(self.numbers)), {"text": self.fresh()})

    @rule()
    def add_to_a_block(self):
        tiers = self.memory.tiers("a")
        tiers.set_block("human", f"{tiers.blocks()['human']}\n{self.fresh()}".strip())

    @rule()
    def add_to_a_file(self):
        if not self.memory.records(form="file"):
            self.memory.notes().run({"command": "create", "path": FILE, "file_text": self.fresh()})
        self.memory.notes().run({"command": "insert", "path": FILE, "insert_line": 0, "insert_text": self.fresh()})

    @rule(wording=TELLINGS)
    def wrap(self, wording):
        self.history += said(self.fresh(wording))
        reply = self.client.chat.completions.create(model="m", messages=self.history)
        self.history += said(reply.choices[0].message.content, role="assistant")

    @rule()
    def export(self):
        self.bundle = self.scratch / f"{next(self.numbers)}.remanent"
        self.memory.export(self.bundle, unencrypted=True)

    @precondition(lambda self: self.bundle)
    @rule()
    def import_again(self):
        self.memory.import_from(self.bundle)
        self.check_forgotten()

    @rule(number=ANY)
    def forget(self, number):
        if record := self.choose(number, "message", "note"):
            self.erasing(self.ever_said(record), lambda: self.memory.forget(record.id))

    @precondition(lambda self: self.popped)
    @rule()
    def forget_what_was_popped(self):
        record = self.popped.pop()
        self.erasing(markers(record.text), lambda: self.memory.forget(record.id))

    @rule(number=ANY)
    def forget_a_fact(self, number):
        fact = self.choose(number, "fact")
        # Which words of a fork's copy a fact stands for is known only while the copy is as its original is.
        sources = [each for each in self.memory.records(form="message") if fact and each.id == fact.sources[0]]
        if sources and len(self.memory.history(sources[0].id)) == 1 and len(fact.sources) == 1:
            self.erasing(markers(fact.text), lambda: self.memory.forget(fact.id))

    @rule(number=ANY)
    def forget_matching(self, number):
        lines = [
            line
            for form in ("block", "file", "write", "item")
            for each in self.memory.records(form=form)
            for line in each.text.split("\n")
        ]
        if found := sorted(markers(lines)):
            marker = found[number % len(found)]
            self.erasing({marker}, lambda: self.memory.forget_matching(marker, confirm=True))

    @rule()
    def clear(self):
        self.erasing(markers(self.kept()), self.memory.clear)
        self.bundle, self.popped = None, []


@pytest.mark.parametrize(("engine", "sequences"), [("sqlite", 25), ("postgres", 5)])
def test_any_sequence_erases_exactly_what_was_forgotten(request, monkeypatch, engine, sequences):
    cluster = request.getfixturevalue("cluster") if engine == "postgres" else None
    sequences = int(os.environ.get("REMANENT_TEST_SEQUENCES", sequences))

    def new_location(scratch):
        return cluster.database() if cluster else nullcontext(scratch / "store")

    def owner():
        monkeypatch.undo()
        monkeypatch.setattr(chunks, "SIZE", 300)  # so that a few steps make chunks and blocks
        monkeypatch.setattr(skip_index, "BLOCK_BYTES", 4000)
        monkeypatch.setattr(ledger, "_SEAL_EVERY", 16)
        return Owner(new_location, client, monkeypatch)

    with scripted_server(lambda request: providers.chat(request, f"Noted, {os.urandom(4).hex()}.")) as server:
        client = OpenAI(base_url=server.url, api_key="none")
        run_state_machine_as_test(owner, settings=settings(max_examples=sequences, stateful_step_count=14))
