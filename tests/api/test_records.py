import asyncio
import dataclasses
from datetime import UTC, datetime, timedelta

import anthropic.types
import openai.types.chat
import pytest
from langchain_core.load import dumpd
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_openai_messages,
    message_to_dict,
)
from support.samples import said, texts

from remanent import AsyncMemory, Conflict, InvalidInput, Memory, NotFound, StoreError
from remanent.api.operations import OPERATIONS

pytestmark = pytest.mark.behaviour


def test_messages_come_back_verbatim_and_in_order(memory):
    stored = memory.add(
        [
            {"role": "user", "name": "Ada", "content": " Hello\n there ", "at": "2024-03-01T09:00+01:00"},
            {"role": "assistant", "content": "Hi!", "metadata": {"tags": ["a"]}},
            {"role": "tool", "content": "42", "tool_call_id": "c"},
        ],
        thread="t",
    )
    assert memory.records(thread="t") == stored
    assert [(each.text, each.speaker, each.origin) for each in stored] == [
        (" Hello\n there ", "Ada", "user"),
        ("Hi!", "assistant", "assistant"),
        ("42", "tool", "tool"),
    ]
    assert stored[0].at == datetime(2024, 3, 1, 8, tzinfo=UTC)
    assert memory.get(stored[1].id).metadata == {"tags": ["a"]}
    with pytest.raises(dataclasses.FrozenInstanceError):
        stored[0].text = "changed"


def test_sdk_objects_and_blocks_are_read(memory):
    call = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
    stored = memory.add(
        [
            openai.types.chat.ChatCompletionMessage(role="assistant", tool_calls=[call]),
            {"role": "assistant", "content": [anthropic.types.TextBlock(type="text", text="Sunny")]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "12 C"}]},
        ]
    )
    assert texts(stored) == ['weather({"city": "Oslo"})', "Sunny", "12 C"]
    assert stored[2].origin == "tool"


@pytest.mark.parametrize("saved", [lambda each: each, lambda each: each.model_dump(), message_to_dict, dumpd])
def test_langchains_messages_keep_their_speakers(memory, saved):
    chat = [
        SystemMessage("Be brief."),
        HumanMessage("I live in Oslo"),
        AIMessage("", tool_calls=[{"id": "1", "name": "weather", "args": {"city": "Oslo"}}]),
        ToolMessage("12 C", tool_call_id="1"),
        AIMessageChunk("Mild."),
    ]
    assert [(each.speaker, each.origin, each.text) for each in memory.add(list(map(saved, chat)))] == [
        ("system", "assistant", "Be brief."),
        ("user", "user", "I live in Oslo"),
        ("assistant", "assistant", 'weather({"city": "Oslo"})'),
        ("tool", "tool", "12 C"),
        ("assistant", "assistant", "Mild."),
    ]
    memory.thread("t").add(list(map(saved, chat)))
    assert memory.thread("t").window(500).messages == convert_to_openai_messages(chat)


def test_a_retry_with_ids_adds_nothing(memory):
    batch = [{"role": "user", "content": "one", "id": 1}, {"role": "user", "content": "two", "id": 2}]
    assert memory.add(batch) == memory.add(batch) == memory.records()
    with pytest.raises(Conflict):
        memory.add([{"role": "user", "content": "three", "id": 1}])


@pytest.mark.parametrize(
    "bad",
    [
        {"role": "user"},
        {"role": "narrator", "content": "x"},
        {"role": "user", "content": 7},
        {"role": "user", "content": "x", "at": "next Tuesday"},
        {"role": "user", "content": "x" * 1_000_001},
        {"role": "user", "content": "x", "metadata": {"a": "x" * 70_000}},
        7,
    ],
    ids=range(7),
)
def test_a_batch_is_stored_whole_or_not_at_all(memory, bad):
    with pytest.raises(InvalidInput, match="Message 2"):
        memory.add([*said("fine"), bad])
    assert memory.records() == []


@pytest.mark.parametrize(
    "arguments",
    [{"text": " \n"}, {"text": None}, {"kind": "dream"}, {"at": "31/12/2024"}, {"ttl": -1}, {"metadata": [1]}],
)
def test_a_bad_note_is_refused(memory, arguments):
    with pytest.raises(InvalidInput):
        memory.remember(**{"text": "fine", **arguments})


def test_nul_and_lone_surrogates_become_replacement_characters(memory):
    record = memory.remember("a\0b \ud800 zebra", metadata={"k": "\udc00"})
    assert (memory.get(record.id).text, record.metadata) == ("a\ufffdb \ufffd zebra", {"k": "\ufffd"})


