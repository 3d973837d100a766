import asyncio
import json
import subprocess
import sys

import pytest
from support.samples import texts
from support.scripted import scripted_server
from support.strict_provider import StrictProvider

from integrations import runs

FACT, QUESTION = "My cat is called Biscuit", "What is my cat called?"
FRAMEWORKS = ["langchain", "langgraph", "agents", "pydantic_ai", "adk"]
VARIANTS = [
    "langchain_claude",
    "pydantic_ai_claude",
    "agents_session",
    "agents_session_wrap",
    "agents_chat_session_wrap",
]


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_fact_told_in_one_run_is_in_the_next_ones_request_in_a_new_process(memory, location, name):
    with scripted_server(StrictProvider()) as server:
        asyncio.run(getattr(runs, name)(memory, server.url, "first", [FACT]))
        command = [sys.executable, runs.__file__, name, location, server.url, "second", QUESTION]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "without memories" not in done.stderr, done.stderr
    assert all("Biscuit" in json.dumps(each.body) for each in server.requests[2:]) and len(server.requests) == 4
    memory.flush()
    assert texts(memory.facts()) == [FACT]


@pytest.mark.parametrize("name", FRAMEWORKS + VARIANTS)
def test_each_message_is_stored_once_and_the_context_stays_out_of_the_history(memory, name, caplog):
    memory.remember(FACT)
    prompts = [QUESTION, "yes", "yes", "What is the name of my cat?"]
    with scripted_server(provider := StrictProvider()) as server:
        history = asyncio.run(getattr(runs, name)(memory, server.url, "t", prompts))
    assert json.dumps(server.requests[-1].body).count("Biscuit") == 1 and "Biscuit" not in str(history)
    stored = [each.text for each in memory.records(form="message") if each.text not in ("weather({})", "Sunny.")]
    assert stored == [text for prompt in prompts for text in (prompt, "Noted.")]
    assert [thread.name for thread in memory.threads()] == ["t"]
    assert texts(memory.recall(QUESTION, k=50)).count(QUESTION) == 1
    assert not [each.message for each in caplog.records if each.name == "remanent"]
    assert provider.thoughts_received >= 4 * ("claude" in name)
    assert ("prompt_cache_breakpoint" in json.dumps(server.requests[-1].body)) == (
        "claude" not in name and name != "adk"
    )


@pytest.mark.parametrize("name", FRAMEWORKS[1:4])
def test_a_run_goes_ahead_without_its_memory(memory, name, caplog):
    memory.close()
    with scripted_server(StrictProvider()) as server:
        assert "Noted." in str(asyncio.run(getattr(runs, name)(memory, server.url, "t", [QUESTION])))
    assert "without memories" in caplog.text


def test_adks_service_keeps_users_apart_and_can_erase(memory):
    from google.adk.memory.memory_entry import MemoryEntry
    from google.genai.types import Content, Part

    from remanent.integrations.google_adk import MemoryService

    async def use(service):
        async def found(user):
            return (await service.search_memory(app_name="app", user_id=user, query=QUESTION)).memories

        await service.add_memory(
            app_name="app", user_id="ada", memories=[MemoryEntry(content=Content(parts=[Part(text=FACT)]))]
        )
        [entry] = await found("ada")
        assert FACT in entry.content.parts[0].text and not await found("bob") and memory.spaces() == ["app/ada"]
        await service.delete_memory(app_name="app", user_id="ada", memory_id=entry.id)
        assert not await found("ada")

    asyncio.run(use(MemoryService(memory)))
