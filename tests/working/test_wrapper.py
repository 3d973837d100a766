import asyncio
import copy
import json

import anthropic
import openai
import pytest
from support import providers
from support.scripted import scripted_server

from remanent.cli.chat import preferred_name
from remanent.integrations.anthropic import MemoryTool

QUESTION = "What is my cat called?"
CLAUDE = {"model": "m", "max_tokens": 99}


def said(text, role="user"):
    return {"role": role, "content": text}


def recorded(memory):
    return [record.text for record in memory.records(thread="chat")]


def drain(manager):
    with manager as stream:
        return list(stream)


async def drain_async(stream):
    return [event async for event in await stream]


async def drain_manager(manager):
    async with manager as stream:
        return [event async for event in stream]


async def parse_raw(response):
    return await (await response).parse()


CALLS = {
    openai.OpenAI: [
        lambda c, m: c.chat.completions.create(model="m", messages=m),
        lambda c, m: c.with_options(timeout=60).chat.completions.parse(model="m", messages=iter(m)),
        lambda c, m: list(c.chat.completions.create(model="m", messages=m, stream=True)),
        lambda c, m: drain(c.chat.completions.stream(model="m", messages=m)),
        lambda c, m: c.chat.completions.with_raw_response.create(model="m", messages=m).parse(),
        lambda c, m: c.responses.create(model="m", input=m[-1]["content"]),
        lambda c, m: drain(c.responses.stream(model="m", input=m)),
    ],
    openai.AsyncOpenAI: [
        lambda c, m: c.chat.completions.create(model="m", messages=m),
        lambda c, m: drain_async(c.chat.completions.create(model="m", messages=m, stream=True)),
        lambda c, m: drain_async(c.responses.create(model="m", input=m, stream=True)),
    ],
    anthropic.Anthropic: [
        lambda c, m: c.messages.create(messages=m, **CLAUDE),
        lambda c, m: list(c.beta.messages.create(messages=m, stream=True, **CLAUDE)),
        lambda c, m: drain(c.messages.stream(messages=m, **CLAUDE)),
    ],
    anthropic.AsyncAnthropic: [
        lambda c, m: drain_manager(c.messages.stream(messages=m, **CLAUDE)),
        lambda c, m: parse_raw(c.messages.with_raw_response.create(messages=m, **CLAUDE)),
    ],
}


@pytest.mark.parametrize(("kind", "call"), [(kind, call) for kind, calls in CALLS.items() for call in calls])
def test_each_way_to_call_a_model_recalls_and_records(memory, kind, call):
    memory.remember("My cat is called Biscuit")
    messages = [said(QUESTION)]
    with scripted_server(providers.says("It is Biscuit.")) as server:
        client = memory.wrap(kind(base_url=server.url, api_key="k"))
        result = call(client, messages)
        assert asyncio.run(result) if asyncio.iscoroutine(result) else result

    assert isinstance(client, kind) and messages == [said(QUESTION)]
    assert "My cat is called Biscuit" in json.dumps(server.requests[0].body)
    assert recorded(memory) == [QUESTION, "It is Biscuit."]


@pytest.mark.behaviour
def test_each_message_is_recorded_once_and_the_start_of_the_prompt_stays(memory):
    memory.remember("My cat is called Biscuit")
    system, history = said("Be brief.", "system"), []
    with scripted_server(providers.says("Go on?")) as server:
        plain = openai.OpenAI(base_url=server.url, api_key="k")

        def send(messages):
            return (
                memory.wrap(plain).chat.completions.create(model="m", messages=[system, *messages]).choices[0].message
            )

        for text in (QUESTION, "yes", "yes"):
            history.append(said(text))
            history.append(send(history))
        send(history[:-1])  # a retry
        send([*history[3:], said("trimmed")])
        memory.forget(memory.records(thread="chat")[0].id)
        send([*history, said("no")])
        plain.chat.completions.create(model="m", messages=[said("not wrapped")])

    assert recorded(memory) == [
        "Go on?",
        *(text for each in ("yes", "yes", "trimmed", "no") for text in (each, "Go on?")),
    ]
    first, second, third = (request.body["messages"] for request in server.requests[:3])
    assert first[0] == system and first[1]["content"].startswith(f"{QUESTION}\n\n<remanent-memory>")
    assert third[:3] == second[:3] and second[1] == said(QUESTION)


