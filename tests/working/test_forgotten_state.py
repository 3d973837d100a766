"""Which checkpoints and items go with what is forgotten, and which stay."""

import pytest
from langgraph.graph import START, MessagesState, StateGraph
from support.samples import said, texts

from remanent.integrations.langgraph import Checkpointer, Store

pytestmark = pytest.mark.behaviour


def chat_graph(memory):
    builder = StateGraph(MessagesState).add_node("reply", lambda _: {"messages": [("ai", "Noted.")]})
    return builder.add_edge(START, "reply").compile(checkpointer=Checkpointer(memory))


def config(thread):
    return {"configurable": {"thread_id": thread}}


def tell(graph, thread, text):
    graph.invoke({"messages": [("user", text)]}, config(thread))


def holding(graph, text, threads):
    return [thread for thread in threads if text in repr(list(graph.get_state_history(config(thread))))]


def test_forgetting_an_item_takes_no_other_item(memory):
    store = Store(memory)
    for user, text in {"ada": "Allergic to peanuts", "bob": "Allergic to peanuts and eggs"}.items():
        store.put((user,), "food", {"text": text})
    store.put(("cy",), "food", {"text": "Allergic to peanuts"})
    memory.forget(memory.read_entries("item", ["ada"])[0].id)
    assert {item.namespace for item in store.search(())} == {("bob",), ("cy",)}


@pytest.mark.parametrize(
    ("message", "value", "is_copy"),
    [
        ("done", "done", False),
        ("thank you", "thank you", False),
        ("allergic to peanuts", "allergic to peanuts, eggs and milk", False),
        ("allergic to peanuts", "Bob is allergic to peanuts", False),
        ("allergic to peanuts", "allergic to peanuts", True),
        ("allergic to peanuts", "Ada: allergic to peanuts\nBot: noted", True),
        ("Room 4711", "Room 4711", True),
    ],
)
def test_state_outside_the_thread_goes_only_if_it_quotes_the_message(memory, message, value, is_copy):
    Store(memory).put(("jobs",), "7", {"status": value})
    memory.thread("other").checkpoint({"status": value})
    memory.forget(memory.add(message, thread="t")[0].id)
    left = [*Store(memory).search(()), *memory.thread("other").checkpoints()]
    assert len(left) == (0 if is_copy else 2)


@pytest.mark.parametrize("text", ["human", "Book the night train to Vienna."])
def test_a_graphs_message_goes_from_its_thread_and_its_copies_only(memory, text):
    graph = chat_graph(memory)
    tell(graph, "own", "Hello there")
    for thread in ("own", "same words"):
        tell(graph, thread, text)
    tell(graph, "unrelated", "Hello there")
    graph.checkpointer.copy_thread("own", "copy")
    [write] = [each for each in memory.read_entries("write", ["own"], deep=True) if each.text == text]
    memory.forget(write.id)
    threads = ["own", "same words", "unrelated", "copy"]
    assert holding(graph, f"content='{text}'", threads) == ["same words"]
    assert holding(graph, "Hello there", threads) == ["own", "unrelated", "copy"]


def test_a_short_message_with_a_masked_secret_takes_its_threads_checkpoint(memory, secret):
    thread = memory.thread("t")
    [record] = thread.add(f"Use {secret}")
    thread.checkpoint({"last": f"Use {secret}"})
    memory.forget(record.id)
    assert thread.checkpoints() == []


def test_a_thread_that_was_told_the_same_keeps_its_checkpoint(memory):
    text = "What is the weather in Vienna?"
    for name in "ab":
        [record] = memory.thread(name).add(text)
        memory.thread(name).checkpoint({"last": text})
    memory.forget(record.id)
    assert [len(memory.thread(name).checkpoints()) for name in "ab"] == [1, 0]


def test_a_forgotten_fact_takes_the_graphs_checkpoints_that_hold_its_message(memory):
    graph, text = chat_graph(memory), "I live in Lisbon and I play the oboe"
    tell(graph, "1", text)
    memory.add(said(text), thread="chat")
    memory.flush()
    memory.forget(memory.facts(about="Lisbon")[0].id)
    assert holding(graph, "Lisbon", ["1"]) == []


@pytest.mark.parametrize("how", ["clear", "forget"])
def test_what_is_said_again_after_an_erasure_is_indexed_again(memory, how):
    graph, text = chat_graph(memory), "My cat is Biscuit."
    for _ in range(2):
        tell(graph, "1", text)
    [write] = [each for each in memory.read_entries("write", deep=True) if each.text == text]
    memory.clear() if how == "clear" else memory.forget(write.id)
    tell(graph, "1", text)
    assert texts(memory.read_entries("write", deep=True)).count(text) == 1
