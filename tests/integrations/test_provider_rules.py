"""Long conversations against a provider that binds thinking blocks and caches only at breakpoints."""

import json
from contextlib import contextmanager

import anthropic
import openai
import pytest
from support import chatting, providers
from support.samples import notes, said
from support.scripted import scripted_server
from support.serving import serving
from support.strict_provider import StrictProvider

from remanent.server.proxy import Upstream

TOLD = notes(20)
PROMPTS = [f"Tell me more on this: {each[: len(each) // 2]}" for each in TOLD]


@contextmanager
def client_of(memory, way, ask, provider):
    kind, path = (anthropic.Anthropic, "/anthropic") if ask is chatting.claude else (openai.OpenAI, "/openai/v1")
    with scripted_server(provider) as upstream:
        provider.requests = upstream.requests
        if way == "proxy":
            with serving(memory, upstream=Upstream.at(upstream.url, "k")) as server:
                yield kind(base_url=server.url + path, api_key=memory.grant("app", access=["read", "write"]).token)
        else:
            client = kind(base_url=upstream.url, api_key="k")
            yield memory.wrap(client) if way == "wrap" else client


@pytest.mark.parametrize("ask", [chatting.claude, chatting.chat, chatting.responses])
@pytest.mark.parametrize("way", ["wrap", "proxy"])
def test_twenty_turns_keep_the_cache_and_are_stored_once(memory, way, ask):
    memory.add(said(*TOLD), thread="earlier")
    memory.flush()
    with client_of(memory, "plain", ask, plain := StrictProvider()) as client:
        chatting.converse(ask, client, PROMPTS)
    with client_of(memory, way, ask, provider := StrictProvider()) as client:
        history = chatting.converse(ask, client, PROMPTS)
    assert plain.cached_share > 0.9 and provider.cached_share >= 0.9 * plain.cached_share
    assert sum("<remanent-memory>" in json.dumps(each.body) for each in provider.requests) >= 36
    assert len(memory.thread("chat").messages()) == len(history) == 80
    assert ask is not chatting.claude or provider.thoughts_received >= 20  # each turn's own goes with its tool's result


def test_thinking_stays_while_nothing_changes(memory):
    with client_of(memory, "wrap", chatting.claude, provider := StrictProvider()) as client:
        history = chatting.converse(chatting.claude, client, ["Hi", "How do volcanoes form?"])
    assert provider.requests[-1].body["messages"] == history[:-1]


def test_what_is_forgotten_in_the_middle_of_a_turn_is_not_sent_again(memory):
    note = memory.remember("My cat is called Biscuit")
    with client_of(memory, "wrap", chatting.claude, provider := StrictProvider()) as client:
        chatting.converse(chatting.claude, client, ["What is my cat called?"], lambda _: memory.forget(note.id))
    assert ["Biscuit" in json.dumps(each.body) for each in provider.requests] == [True, False]


@pytest.mark.behaviour
@pytest.mark.parametrize("way", ["window", "window by new handles", "summary", "tiers"])
def test_twenty_turns_through_a_window(memory, way):
    tiers = memory.tiers("chat", budget=1200)

    def thread():
        return memory.thread("chat") if "new" in way else tiers.thread

    with client_of(memory, "plain", chatting.claude, provider := StrictProvider()) as client:
        for number, prompt in enumerate(PROMPTS):
            thread().add(said(prompt))
            for _ in range(2):
                sent = tiers.prompt("Be brief.") if way == "tiers" else thread().window(900, compact=way == "summary")
                thread().add(chatting.ask_claude(client, getattr(sent, "system", "Be brief."), sent.messages))
            if number == 2:
                memory.forget(memory.records(thread="chat")[0].id)
            elif number % 5 == 0:
                tiers.set_block("human", prompt)
    assert len(provider.requests) == 40 and provider.thoughts_received >= 5
    assert sum("thinking" in json.dumps(each) for each in thread().messages()) == 40


@pytest.mark.parametrize("held_by", ["conversation", "previous_response_id"])
def test_a_conversation_that_the_provider_holds_gets_each_memory_once(memory, held_by):
    memory.remember("My cat is called Biscuit")
    with scripted_server(providers.says("Go on?")) as server:
        held = "conv_1" if held_by == "conversation" else openai.omit
        for text in ("What is my cat called?", "yes", "yes", "And what is my cat's name?"):
            client = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k"))
            reply = client.responses.create(model="m", input=text, **{held_by: held})
            held = held if held_by == "conversation" else reply.id
    assert json.dumps([each.body for each in server.requests]).count("Biscuit") == 1
    assert [each.text for each in memory.records(thread="chat")].count("yes") == 2


@pytest.mark.behaviour
def test_only_the_newest_turn_can_be_retried(memory):
    places = ["Lisbon", "Ghent", "Lisbon", "Lisbon", "Ghent", "Lisbon"]
    with scripted_server(providers.says("Noted.")) as server:
        create = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k")).chat.completions.create
        for place in places:
            create(model="m", messages=said(f"I live in {place}"))
    del places[3]
    assert [each.text for each in memory.records(thread="chat")] == [
        text for place in places for text in (f"I live in {place}", "Noted.")
    ]


def test_streams_that_overlap_and_a_reply_that_the_app_adds_too_are_stored_once(memory):
    with scripted_server(providers.says("Noted.")) as server:
        create = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k")).chat.completions.create
        for stream in [create(model="m", messages=said(text), stream=True) for text in ("One", "Two")]:
            list(stream)
        memory.thread("chat").add(create(model="m", messages=said("Three")))
    assert [each.text for each in memory.records(thread="chat")] == [
        "One",
        "Two",
        "Noted.",
        "Noted.",
        "Three",
        "Noted.",
    ]
