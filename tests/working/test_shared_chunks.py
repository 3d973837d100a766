"""Checkpoints share the chunks of their long lists, and behave as if each were stored whole."""

import random

import pytest
from langchain_core.messages import HumanMessage, RemoveMessage
from langgraph.checkpoint.conformance.test_utils import generate_checkpoint, generate_config
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer
from langgraph.graph import START, MessagesState, StateGraph
from support.samples import WordEmbedder, rare, traces

from remanent import Memory, RemanentWarning
from remanent.integrations.langgraph import Checkpointer
from remanent.store import reading
from remanent.working import chunks

THREAD = {"configurable": {"thread_id": "t"}}
LINES = [f"Please look up {rare(number)} for me" for number in range(100, 108)]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "SIZE", 500)


def chat(memory, lines=(), thread=THREAD, **options):
    builder = StateGraph(MessagesState).add_node("reply", lambda _: {"messages": [("ai", "Noted.")]})
    graph = builder.add_edge(START, "reply").compile(checkpointer=Checkpointer(memory, **options))
    for line in lines:
        graph.invoke({"messages": [("user", line)]}, thread, durability="sync")
    return graph


def asked(graph, config=THREAD):
    return [each.content for each in graph.get_state(config).values["messages"] if each.type == "human"]


def history(graph, config=THREAD):
    return [[each.content for each in state.values["messages"]] for state in graph.get_state_history(config)]


def forget_write(memory, text):
    memory.forget(next(each.id for each in memory.records(form="write") if each.text == text))


def test_ten_times_the_turns_take_ten_times_the_disk_and_reading(tmp_path, monkeypatch):
    read, checked = [], reading.checked

    def counted(transaction, space, rows, **options):
        read.extend(len(row[-1]) for row in rows)
        return checked(transaction, space, rows, **options)

    def cost(turns):
        with Memory(tmp_path / str(turns), embedder=WordEmbedder(), background=False) as memory:
            graph = chat(memory, [f"Turn number {number}" for number in range(turns)])
            read.clear()
            assert len(graph.checkpointer.get(THREAD)["channel_values"]["messages"]) == 2 * turns
        return sum(file.stat().st_size for file in (tmp_path / str(turns)).iterdir()), len(read), sum(read)

    monkeypatch.setattr(reading, "checked", counted)
    for small, large in zip(cost(30), cost(300), strict=True):
        assert 0 < large <= 12 * small


@pytest.mark.behaviour
def test_any_tree_of_checkpoints_comes_back_exactly_whichever_are_deleted(memory, small_chunks):
    saver, choose, stored = Checkpointer(memory), random.Random(0), {}
    changes = [lambda old: old, lambda old: old[1:], lambda old: old[:-2], lambda old: [*old[:3], None, *old[4:]]]
    for number in range(60):
        parent = choose.choice([*stored][-3:] or [None])
        values = {"a": [], "b": []} | stored.get(parent, {})
        for name in "ab":
            old = choose.choice(changes)(values[name]) if choose.random() < 0.2 else values[name]
            values[name] = [*old, {number: choose.randbytes(150)}]
        id = parent if number % 9 == 8 else f"{number:03}"
        checkpoint = generate_checkpoint(checkpoint_id=id, channel_values=values)
        saver.put(generate_config("t", checkpoint_id=parent), checkpoint, {"run_id": id}, {})
        stored[id] = values
        if number % 4 == 3:
            saver.delete_for_runs([doomed := choose.choice([*stored])])
            del stored[doomed]
    assert {each.checkpoint["id"]: each.checkpoint["channel_values"] for each in saver.list(THREAD)} == stored
    assert memory.records(form="chunk")
    saver.delete_for_runs([*stored])
    assert memory.records(form="chunk") == [] and memory.verify().ok


@pytest.mark.behaviour
def test_a_fork_and_a_copy_outlast_what_they_came_from(memory, small_chunks):
    graph, copy = chat(memory, LINES), {"configurable": {"thread_id": "copy"}}
    past = next(each for each in graph.get_state_history(THREAD) if len(each.values["messages"]) == 8 and not each.next)
    graph.invoke({"messages": [("user", "Another way")]}, past.config)
    before = history(graph)
    graph.checkpointer.copy_thread("t", "copy")
    graph.checkpointer.prune(["t"])
    assert asked(graph) == [*LINES[:4], "Another way"] and len(history(graph)) == 1
    graph.checkpointer.delete_thread("t")
    assert history(graph, copy) == before
    graph.checkpointer.delete_thread("copy")
    assert memory.records(form="chunk") == []


def test_pruning_erases_a_message_that_the_graph_had_removed(memory, folder, small_chunks):
    graph = chat(memory, LINES)
    graph.update_state(THREAD, {"messages": [RemoveMessage(graph.get_state(THREAD).values["messages"][4].id)]})
    graph.checkpointer.prune(["t"])
    memory.flush()
    assert asked(graph) == [*LINES[:2], *LINES[3:]] and traces(folder, [rare(102)]) == []


