import json
import subprocess
import sys
import threading
from dataclasses import asdict

import apsw
import pytest
from support.samples import notes, rare, said, texts, traces

from remanent import Memory, RemanentWarning

READER = """
import sys, remanent
with remanent.Memory(sys.argv[1]) as memory:
    for line in sys.stdin:
        print(sum("zorb" in hit.text.lower() for hit in memory.recall(line)), flush=True)
"""


def test_no_byte_of_what_was_forgotten_is_left(folder):
    words = [rare(number) for number in range(100, 220)]
    command = [sys.executable, "-c", READER, folder]
    with (
        Memory(folder) as memory,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other,
    ):

        def found_by_the_other():
            print(words[0], file=other.stdin, flush=True)
            return int(other.stdout.readline())

        kept = memory.add(said(*notes(100)))
        marked = [
            memory.add(said(f"I collect {word} pottery.", metadata={"tag": word}), thread=word)[0]
            for word in words[:100]
        ]
        memory.flush()
        for record, word in zip(marked, words[100:], strict=False):
            memory.update(record.id, f"I have a parrot called {word.title()}.")
        memory.flush()
        assert memory.reflect() + memory.reflections() and found_by_the_other() and traces(folder, words) == words
        for record in marked:
            memory.forget(record.id)
        assert found_by_the_other() == 0
        assert memory.flush().pending == 0
        assert traces(folder, words) == []
        assert memory.records() == kept and memory.verify().ok


@pytest.mark.parametrize("how", ["forget", "clear"])
def test_erasure_is_complete_when_close_returns(folder, how):
    with Memory(folder) as memory:
        record = memory.remember(f"The code word is {rare(7001)}")
        memory.flush()
        memory.forget(record.id) if how == "forget" else memory.clear()
    assert traces(folder, [rare(7001)]) == []


def test_erasure_that_a_reader_holds_up_is_reported_and_retried(folder, monkeypatch):
    monkeypatch.setattr("remanent.store.sqlite._SCRUB_SECONDS", 0.1)
    with Memory(folder) as memory:
        record = memory.remember(rare(7002))
        reader = apsw.Connection(str(folder / "memory.db"))
        reader.execute("BEGIN; SELECT count(*) FROM records").fetchall()
        memory.forget(record.id)
        with pytest.warns(RemanentWarning, match="erased text"):
            assert memory.flush().pending
        reader.execute("COMMIT")
        assert memory.flush().pending == 0 and traces(folder, [rare(7002)]) == []


def test_scrubbing_fails_no_concurrent_write(folder):
    with Memory(folder) as memory, Memory(folder) as other:
        stored = memory.add(said(*notes(300), role="assistant"))
        writer = threading.Thread(target=lambda: [other.remember(f"note {number}") for number in range(200)])
        writer.start()
        for record in stored[:3]:
            memory.forget(record.id)
            memory.flush()
        writer.join()
        assert len(memory.records()) == 497 and memory.verify().ok


def test_erasure_is_complete_beside_a_busy_writer(folder):
    done = threading.Event()

    def write(other):
        while not done.wait(0.001):
            other.remember("Still here", kind="episodic")

    with Memory(folder) as memory, Memory(folder, space="other", background=False) as other:
        # Large enough that the other writer checkpoints what a scrub has rewritten.
        other.add(said(*["."] * 200, role="tool", metadata={"padding": "x " * 30_000}))
        writer = threading.Thread(target=write, args=[other])
        writer.start()
        try:
            for number in range(7100, 7104):
                memory.forget(memory.remember(rare(number)).id)
                assert memory.flush().pending == 0
        finally:
            done.set()
            writer.join()
        assert traces(folder, [rare(number) for number in range(7100, 7104)]) == []


def test_forgetting_a_fact_erases_its_words_and_leaves_the_rest_of_the_message(folder):
    with Memory(folder) as memory:
        [both, only] = memory.add(
            said(f"I live in Graz. My doctor is {rare(7003).title()}.", f"My doctor is {rare(7003).title()}")
        )
        [fact] = memory.facts(about=rare(7003))
        assert fact.sources == (both.id, only.id)
        memory.forget(fact.id)
        assert texts(memory.records()) == ["I live in Graz. [forgotten]."]
        assert texts(memory.facts()) == ["I live in Graz"] and memory.verify().ok
    assert traces(folder, [rare(7003)]) == []


