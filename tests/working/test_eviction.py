import pytest
from support.samples import said, texts

pytestmark = pytest.mark.behaviour


def contents(thread):
    return [message["content"] for message in thread.window(4000).messages]


@pytest.mark.parametrize("fields", [{"role": "system"}, {"role": "developer"}, {"role": "system", "name": "policy"}])
def test_a_system_prompt_is_the_last_of_its_thread_to_go(memory, fields):
    thread = memory.thread("t")
    thread.add(said("Give no medical advice.", **fields) + said(*(f"ok {n}" for n in range(9))))
    memory.set_eviction(max_records=3)
    assert contents(thread) == ["Give no medical advice.", "ok 7", "ok 8"]
    memory.thread("other").add(said("one", "two", "three"))
    memory.flush()
    assert texts(memory.records()) == ["one", "two", "three"]


def test_a_system_prompt_is_in_use_while_its_thread_is(memory, later):
    thread = memory.thread("t")
    thread.add(said("Be brief.", role="system") + said("old"))
    memory.flush()
    later(2 * 86_400)
    thread.add("new")
    assert texts(memory.set_eviction(unused_for="1d")) == ["old"]


def test_later_system_messages_do_not_pile_up(memory):
    thread = memory.thread("t")
    thread.add(said("Be brief.", role="system") + said("hello"))
    memory.set_eviction(max_records=5)
    for day in range(3):
        thread.add(said(f"It is day {day}.", role="system") + said(*(f"ok {day} {n}" for n in range(4))))
        memory.evict()
    assert contents(thread) == ["Be brief.", "It is day 2.", "hello", "ok 2 2", "ok 2 3"]


def test_no_call_is_left_in_a_window_without_its_result(memory):
    thread = memory.thread("t")
    calls = [{"id": id, "type": "function", "function": {"name": "forecast", "arguments": "{}"}} for id in "ab"]
    call, *_ = thread.add(
        [
            {"role": "assistant", "content": None, "tool_calls": calls},
            {"role": "tool", "tool_call_id": "a", "content": "rain"},
            {"role": "tool", "tool_call_id": "b", "content": "snow"},
        ]
    )
    memory.pin(call.id)
    memory.set_eviction(max_records=2)
    assert contents(thread) == [None, "rain", "snow"]
    memory.pin(call.id, pinned=False)
    memory.evict()
    assert contents(thread) == []