@pytest.mark.behaviour
def test_what_was_forgotten_can_be_said_anew(memory):
    with scripted_server(providers.says("Go on?")) as server:
        create = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k")).chat.completions.create
        reply = create(model="m", messages=[said("yes")]).choices[0].message
        memory.forget(memory.records(thread="chat")[0].id)
        create(model="m", messages=[said("yes"), reply, said("yes")])
    assert recorded(memory) == ["Go on?", "yes", "Go on?"]


@pytest.mark.behaviour
def test_the_same_opening_hours_later_is_no_retry(memory, later):
    with scripted_server(providers.says("Sorry to hear.")) as server:
        create = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k")).chat.completions.create
        for seconds in (0, 60, 86_400, 0, 86_400):
            later(seconds)
            create(model="m", messages=[said("I slept badly")])
    assert recorded(memory) == ["I slept badly", "Sorry to hear."] * 3


@pytest.mark.behaviour
def test_the_context_repeats_nothing_that_the_request_holds(memory):
    history = [said("My cat is called Biscuit"), said("Nice.", "assistant")]
    memory.add([said("The cat came from a shelter")], thread="earlier")
    memory.add(history, thread="chat")
    with scripted_server(providers.says("Biscuit.")) as server:
        create = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k")).chat.completions.create
        for messages in (history, []):
            create(model="m", messages=[*messages, said("What is my cat called, and which shelter is it from?")])
    with_history, without = (request.body["messages"][-1]["content"] for request in server.requests)
    assert "from a shelter" in with_history and "Biscuit" not in with_history and "called Biscuit" in without
    assert memory.context("shelter") and not memory.space("empty").context("shelter")


@pytest.mark.behaviour
def test_a_whole_response_stands_for_its_messages(memory):
    with scripted_server(providers.says("It is Biscuit.")) as server:
        client = openai.OpenAI(base_url=server.url, api_key="k")
        completion = client.chat.completions.create(model="m", messages=[said(QUESTION)])
        for response in (completion, client.responses.create(model="m", input=QUESTION)):
            memory.add([said(QUESTION), response], thread="chat")
            assert [each.text for each in memory.thread("whole").add(response)] == ["It is Biscuit."]
    assert recorded(memory) == [QUESTION, "It is Biscuit."] * 2


@pytest.mark.behaviour
def test_the_same_words_on_another_image_are_another_message(memory):
    with scripted_server(providers.says("A bird.")) as server:
        client = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k"))
        for data in ("AAAA", "BBBB", "BBBB"):
            image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}
            client.chat.completions.create(model="m", messages=[said([image])])
    assert recorded(memory) == ["[image]", "A bird."] * 2


@pytest.mark.behaviour
def test_a_window_of_the_same_thread_is_not_recorded_again(memory):
    thread = memory.thread("chat")
    thread.add([said(f"Line {n} of the old talk", ("user", "assistant")[n % 2]) for n in range(61)])
    with scripted_server(providers.says("Noted.")) as server:
        client = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k"))
        client.chat.completions.create(model="m", messages=thread.window(300, compact=True).messages)
    assert recorded(memory)[60:] == ["Line 60 of the old talk", "Noted."]


@pytest.mark.behaviour
def test_a_streamed_tool_call_is_recorded_whole_and_a_dropped_stream_keeps_the_question(memory):
    with scripted_server(lambda request: providers.chat(request, call=("find", {"what": "cat"}))) as server:
        create = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k")).chat.completions.create
        with create(model="m", messages=[said("dropped")], stream=True) as stream:
            next(stream)
        list(create(model="m", messages=[said(QUESTION)], stream=True))
    *asked, reply = memory.thread("chat").messages()
    assert asked == [said("dropped"), said(QUESTION)]
    assert reply["tool_calls"][0]["function"] == {"name": "find", "arguments": '{"what": "cat"}'}