@pytest.mark.behaviour
def test_a_fact_with_another_source_is_rebuilt_from_it(memory):
    first, second = memory.add(said("I live in Graz", "My home is in Graz"))
    assert memory.facts()[0].sources == (first.id, second.id)
    memory.forget(first.id)
    assert [(fact.text, fact.sources) for fact in memory.facts()] == [("My home is in Graz", (second.id,))]


@pytest.mark.behaviour
def test_a_forgotten_message_is_cut_out_of_checkpoints(memory):
    thread = memory.thread("t")
    [record] = thread.add(said("my secret hideout is the lighthouse"))
    thread.checkpoint({"last": "my secret hideout is the lighthouse"}, name="before")
    thread.checkpoint({"step": 1}, name="other")
    memory.forget(record.id)
    assert [each.state for each in thread.checkpoints()] == [{"last": "[forgotten]"}, {"step": 1}]


@pytest.mark.behaviour
def test_importing_again_does_not_bring_it_back_but_saying_it_again_does(memory, tmp_path):
    path = tmp_path / "chat.json"
    path.write_text(json.dumps(said("the walrus is mine", "the otter is yours", at="2024-01-01")))
    memory.import_from(path)
    memory.forget(memory.recall("walrus")[0].id)
    again = memory.import_from(path)
    assert (again.added, again.already_there, sum(again.skipped.values())) == (0, 1, 1)
    memory.add(said("the walrus is mine"))
    assert "the walrus is mine" in texts(memory.records())
    memory.clear()
    assert memory.import_from(path).added == 2
    memory.set_eviction(max_records=1)
    memory.set_eviction()
    assert memory.import_from(path).added == 1


@pytest.mark.behaviour
def test_forgetting_by_query_has_a_preview(memory):
    memory.add(said(*notes(20), "The Zanzibar trip was a mess", "Zanzibar photos are on the drive"))
    preview = memory.forget_matching("Zanzibar")
    assert len(preview) == 2 and len(memory.records()) == 22
    assert memory.forget_matching("volcano geology") == []
    assert memory.forget_matching("Zanzibar", confirm=True) == preview and len(memory.records()) == 20


def evict(memory, *records):
    """Just these, of the space's messages and notes."""
    others = [each for each in memory.records() if each.id not in {record.id for record in records} and not each.pinned]
    memory.flush()
    for record in others:
        memory.pin(record.id)
    memory.pin(memory.remember("A pin that fills the space", kind="episodic").id)
    assert {each.id for each in memory.set_eviction(max_records=1)} == {record.id for record in records}
    memory.set_eviction()
    for record in others:
        memory.pin(record.id, pinned=False)


@pytest.mark.behaviour
@pytest.mark.parametrize("role", ["user", "assistant"])
def test_a_summary_does_not_go_on_quoting_an_evicted_message(memory, role):
    thread = memory.thread("t")
    thread.add(said("I have a rare illness called Zanzibaritis.", role=role) + said(*(f"ok {n}" for n in range(300))))
    assert "Zanzibaritis" in thread.window(500, compact=True).summary.text
    memory.flush()
    memory.set_eviction(max_records=280)
    memory.forget_matching("Zanzibaritis", confirm=True)
    window = thread.window(500, compact=True)
    assert window.summary and "Zanzibaritis" not in str(window.messages)


@pytest.mark.parametrize("named", ["fact", "message"])
def test_forgetting_reaches_what_was_made_from_an_evicted_message(folder, named):
    illness = f"I have a rare illness called {rare(7010).title()}"
    with Memory(folder) as memory:
        thread = memory.thread("t")
        [message] = thread.add(f"{illness}. I moved to Ghent.")
        memory.flush()
        assert rare(7010).title() in memory.plan("treat my rare illness").text
        thread.fork("copy")
        thread.checkpoint({"last": message.text})
        evict(memory, message)
        [fact] = [each for each in memory.facts() if "illness" in each.text]
        memory.forget(fact.id if named == "fact" else message.id)
        assert texts(memory.facts()) == ["I moved to Ghent"] * (named == "fact") and memory.verify().ok
    assert traces(folder, [rare(7010)]) == []


