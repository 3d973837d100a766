"""What a model is sent, and what is stored, after a thread's messages were corrected or forgotten."""

import asyncio
import json

import openai
import pytest
from support import providers
from support.samples import said
from support.scripted import scripted_server

from remanent import InvalidInput

pytestmark = pytest.mark.behaviour
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
CALL = {"id": "c", "type": "function", "function": {"name": "f", "arguments": '{"q": 41}'}}
USE = {"type": "tool_use", "id": "c", "name": "f", "input": {"q": 41}}
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "s"}


def text(words):
    return {"type": "text", "text": words}


def contents(thread):
    return [message["content"] for message in thread.messages()]


@pytest.fixture
def server():
    with scripted_server(providers.says("Go on?")) as started:
        yield started


@pytest.fixture
def send(memory, server):
    client = openai.OpenAI(base_url=server.url, api_key="k")
    return lambda messages, thread="chat": memory.wrap(client, thread=thread).chat.completions.create(
        model="m", messages=messages
    )


@pytest.mark.parametrize("came_by", ["wrap", "add"])
@pytest.mark.parametrize("resent", ["as it was", "as it is"])
@pytest.mark.parametrize("change", ["update", "cut", "forget", "fork", "cut in a fork"])
def test_history_is_not_stored_again_after_a_change(memory, send, came_by, resent, change):
    thread = memory.thread("chat")
    history = said("I live in Lisbon. Plan my week.") + said("Go on?", role="assistant")
    send(history[:1]) if came_by == "wrap" else thread.add(history)
    memory.flush()
    first = memory.records(thread="chat")[0]
    if "fork" in change:
        thread = thread.fork("other")
    if change == "update":
        memory.update(first.id, "I live in Porto.")
    elif change != "fork":
        memory.forget(first.id if change == "forget" else memory.facts()[0].id)
    before = contents(thread)
    send((history if resent == "as it was" else thread.messages()) + said("next"), thread.name)
    assert contents(thread) == [*before, "next", "Go on?"]


def test_the_same_words_said_again_in_a_fork_are_new(memory, send):
    send(said("yes"))
    fork = memory.thread("chat").fork("other")
    send(fork.messages() + said("yes"), "other")
    assert contents(fork) == ["yes", "Go on?"] * 2


@pytest.mark.parametrize("change", ["forget", "update", "clear", "forget another"])
@pytest.mark.parametrize("budget", [80, 1000])
def test_a_tool_loop_keeps_its_context_until_some_of_it_is_erased(memory, server, change, budget):
    note = memory.remember("My doctor is Dr Okonkwo.\n" + "The doctor is kind to me. " * 12, kind="episodic")
    client = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k"), budget=budget)
    loop = [
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c", "content": "ok"},
    ]

    def prompt(rounds):
        client.chat.completions.create(model="m", messages=said("Who is my doctor?") + loop * rounds)
        return server.requests[-1].body["messages"][0]["content"]

    first = prompt(0)
    other, _ = memory.remember("Rain is due"), memory.remember("Who is my doctor? My doctor is new", pinned=True)
    assert "Okonkwo" in first and ("…" in first) == (budget == 80) and prompt(1) == first
    if change == "update":
        memory.update(note.id, "My doctor is Dr Peeters.")
    else:
        memory.clear() if change == "clear" else memory.forget(note.id if change == "forget" else other.id)
    assert prompt(2) == first if change == "forget another" else "Okonkwo" not in prompt(2)


@pytest.mark.parametrize("limit", [None, 3])
def test_a_session_gives_no_result_without_its_call_and_keeps_a_call_that_waits(memory, limit):
    from remanent.integrations.openai_agents import Session

    call = {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": "c", "output": "41"}
    thought, waiting = {"type": "reasoning", "id": "r", "summary": []}, call | {"call_id": "d"}
    session = Session(memory, "s")
    records = session.thread.add([*said("Look it up"), thought, call, result, waiting])
    assert asyncio.run(session.get_items(2)) == [result, waiting]
    memory.forget(records[2].id)
    assert asyncio.run(session.get_items(limit)) == [*said("Look it up"), waiting]


def test_forgetting_a_fact_cuts_only_its_words_from_a_message_and_its_forks(memory):
    thread = memory.thread("t")
    parts = [text("Look."), IMAGE, text("I live in Lisbon. What is this?")]
    thread.add([{"role": "user", "content": parts, "draft": "lisbon, photo", "client": "phone"}, *said("Well?")])
    memory.flush()
    forks = [fork := thread.fork("a"), fork.fork("b")]
    memory.forget(memory.facts()[0].id)
    parts[2] = text("[forgotten]. What is this?")
    left = [{"role": "user", "content": parts, "draft": "[forgotten]", "client": "phone"}, *said("Well?")]
    assert [each.messages() for each in (thread, *forks)] == [left] * 3 and memory.verify().ok


@pytest.mark.parametrize(
    "message",
    [
        {"role": "tool", "tool_call_id": "c", "content": "41"},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": [text("41"), IMAGE]}]},
        {"type": "function_call_output", "call_id": "c", "output": "41"},
        {"type": "function_call", "call_id": "c", "name": "f", "arguments": '{"q": 41}'},
        {"role": "assistant", "content": "Trying 41\nnow", "tool_calls": [CALL]},
        {"role": "assistant", "content": [THOUGHT, text("Trying 41"), USE]},
        {"role": "user", "content": [text("a"), IMAGE, text("b 41"), IMAGE, text("c")], "client": "phone"},
    ],
)
def test_a_correction_changes_only_the_words(memory, message):
    thread = memory.thread("t")
    [record] = thread.add([message])
    memory.update(record.id, record.text.replace("41", "42"))
    assert thread.messages() == [json.loads(json.dumps(message).replace("41", "42"))]


def test_a_correction_that_names_no_image_or_call_keeps_them(memory):
    thread = memory.thread("t")
    call = {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"}
    blocks = [[text("a"), IMAGE, text("b")], [THOUGHT, USE]]
    *records, bare = thread.add([*said(*blocks, role="assistant"), call])
    for record in records:
        memory.update(record.id, "new")
    with pytest.raises(InvalidInput, match="name"):
        memory.update(bare.id, "new")
    assert thread.messages() == [*said([text("new"), IMAGE], [THOUGHT, text("new"), USE], role="assistant"), call]
