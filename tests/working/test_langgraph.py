import asyncio
from datetime import UTC, datetime
from itertools import chain
from typing import Annotated, TypedDict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.checkpoint.conformance.test_utils import generate_checkpoint, generate_config
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import GetOp, PutOp
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt

from remanent import AsyncMemory, InvalidInput
from remanent.integrations.langgraph import Checkpointer, Store
from remanent.working import chunks

THREAD = {"configurable": {"thread_id": "t"}}


def graph_of(state, node, memory):
    return StateGraph(state).add_node("node", node).add_edge(START, "node").compile(checkpointer=Checkpointer(memory))


@pytest.mark.behaviour
@pytest.mark.local
@pytest.mark.parametrize("chunk_size", [chunks.SIZE, 1])
def test_the_conformance_suite_passes_with_its_optional_checks(fresh, monkeypatch, chunk_size):
    monkeypatch.setattr(chunks, "SIZE", chunk_size)

    @checkpointer_test(name="Remanent")
    async def checkpointer():
        yield Checkpointer(fresh())

    report = asyncio.run(validate(checkpointer))
    results = report.results.values()
    assert [failure for result in results for failure in result.failures] == []
    assert all(result.detected and result.passed for result in results)
    assert sum(result.tests_passed for result in results) >= 81


@pytest.mark.behaviour
def test_a_graph_resumes_exactly_while_only_masked_text_is_found(memory, secret):
    def ask(_state):
        return {"messages": [("ai", f"Approved by {interrupt('Who approves?')}")]}

    request = f"Deploy the heron service with {secret}"
    graph_of(MessagesState, ask, memory).invoke({"messages": [("user", request)]}, THREAD)
    graph = graph_of(MessagesState, ask, memory)
    messages = graph.invoke(Command(resume="Ada"), THREAD)["messages"]

    assert [message.content for message in messages] == [request, "Approved by Ada"]
    hit = memory.recall("heron", effort="fast")[0]
    assert hit.text.startswith("Deploy the heron") and hit.origin == "user" and secret not in repr(memory.records())
    memory.forget(hit.id)
    assert "heron" not in repr(list(graph.get_state_history(THREAD)))
    graph.checkpointer.delete_thread("t")
    assert memory.records() == [] and memory.verify().ok


@pytest.mark.behaviour
def test_pruning_keeps_what_a_delta_channel_is_rebuilt_from(memory):
    class State(TypedDict):
        log: Annotated[list, DeltaChannel(lambda log, writes: [*log, *chain(*writes)], snapshot_frequency=5)]

    graph = graph_of(State, lambda _: {"log": ["reply"]}, memory)
    for number in range(4):
        graph.invoke({"log": [number]}, THREAD)
    before, count = graph.get_state(THREAD).values, len(list(graph.get_state_history(THREAD)))
    graph.checkpointer.prune(["t"])
    assert graph.get_state(THREAD).values == before and len(before["log"]) == 8
    assert 1 < len(list(graph.get_state_history(THREAD))) < count


@pytest.mark.behaviour
def test_the_latest_checkpoint_is_the_greatest_in_whatever_order_they_came(memory):
    saver = Checkpointer(memory)
    for id in "bca":
        saver.put(generate_config("t"), generate_checkpoint(checkpoint_id=id), {}, {})
    assert saver.get(THREAD)["id"] == "c"


LABELS = st.lists(st.sampled_from(["a", "ab", "a_b"]), max_size=3).map(tuple)
PATTERNS = st.none() | st.lists(st.sampled_from(["a", "ab", "*"]), max_size=2).map(tuple)
NAMESPACES, KEYS, NUMBERS = LABELS.filter(bool), st.sampled_from(["k", "", "k/é"]), st.integers(0, 2)
FIELDS = {"tags": st.lists(NUMBERS, max_size=1), "inner": st.fixed_dictionaries({"x": NUMBERS})}
VALUES = st.fixed_dictionaries({"n": NUMBERS}, optional=FIELDS)
COMPARISONS = st.dictionaries(st.sampled_from(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]), NUMBERS, min_size=1)
PUTS = st.tuples(st.just("put"), NAMESPACES, KEYS, VALUES)
OPERATIONS = st.one_of(
    PUTS,
    st.tuples(st.sampled_from(["get", "delete"]), NAMESPACES, KEYS),
    st.tuples(st.just("search"), LABELS, st.fixed_dictionaries({}, optional={"n": NUMBERS | COMPARISONS, **FIELDS})),
    st.tuples(st.just("list"), PATTERNS, PATTERNS, st.none() | st.integers(1, 3), NUMBERS),
)


