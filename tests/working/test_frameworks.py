import asyncio
import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import providers
from support.scripted import scripted_server

from remanent import MissingExtra

FACT = "My cat is called Biscuit"


def model(request):
    """Knows nothing but what it is sent, and says that back."""
    if "/messages" not in request.path:
        return providers.says(json.dumps(request.body.get("messages") or request.body["input"]))(request)
    last = request.body["messages"][-1]["content"]
    if not isinstance(last, str):
        return providers.claude(request, json.dumps(last))
    command = {"command": "view"} if last.endswith("?") else {"command": "create", "file_text": last}
    return providers.claude(request, providers.tool_use("memory", {"path": "/memories/NOTES.md", **command}))


@pytest.mark.parametrize(
    ("framework", "signs"),
    [("langgraph", [f"stored: {FACT}", f"checkpointed: {FACT}"]), ("agents", [FACT]), ("claude", [FACT])],
)
def test_a_second_session_in_another_process_remembers_the_first(memory, location, framework, signs):
    with scripted_server(model) as server:
        for text in (FACT, "What is my cat called?"):
            command = [
                sys.executable,
                Path(__file__).with_name("one_session.py"),
                framework,
                location,
                server.url,
                text,
            ]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
    assert all(sign in done.stdout for sign in signs)
    assert FACT in [hit.text for hit in memory.recall("cat", effort="fast")] and memory.verify().ok


ITEMS = st.sampled_from(
    [
        {"role": "user", "content": "yes"},
        {
            "id": "__fake_id__",
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "a"}],
        },
        {"id": "__fake_id__", "type": "function_call", "call_id": "c", "name": "f", "arguments": '{ "a":1 }'},
        {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "gAAAA"},
        {"id": "only_a_reference"},
    ]
)
EXCHANGE = [
    {"type": "function_call", "call_id": "d", "name": "f", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "d", "output": [{"type": "input_image", "image_url": "data:,"}]},
]
STEPS = st.one_of(
    st.tuples(st.just("add_items"), st.lists(ITEMS, max_size=4) | st.just(EXCHANGE)),
    st.tuples(st.just("get_items"), st.none() | st.integers(-1, 3)),
    st.sampled_from([("pop_item",), ("get_items",), ("get_items",), ("clear_session",)]),
)


@pytest.mark.behaviour
@pytest.mark.local
@settings(max_examples=40)
@given(steps=st.lists(STEPS, min_size=8, max_size=20), limit=st.none() | st.just(2))
def test_the_session_does_what_the_sdks_own_does(fresh, steps, limit):
    from agents import SQLiteSession

    from remanent.integrations.openai_agents import Session

    async def run(session):
        return [await getattr(session, name)(*arguments) for name, *arguments in [*steps, ("get_items",)]]

    options = {"session_settings": {"limit": limit}}
    assert asyncio.run(run(Session(fresh(), "s", **options))) == asyncio.run(run(SQLiteSession("s", **options)))


@pytest.mark.parametrize(
    ("module", "package"), [("langgraph", "langgraph"), ("openai_agents", "agents"), ("anthropic", "anthropic")]
)
def test_an_integration_names_the_extra_that_it_needs(monkeypatch, module, package):
    for name in [package, *sys.modules]:
        if name.partition(".")[0] == package:
            monkeypatch.setitem(sys.modules, name, None)
        elif name.startswith("remanent.integrations."):
            monkeypatch.delitem(sys.modules, name)
    with pytest.raises(MissingExtra, match=module.replace("_", "-")):
        importlib.import_module(f"remanent.integrations.{module}")
