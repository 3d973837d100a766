import json
import subprocess
import sys
import threading

import apsw
import pytest
from support.samples import bytes_in, notes, said, texts

from remanent import Memory, RemanentWarning
from remanent.language.words import terms

READER = """
import sys, remanent
with remanent.Memory(sys.argv[1]) as memory:
    for line in sys.stdin:
        print(sum("zorb" in hit.text.lower() for hit in memory.recall(line)), flush=True)
"""


def rare(number):
    return "zorb" + "".join("bcdfghjklm"[int(digit)] + "a" for digit in str(number)) + "x"


def traces(folder, words):
    """The words that are on disk as text, or as the hash by which the index knows them."""
    stored = bytes_in(folder)
    return [
        word
        for word in words
        if word[4:].encode() in stored or terms(word)[0].id.to_bytes(8, "little", signed=True) in stored
    ]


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
        assert texts(memory.facts()) == ["The user lives in Graz."] and memory.verify().ok
    assert traces(folder, [rare(7003)]) == []


@pytest.mark.behaviour
def test_a_fact_with_another_source_is_rebuilt_from_it(memory):
    first, second = memory.add(said("I live in Graz", "We live in Graz"))
    assert memory.facts()[0].sources == (first.id, second.id)
    memory.forget(first.id)
    assert [(fact.text, fact.sources) for fact in memory.facts()] == [("We live in Graz.", (second.id,))]


@pytest.mark.behaviour
def test_forgetting_a_message_takes_the_checkpoints_that_hold_it(memory):
    thread = memory.thread("t")
    [record] = thread.add(said("my secret hideout is the lighthouse"))
    thread.checkpoint({"last": "my secret hideout is the lighthouse"}, name="before")
    thread.checkpoint({"step": 1}, name="other")
    memory.forget(record.id)
    assert [each.name for each in thread.checkpoints()] == ["other"]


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