def perform(store, name, *arguments):
    """Less the deliberate differences: the order of results without a query, and times."""
    if name == "list":
        prefix, suffix, depth, offset = arguments
        return store.list_namespaces(prefix=prefix, suffix=suffix, max_depth=depth, offset=offset, limit=3)
    if name == "search":
        pages = (store.search(arguments[0], filter=arguments[1], limit=7, offset=offset) for offset in (0, 7, 14, 21))
        return sorted(((item.namespace, item.key), item.value, item.score) for page in pages for item in page)
    item = getattr(store, name)(*arguments)
    return item and (item.namespace, item.key, item.value)


@pytest.mark.behaviour
@pytest.mark.local
@given(st.lists(PUTS, min_size=4, max_size=10), st.lists(OPERATIONS, min_size=6, max_size=14))
def test_the_store_does_what_langgraphs_own_does(fresh, puts, operations):
    reference, ours = InMemoryStore(), Store(fresh())
    for operation in [*puts, *operations, ("search", (), None), ("list", None, None, None, 0)]:
        assert perform(ours, *operation) == perform(reference, *operation), operation
        for namespace in [each for each, items in reference._data.items() if not items]:
            del reference._data[namespace]  # deliberately, a namespace without items is not listed


@pytest.mark.behaviour
def test_the_deliberate_differences_from_langgraphs_store(memory):
    store = Store(memory)
    _, first = store.batch([PutOp(("a",), "k", {"day": "2026-03-01"}), GetOp(("a",), "k")])
    store.put(("a",), "other", {})
    store.put(("a",), "k", {"day": "2026-04-01"})
    assert store.get(("a",), "k").created_at == first.created_at < store.get(("a",), "k").updated_at
    assert [item.key for item in store.search(("a",))] == ["k", "other"]
    assert [item.key for item in store.search(("a",), filter={"day": {"$gt": "2026-03-15"}})] == ["k"]
    with pytest.raises(InvalidInput, match=r"\$in"):
        store.search(("a",), filter={"day": {"$in": []}})


@pytest.mark.behaviour
def test_a_search_ranks_within_its_namespace_and_a_filter_never_shortens_it(memory):
    store = Store(memory)
    store.batch([PutOp(("u", "ada"), str(n), {"text": f"Pizza order {n}", "n": n}) for n in range(60)])
    store.put(("u", "ada"), "pet", {"text": "My puppy is called Rex", "aside": "zeppelin", "n": -1}, index=["text"])
    store.put(("u", "ada"), "hidden", {"text": "dog dog dog", "n": -2}, index=False)
    store.put(("u", "ada2"), "pet", {"text": "My dog is called Fido"})
    memory.flush()

    found = store.search(("u", "ada"), query="What is my dog's name?", limit=100)
    assert (found[0].key, len(found), found[-1].key, found[-1].score) == ("pet", 62, "hidden", None)
    assert found[0].score > found[1].score
    assert [each.key for each in store.search(("u",), query="pizza", filter={"n": -1}, limit=1)] == ["pet"]
    assert not any("zeppelin" in record.text for record in memory.records())


def test_values_come_back_exactly_and_old_ones_are_erased(folder, secret):
    value = {"password": "hunter2!x", "note": f"use {secret}", "when": datetime.now(UTC), "raw": b"\0", "by": {1: 2}}

    async def use():
        async with AsyncMemory(folder) as memory:
            store = Store(memory)
            await store.aput(("a",), "k", {"note": "quillwort"})
            await store.aput(("a",), "k", value)
            await memory.flush()
            return await store.aget(("a",), "k"), repr(await memory.records())

    item, shown = asyncio.run(use())
    assert item.value == value and secret not in shown and "hunter2" not in shown
    assert not any(b"quillwort" in file.read_bytes() for file in folder.iterdir() if file.is_file())


@pytest.mark.behaviour
def test_an_item_expires_so_many_minutes_after_it_was_last_read(memory, later):
    store = Store(memory, ttl={"default_ttl": 10})
    for key in ("read", "peeked"):
        store.put(("a",), key, {"text": key})
    store.put(("b",), "lasting", {}, ttl=None)
    later(6 * 60)
    written = store.get(("a",), "read").updated_at
    store.get(("a",), "peeked", refresh_ttl=False)
    later(6 * 60)
    assert [(item.key, item.updated_at) for item in store.search(("a",))] == [("read", written)]
    later(11 * 60)
    assert store.get(("a",), "read") is None and store.list_namespaces() == [("b",)]
