import pytest
from support.samples import said, texts

from remanent import Conflict, InvalidInput, NotFound

pytestmark = pytest.mark.behaviour


@pytest.mark.parametrize("newest_first", [False, True])
def test_any_page_is_a_stretch_of_the_records(memory, newest_first):
    memory.add(said(*(f"turn {number}" for number in range(23)), role="assistant"), thread="t")
    memory.update(memory.records()[3].id, "corrected")
    everything = memory.records(newest_first=newest_first)
    for asked, start in [({}, 0), ({"start": 7}, 7), ({"start": 99}, 20), ({"holding": everything[19].id}, 10)]:
        page = memory.browse(limit=10, newest_first=newest_first, **asked)
        assert (page.records, page.start, page.total) == (everything[start : start + 10], start, 23)
    memory.forget(everything[12].id)
    assert memory.browse(limit=10, newest_first=newest_first, holding=everything[12].id).start == 10
    with pytest.raises(NotFound):
        memory.browse(holding="unknown")
    with pytest.raises(InvalidInput):
        memory.browse(start=-1)


def test_a_page_of_a_thread_or_of_the_messages_in_none(memory):
    assert memory.browse().total == 0
    for thread in ("a", None, "b", "a"):
        memory.add(f"in {thread}", thread=thread)
    memory.remember("A note", kind="procedural")
    assert texts(memory.browse(thread="a").records) == ["in a", "in a"]
    assert texts(memory.browse(thread="").records) == ["in None"]
    assert texts(memory.browse(kinds=["procedural"]).records) == ["A note"]


def test_a_trace_has_the_whole_chain_from_any_point(memory):
    story = ["I live in Lisbon", "I moved to Ghent", "I moved to Graz"]
    turns = [memory.add(f"{text}.", at=f"{year}-01-01")[0] for year, text in enumerate(story, 2021)]
    memory.add("I have a parrot called Kiwi.")
    memory.flush()
    for record in (*turns, *memory.facts(about="Ghent", past_too=True)):
        assert texts(memory.trace([record.id])) == story
    assert memory.trace([]) == memory.trace(["unknown"]) == []


def test_pins_are_listed_once_each(memory):
    long, short = (memory.remember(text, pinned=True) for text in ("A long note. " * 200, "Be brief"))
    memory.remember("Not pinned")
    assert {record.id for record in memory.pins()} == {long.id, short.id} and len(memory.pins()) == 2
    memory.pin(short.id, pinned=False)
    assert [record.id for record in memory.pins()] == [long.id]


def test_a_change_is_refused_if_the_text_is_not_as_it_was_read(memory):
    note = memory.remember("The rent is 900")
    memory.flush()  # what learning adds to a record is no change of its text
    memory.update(note.id, "The rent is 950", expected_text=note.text)
    with pytest.raises(Conflict):
        memory.update(note.id, "The rent is 1000", {"checked": True}, expected_text=note.text)
    with pytest.raises(Conflict):
        memory.approve(note.id, expected_text=note.text)
    now = memory.get(note.id)
    assert (now.text, now.metadata, now.details.get("approved")) == ("The rent is 950", {}, None)