def test_a_time_without_a_zone_is_in_the_chosen_one(location):
    with Memory(location, timezone="Asia/Tokyo") as memory:
        assert memory.remember("x", at="2024-01-01T09:00").at == datetime(2024, 1, 1, tzinfo=UTC)


def test_an_update_is_searched_and_the_old_text_is_history(memory):
    record = memory.remember("The gate code word is heron")
    assert memory.update(record.id, "The gate code word is badger").id == record.id
    assert texts(memory.recall("heron")) == ["The gate code word is badger"]
    assert [(change.operation, change.text[-5:]) for change in memory.history(record.id)] == [
        ("add", "heron"),
        ("update", "adger"),
    ]


def test_a_forgotten_record_is_gone_and_the_log_still_verifies(memory):
    kept, gone = memory.remember("apples"), memory.remember("quinces")
    memory.update(gone.id, "medlars")
    assert memory.recall("medlars")[0].id == gone.id
    assert memory.forget(gone.id) == 1
    with pytest.raises(NotFound):
        memory.get(gone.id)
    assert [hit.id for hit in memory.recall("medlars")] == [kept.id]
    assert texts(memory.history(gone.id)) == [None, None, None]
    assert memory.verify().ok


def test_paging_survives_forgetting_the_last_record_seen(memory):
    stored = memory.add(said(*"abcde"))
    page = memory.records(limit=2)
    memory.forget(page[-1].id)
    assert memory.records(after=page[-1].id) == stored[2:]
    assert memory.records(newest_first=True, limit=2) == stored[:2:-1]


def test_spaces_match_exactly(memory):
    names = ["a_b", "a-b", "a_b2", "a%", "A_B", "a_b/c"]
    stored = {name: memory.space(name).remember(f"marker of {name}") for name in names}
    for name in names:
        assert (
            texts(memory.space(name).recall("marker")) == texts(memory.space(name).records()) == [f"marker of {name}"]
        )
    with pytest.raises(NotFound):
        memory.space("a-b").forget(stored["a_b"].id)


def test_clear_takes_one_space_whole_and_no_other(memory):
    for space in ("a", "ab"):
        memory.space(space).add(said(*(f"note {number}" for number in range(250))))
        assert memory.space(space).recall("note", effort="fast")
    assert memory.space("a").clear() == 250
    assert memory.space("a").records() == memory.space("a").recall("note") == []
    assert len(memory.space("ab").records()) == 250
    assert memory.space("a").verify().ok


def test_an_expired_record_is_hidden_at_once_and_then_erased(memory, later):
    record = memory.remember("parking on level nine", ttl=timedelta(hours=1))
    assert memory.recall("parking", effort="fast")
    memory.flush()
    later(3600)
    assert memory.recall("parking") == memory.records() == []
    memory.flush()
    assert memory.history(record.id)[-1].operation == "expire"


def test_secrets_are_masked_on_every_write_path(memory):
    secret = "ghp_" + "a1B2c3D4" * 4 + "e5F6"
    note = memory.remember(f"token {secret}", metadata={"deep": [{"k": secret}]})
    memory.add([{"role": "user", "content": secret, "name": secret, "metadata": {"password": "hunter2!x"}}])
    memory.update(note.id, f"now {secret}")
    everything = repr([memory.records(), memory.history(note.id)])
    assert secret[4:] not in everything and "hunter2" not in everything


def test_a_closed_memory_says_so(location):
    memory = Memory(location)
    memory.close()
    memory.close()
    with pytest.raises(StoreError, match="closed"):
        memory.remember("late")


def test_async_memory_mirrors_every_operation(location):
    async def scenario():
        async with AsyncMemory(location, space="ada") as memory:
            await asyncio.gather(*(memory.remember(f"note {word}") for word in ("oak", "elm", "ash")))
            return (await memory.recall("elm"))[0].text, await memory.space("other").records()

    assert asyncio.run(scenario()) == ("note elm", [])
    for name, operation in OPERATIONS.items():
        assert hasattr(AsyncMemory, name) == hasattr(Memory, name) != operation.is_transport


@pytest.mark.parametrize("name", ["add", "forget", "ask", "thread", "import_from"])
def test_pythons_errors_name_the_class_that_callers_know(memory, name):
    with pytest.raises(TypeError, match=rf"^Memory\.{name}\(\)|^missing a required"):
        getattr(memory, name)()