def test_a_pin_keeps_no_word_of_a_forgotten_fact(folder):
    with Memory(folder) as memory:
        memory.add(f"I have a rare illness called {rare(7011).title()}. I moved to Ghent.")
        memory.pin(memory.facts(about="Ghent")[0].id)
        memory.pin(memory.plan("treat my rare illness").id)
        memory.forget(next(each.id for each in memory.facts() if "illness" in each.text))
        assert [(fact.text, fact.pinned) for fact in memory.facts()] == [("I moved to Ghent", True)]
    assert traces(folder, [rare(7011)]) == []


@pytest.mark.behaviour
@pytest.mark.parametrize("forgotten", [0, 1])
def test_a_correction_outlasts_one_of_its_facts_sources(memory, forgotten):
    sources = [memory.add(said("I work at Siemens.", metadata={"number": n}))[0] for n in range(2)]
    fact = memory.update(memory.facts()[0].id, "The user works at Siemens Healthineers.")
    memory.pin(fact.id)
    memory.forget(sources.pop(forgotten).id)
    memory.flush()
    [left] = memory.facts()
    assert (left.id, left.text, left.pinned) == (fact.id, fact.text, True)
    assert (left.sources, left.metadata) == ((sources[0].id,), sources[0].metadata) and memory.verify().ok
    memory.forget(sources[0].id)
    assert memory.facts() == []


@pytest.mark.behaviour
@pytest.mark.parametrize("forgotten", [0, 1])
@pytest.mark.parametrize("reason", ["pinned", "evicted"])
def test_a_fact_is_left_as_its_other_source_told_it(memory, reason, forgotten):
    wordings = ["I am allergic to peanuts", "I have a peanut allergy"]
    sources = memory.add(said("I am allergic to peanuts.", at="2024-01-01", metadata={"year": 2024}))
    sources += memory.add(said("I have a peanut allergy.", at="2025-01-01", metadata={"year": 2025}))
    [fact] = memory.facts()
    gone, kept = sources[forgotten], sources[1 - forgotten]
    memory.pin(fact.id) if reason == "pinned" else evict(memory, kept)
    memory.forget(gone.id)
    memory.flush()
    [left] = memory.facts()
    assert (left.text, left.pinned, left.valid_from) == (wordings[1 - forgotten], reason == "pinned", kept.at)
    assert "peanut" in memory.context("How do volcanoes form?").text
    versions = json.dumps([asdict(change.record) for change in memory.history(fact.id) if change.record], default=str)
    assert gone.id not in versions and wordings[forgotten] not in versions and f"{gone.at:%Y-%m}" not in versions


@pytest.mark.behaviour
def test_erasing_from_a_thread_leaves_what_was_also_said_elsewhere(memory):
    note = memory.remember("I live in Graz")
    memory.add("I play the oboe.")
    memory.thread("t").add(said("I live in Graz", "I play the oboe."))
    assert len(memory.facts()) == 2
    memory.thread("t").clear()
    assert sorted(texts(memory.facts())) == [note.text, "I play the oboe"]


@pytest.mark.behaviour
@pytest.mark.parametrize("before", ["nothing", "a source is forgotten", "it is corrected"])
def test_forgetting_a_fact_reaches_every_time_that_it_was_said(memory, before):
    first, *_ = memory.add(said(*["I'm vegetarian."] * 119, "I'm vegetarian. Thanks a lot!"))
    memory.remember("I'm vegetarian.")
    memory.flush()
    if before == "a source is forgotten":
        memory.forget(first.id)
    elif before == "it is corrected":
        memory.update(memory.facts()[0].id, "The user is a strict vegetarian.")
    memory.flush()
    for fact in memory.facts():
        memory.forget(fact.id)
    status = memory.flush()
    assert texts(memory.records()) == ["[forgotten]. Thanks a lot!"] and status.records == 1 and memory.verify().ok
