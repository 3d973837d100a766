"""An erasure takes all that it should, and nothing else."""

import pytest
from support.samples import rare, said, texts, traces

from remanent import Memory

pytestmark = pytest.mark.behaviour


def write_file(memory, text):
    memory.notes().run({"command": "create", "path": "/memories/people.md", "file_text": text})


def test_a_near_match_is_only_listed_unless_it_is_named(memory):
    [locker] = memory.add("My locker number is 41")
    assert memory.forget_matching("my passport number", confirm=True) == [] and memory.records() == [locker]
    assert memory.forget_matching("which locker did I get", ids=[locker.id], confirm=True) == [locker]
    assert memory.records() == []


def test_every_match_goes(memory):
    memory.add(said(*(f"On day {number} Okonkwo rang again" for number in range(25)), "Nobody rang today"))
    assert len(memory.forget_matching("Okonkwo", confirm=True)) == 25 and texts(memory.records()) == [
        "Nobody rang today"
    ]


@pytest.mark.parametrize("form", ["message", "note", "block", "file"])
def test_a_name_that_is_only_in_the_history_goes_and_the_record_stays(folder, form):
    before, after = f"Lunch with {rare(8001)} on the terrace", "Lunch on the terrace"
    with Memory(folder) as memory:
        writes = {"message": memory.add, "note": memory.remember, "file": lambda text: write_file(memory, text)}
        writes.get(form, lambda text: memory.tiers("t").set_block("human", text))(before)
        memory.update(memory.records(form=form)[0].id, after)
        memory.flush()
        assert texts(memory.forget_matching(rare(8001), confirm=True)) == [before]
        assert texts(memory.records(form=form)) == [after] and memory.verify().ok
    assert traces(folder, [rare(8001)]) == []


@pytest.mark.parametrize("line", range(3))
def test_a_line_is_cut_out_of_a_block_and_a_file(memory, line):
    lines = ["Ada keeps bees", "Bob has asthma", "Cy plays chess"]
    memory.tiers("t").set_block("human", "\n".join(lines))
    write_file(memory, "\n".join(lines))
    assert len(memory.forget_matching(lines.pop(line), confirm=True)) == 2
    assert texts(memory.records()) == ["\n".join(lines)] * 2 and memory.tiers("t").blocks()["human"] == "\n".join(lines)


@pytest.mark.parametrize(
    "reworded", ["Hello again! I live in Porto. I drive a Volvo.", "I live in Porto. I own a Volvo."]
)
def test_a_corrected_facts_words_are_found_after_its_turn_is_reworded(memory, reworded):
    [turn] = memory.add(
        "I drive a Volvo. I live in Porto." if "Hello" in reworded else "I live in Porto. I drive a Volvo."
    )
    fact = memory.update(memory.facts(about="Volvo")[0].id, "I drive a Saab")
    memory.update(turn.id, reworded)
    memory.flush()
    memory.forget(fact.id)
    assert memory.get(turn.id).text == reworded.rpartition("I ")[0] + "[forgotten]."
    assert texts(memory.facts()) == ["I live in Porto"]


@pytest.mark.parametrize("text", ["I drive a Saab", "I drive a Volvo"])
def test_correcting_one_fact_leaves_the_other_recalled(memory, text):
    memory.add("I drive a Volvo. My dog is called Rex.")
    memory.update(memory.facts(about="Volvo")[0].id, text)
    memory.flush()
    assert "Rex" in memory.recall("What is my dog called?")[0].text
    context = memory.context("my dog and what I drive").text
    assert "Rex" in context and text in context


def test_a_pin_does_not_hide_a_correction(memory):
    memory.pin(memory.add("I'm allergic to peanuts")[0].id)
    memory.update(memory.facts()[0].id, "I'm allergic to cashews")
    for context in (memory.context(), memory.context("a snack for the train")):
        assert context.text.index("cashews") < context.text.index("outdated") < context.text.index("peanuts")


def test_history_that_is_sent_again_does_not_return(memory):
    history = [*said("I have asthma"), *said("Noted.", role="assistant")]
    stored = memory._transport.add_turn("t", history[:1], history[1:])
    memory.forget(stored[0].id)
    memory.thread("t").fork("later")
    memory._transport.add_turn("later", [*history, *said("Any tips?")], [])
    assert "asthma" not in str(memory.records())
    memory.clear()
    memory._transport.add_turn("t", [*history, *said("Hello again")], said("Hello!", role="assistant"))
    assert texts(memory.records()) == ["Hello again", "Hello!"]


def test_clearing_a_thread_takes_the_facts_of_its_evicted_messages(memory):
    memory.thread("t").add("I play the oboe.")
    memory.thread("other").add("I live in Graz.")
    memory.flush()
    memory.set_eviction(max_tokens=1)
    memory.thread("t").clear()
    assert texts(memory.facts()) == ["I live in Graz"]


def test_a_dry_run_lists_what_would_go_and_changes_nothing(memory):
    [message] = memory.thread("t").add("I play the oboe.")
    memory.thread("t").fork("copy")
    memory.flush()
    head, listed = memory.verify().head, memory.forget(message.id, dry_run=True)
    assert listed[0] == message and sorted(each.form for each in listed) == ["fact", "message", "message"]
    assert memory.verify().head == head and memory.forget(message.id) == len(listed)