@pytest.mark.parametrize("stream", [False, True])
def test_a_memory_that_fails_loses_no_reply(memory, caplog, stream):
    with scripted_server(providers.says("Still here.")) as server:
        client = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k"))
        memory.close()
        reply = client.chat.completions.create(model="m", messages=[said(QUESTION)], stream=stream)
        parts = [chunk.choices[0].delta for chunk in reply] if stream else [reply.choices[0].message]
    assert "".join(part.content or "" for part in parts) == "Still here."
    assert "without memories" in caplog.text and "not recorded" in caplog.text


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("held_by_server", [False, True])
def test_the_tool_runner_with_context_editing_and_compaction(memory, stream, held_by_server):
    memory.remember("My cat is called Biscuit")
    thought = {"type": "thinking", "thinking": "Save it first.", "signature": "c2lnbmVk"}
    summary = {"type": "compaction", "content": "So far: the user asked about a cat."}
    save = providers.tool_use("memory", {"command": "create", "path": "/memories/cat.md", "file_text": "Asked of cat"})
    turns = iter([[thought, save], [summary, "Biscuit."], ["Bye."]])
    edits = {"edits": [{"type": "clear_tool_uses_20250919", "exclude_tools": ["memory"]}, {"type": "compact_20260112"}]}
    options = {"context_management": edits, "betas": ["context-management-2025-06-27", "compact-2026-01-12"], **CLAUDE}
    with scripted_server(lambda request: providers.claude(request, *next(turns))) as server:
        client = memory.wrap(anthropic.Anthropic(base_url=server.url, api_key="k"))
        last = client.beta.messages.tool_runner(
            messages=[said(QUESTION)],
            tools=[MemoryTool(memory)],
            stream=stream,
            **({} if held_by_server else {"thread": False}),
            cache_control={"type": "ephemeral"},
            **options,
        ).until_done()
        history = copy.deepcopy(memory.thread("chat").messages()[:3])
        history[2]["content"][0]["content"] = "[cleared]"
        client.beta.messages.create(messages=[*history, said(last.content, "assistant"), said("Thanks")], **options)

    first, second, third = (request.body for request in server.requests)
    question, context = first["messages"][0]["content"]
    assert question["cache_control"] and "Biscuit" in context["text"]
    assert second["messages"][-1]["content"][0]["type"] == "tool_result"
    assert len(second["messages"]) == 1 if held_by_server else second["messages"][0] == first["messages"][0]
    assert second["context_management"] == edits and summary.items() <= third["messages"][3]["content"][0].items()
    stored = memory.thread("chat").messages()
    assert len(stored) == 6 and stored[1]["content"] == [thought, save] and stored[3]["content"][0] == summary
    assert recorded(memory)[3:] == ["Biscuit.", "Thanks", "Bye."]
    assert memory.recall("asked", where={"form": "file"})[0].text == "Asked of cat"


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_chat_greets_a_returning_user_by_their_preferred_name(cli, provider):
    with scripted_server(providers.says("Noted.\x1b[2J")) as server:
        llm = ["--llm", f"{provider}:m@{server.url}"]
        first = cli("chat", *llm, input="I'm Margaret, but call me Peggy. My cat is called Biscuit.\n")
        second = cli("chat", *llm, input=f"{QUESTION}\n/exit\nunread\n")
    assert first.stdout == "Hello.\nNoted.\\x1b[2J\n" and second.stdout.startswith("Welcome back, Peggy.\n")
    assert "Biscuit" in json.dumps([each.body for each in server.requests if each.body.get("stream")][-1])


@pytest.mark.parametrize(
    ("turns", "name"),
    [
        (["Call me Sam", "My name is Samantha Okoro"], "Sam"),
        (["Call me Sam", "actually i go by sammy now"], "sammy"),
        (["Don't call me Bob, call me Dr. Reyes"], "Dr. Reyes"),
        (["My name is Zoë and I keep bees", "Call me tomorrow.", "call me Monday", "Call me a taxi"], "Zoë"),
        (["My sister's name is Ana"], None),
    ],
)
def test_the_preferred_name(memory, turns, name):
    for text in turns:
        memory.add([said(text), said("You can call me Claude.", "assistant")])
    assert preferred_name(memory) == name


def test_a_follow_up_gets_the_memories_of_the_turn_that_it_follows(memory):
    memory.add([said("My cat is called Miso."), said("Don't tell anyone why I need more money.")], thread="earlier")
    memory.flush()
    history = []
    with scripted_server(providers.says("I see.")) as server:
        create = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k"), thread="chat").chat.completions.create
        for text in (QUESTION, "are you sure?", "tell me more", "How do volcanoes form?"):
            history += [said(text)]
            history += [create(model="m", messages=history).choices[0].message]
    last_turns = [request.body["messages"][-1]["content"] for request in server.requests]
    assert ["Miso" in turn for turn in last_turns] == [True, True, True, False]
    assert "money" not in str(last_turns)
