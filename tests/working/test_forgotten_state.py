"""Which checkpoints and items lose what is forgotten, and which stay as they are."""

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
    memory.forget(memory._transport.read_entries("item", ["ada"])[0].id)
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
def test_state_outside_the_thread_is_cut_only_if_it_quotes_the_message(memory, message, value, is_copy):
    Store(memory).put(("jobs",), "7", {"status": value})
    memory.thread("other").checkpoint({"status": value})
    memory.forget(memory.add(message, thread="t")[0].id)
    left = [*(item.value for item in Store(memory).search(())), memory.thread("other").resume().state]
    assert left == [{"status": value}] * 2 if not is_copy else message not in str(left)
    assert ("Bot: noted" in str(left)) == ("Bot: noted" in value)


@pytest.mark.parametrize("text", ["human", "Book the night train to Vienna."])
def test_a_graphs_message_goes_from_its_thread_and_its_copies_only(memory, text):
    graph = chat_graph(memory)
    tell(graph, "own", "Hello there")
    for thread in ("own", "same words"):
        tell(graph, thread, text)
    tell(graph, "unrelated", "Hello there")
    graph.checkpointer.copy_thread("own", "copy")
    [write] = [each for each in memory._transport.read_entries("write", ["own"], deep=True) if each.text == text]
    memory.forget(write.id)
    threads = ["own", "same words", "unrelated", "copy"]
    assert holding(graph, f"content='{text}'", threads) == ["same words"]
    assert holding(graph, "Hello there", threads) == ["own", "unrelated", "copy"]


def test_a_short_message_with_a_masked_secret_is_cut_with_the_secret(memory, secret):
    thread = memory.thread("t")
    [record] = thread.add(f"Use {secret}")
    thread.checkpoint({"last": f"Use {secret}"})
    memory.forget(record.id)
    assert thread.resume().state == {"last": "[forgotten]"}


def test_a_thread_that_was_told_the_same_keeps_its_checkpoint(memory):
    text = "What is the weather in Vienna?"
    for name in "ab":
        [record] = memory.thread(name).add(text)
        memory.thread(name).checkpoint({"last": text})
    memory.forget(record.id)
    assert [memory.thread(name).resume().state["last"] for name in "ab"] == [text, "[forgotten]"]


def test_a_forgotten_fact_is_cut_from_the_graphs_checkpoints_that_hold_its_message(memory):
    graph, text = chat_graph(memory), "I live in Lisbon and I play the oboe"
    tell(graph, "1", text)
    memory.add(said(text), thread="chat")
    memory.flush()
    memory.forget(memory.facts(about="Lisbon")[0].id)
    assert holding(graph, "Lisbon", ["1"]) == [] and holding(graph, "I play the oboe", ["1"]) == ["1"]


def said_in(graph, thread):
    return [message.content for message in graph.get_state(config(thread)).values["messages"]]


def test_forgetting_an_opening_yes_takes_one_message(memory):
    graph = chat_graph(memory)
    for text in ("yes", "Book the night train", "yes"):
        tell(graph, "1", text)
    memory.forget(next(each.id for each in memory.records(form="write") if each.text == "yes"))
    assert said_in(graph, "1") == ["Noted.", "Book the night train", "Noted.", "yes", "Noted."]
    tell(graph, "1", "Thanks")
    assert len(said_in(graph, "1")) == 7


def test_a_message_that_was_stored_and_then_given_to_a_graph_goes_from_both(memory):
    [stored] = memory.add("What is the weather in Vienna?")
    tell(graph := chat_graph(memory), "t", stored.text)
    memory.forget(stored.id)
    assert said_in(graph, "t") == ["Noted."]


def test_a_graph_that_asked_the_same_on_its_own_stays_whole_but_not_one_whose_node_stored_it(memory):
    text = "What is the weather in Vienna?"
    tell(other := chat_graph(memory), "other", text)

    def store(state):
        memory.add(state["messages"][-1].content)
        return {"messages": [("ai", "Noted.")]}

    builder = StateGraph(MessagesState).add_node(store).add_edge(START, "store")
    tell(storing := builder.compile(checkpointer=Checkpointer(memory)), "storing", text)
    memory.forget(memory.records(form="message")[0].id)
    assert said_in(other, "other") == [text, "Noted."] and said_in(storing, "storing") == ["Noted."]


def test_a_popped_message_can_still_be_forgotten_from_a_checkpoint(memory):
    thread = memory.thread("t")
    [record] = thread.add("My hideout is the old lighthouse")
    thread.checkpoint({"step": 2, "log": f"They said: {record.text}. Then they left."})
    thread.pop()
    assert "lighthouse" in str(thread.resume().state)
    memory.forget(record.id)
    assert thread.resume().state == {"step": 2, "log": "They said: [forgotten]. Then they left."}


@pytest.mark.parametrize("how", ["clear", "forget"])
def test_what_is_said_again_after_an_erasure_is_indexed_again(memory, how):
    graph, text = chat_graph(memory), "My cat is Biscuit."
    for _ in range(2):
        tell(graph, "1", text)
    [write] = [each for each in memory._transport.read_entries("write", deep=True) if each.text == text]
    memory.clear() if how == "clear" else memory.forget(write.id)
    tell(graph, "1", text)
    assert texts(memory._transport.read_entries("write", deep=True)).count(text) == 1