@pytest.mark.parametrize("number", [0, 3, 7])
def test_forget_cuts_one_message_from_every_checkpoint_and_from_the_disk(memory, folder, small_chunks, number):
    graph = chat(memory, LINES)
    expected = [[text for text in each if text != LINES[number]] for each in history(graph)]
    forget_write(memory, LINES[number])
    memory.flush()
    assert history(graph) == expected and traces(folder, [rare(100 + number)]) == []
    assert asked(chat(memory, ["Go on"])) == [*LINES[:number], *LINES[number + 1 :], "Go on"]


@pytest.mark.behaviour
@pytest.mark.parametrize("nth", [0, 2, 4])
def test_a_repeated_yes_is_counted_over_all_chunks(memory, small_chunks, nth):
    lines, yeses = [text for line in LINES[:5] for text in (line, "yes")], []
    for line in lines:
        yeses += memory.thread("t").add(line) if line == "yes" else []
        graph = chat(memory, [line])
    memory.forget(yeses[nth].id)
    assert asked(graph) == [*lines[: 2 * nth + 1], *lines[2 * nth + 2 :]]


def test_messages_that_were_written_together_go_though_they_lie_in_different_chunks(memory, folder, small_chunks):
    graph = chat(memory, LINES)
    [both] = memory.thread("t").add(f"{LINES[1]}\n{LINES[5]}")
    memory.forget(both.id)
    assert asked(graph) == [line for line in LINES if line not in both.text]
    assert not any(line in both.text for each in history(graph) for line in each)


def test_a_chunk_that_cannot_be_cut_takes_its_checkpoints_however_long_the_chain(memory, folder, monkeypatch):
    monkeypatch.setattr(chunks, "SIZE", 1)
    saver, config, log = Checkpointer(memory), generate_config("t"), []
    for number in range(520):
        log = [*log, LINES[0].encode() if number == 2 else number]
        config = saver.put(
            config, generate_checkpoint(checkpoint_id=f"{number:03}", channel_values={"log": log}), {}, {}
        )
    memory.forget(memory.thread("t").add(LINES[0])[0].id)
    memory.flush()
    assert [each.checkpoint["channel_values"]["log"] for each in saver.list(THREAD)] == [[0, 1], [0]]
    assert traces(folder, [rare(100)]) == []


def test_forgetting_checkpoints_takes_their_chunks(memory, small_chunks):
    chat(memory, LINES)
    for record in memory.records(form="checkpoint"):
        memory.forget(record.id)
    assert memory.records(form="chunk") == []


def test_a_thread_of_whole_checkpoints_goes_on_in_chunks(memory, monkeypatch):
    chat(memory, LINES[:4])
    assert memory.records(form="chunk") == []
    monkeypatch.setattr(chunks, "SIZE", 500)
    graph = chat(memory, LINES[4:])
    forget_write(memory, LINES[0])
    assert asked(graph) == LINES[1:] and LINES[0] not in repr(history(graph)) and memory.records(form="chunk")


def test_encrypted_checkpoints_stay_whole(memory, small_chunks):
    class Reversing:
        def encrypt(self, plain):
            return "reversed", plain[::-1]

        def decrypt(self, name, sealed):
            return sealed[::-1]

    assert asked(chat(memory, LINES, serde=EncryptedSerializer(Reversing()))) == LINES
    assert memory.records(form="chunk") == []


def test_a_checkpoint_that_lacks_a_chunk_is_withheld_and_its_thread_can_be_deleted(memory, small_chunks):
    graph = chat(memory, LINES)
    with memory._transport._scope.change() as ledger:
        ledger.erase([memory.records(form="chunk")[2].id])
    with pytest.warns(RemanentWarning, match="is missing"):
        left = asked(graph)
    assert left == LINES[: len(left)] != LINES
    graph.checkpointer.delete_thread("t")
    assert memory.records(form="chunk") == []


@pytest.mark.parametrize("deletes", [False, True])
def test_a_copy_that_went_on_keeps_its_messages_and_loses_the_forgotten_one(memory, tmp_path, small_chunks, deletes):
    def hand_over(name):
        memory.export(tmp_path / name, unencrypted=True)
        other.import_from(tmp_path / name)

    [told] = memory.thread("t").add(LINES[1])
    graph = chat(memory, LINES[:5])
    with Memory(tmp_path / "other", background=False) as other:
        hand_over("first.remanent")
        assert history(chat(other)) == history(graph)
        theirs = chat(other, LINES[5:])
        if deletes:
            graph.checkpointer.delete_thread("t")
        memory.forget(told.id)
        hand_over("second.remanent")
        other.flush()
        assert asked(theirs) == [LINES[0], *LINES[2:]] and traces(tmp_path / "other", [rare(101)]) == []


def test_a_bundle_brings_a_thread_into_a_space_that_is_in_use(memory, tmp_path, small_chunks):
    graph, other = chat(memory, LINES), memory.space("other")
    graph.update_state(
        THREAD, {"messages": [HumanMessage("Reworded", id=graph.get_state(THREAD).values["messages"][6].id)]}
    )
    forget_write(memory, LINES[0])
    other.remember("The gate is blue")
    memory.export(tmp_path / "all.remanent", unencrypted=True)
    other.import_from(tmp_path / "all.remanent")
    assert history(chat(other)) == history(graph)
