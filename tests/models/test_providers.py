"""Against mocks with the limits and habits of real servers."""

import json

import pytest
from support import providers
from support.samples import notes, said
from support.scripted import scripted_server

from remanent import Memory, ModelError
from remanent.models.llm import TEXT, shape
from remanent.models.llm_providers import choose_llm
from remanent.text.tokens import count_tokens

REPLY = '{"summary": "They talked."}'


def ask(name, answer, times=1, data="x"):
    with scripted_server(answer) as server:
        llm = choose_llm(f"{name}:m@{server.url}")
        assert [llm.ask("Sum up.", data, shape(summary=TEXT), max_tokens=20) for _ in range(times)][-1]["summary"]
    return server.requests


def thinking(tokens):
    def answer(request):
        has_room = request.body["max_tokens"] > tokens
        if "/messages" in request.path:
            thought = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
            return (
                providers.claude(request, thought, REPLY)
                if has_room
                else providers.claude(request, thought, stop_reason="max_tokens")
            )
        reply = providers.chat(request, REPLY if has_room else "")
        reply["choices"][0]["finish_reason"] = "stop" if has_room else "length"
        return reply

    return answer


@pytest.mark.parametrize("name", ["anthropic", "ollama", "openai"])
def test_a_model_that_thinks_gets_room_and_a_cut_reply_is_called_that(name):
    assert len(ask(name, thinking(2000), times=2)) == 2 + (name == "openai")
    with pytest.raises(ModelError, match="used up its 8,020 tokens"):
        ask(name, thinking(50_000))


def test_a_server_without_json_schema_gets_json_object_from_then_on():
    def deepseek(request):
        if request.body["response_format"]["type"] == "json_schema":
            return 400, {"error": {"message": "This response_format type is unavailable now"}}
        return providers.chat(request, REPLY)

    kinds = [each.body["response_format"]["type"] for each in ask("openai", deepseek, times=2)]
    assert kinds == ["json_schema", "json_object", "json_object"]


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ({"message": "This model's maximum context length is 8192 tokens: Zanzibar"}, "longer than its context"),
        ({"message": "Your credit balance is too low: Zanzibar"}, "no credit"),
        ({"message": "Unsupported value: Zanzibar", "param": "temperature"}, "objects to `temperature`"),
        ({"message": "Zanzibar"}, "log has the reason"),
    ],
)
def test_a_refusal_names_its_cause_and_quotes_nothing(error, cause):
    with pytest.raises(ModelError, match=cause) as caught:
        ask("openai", lambda _: (400, {"error": error}))
    assert "Zanzibar" not in str(caught.value)


def test_no_prompt_is_longer_than_ollamas_context(folder):
    with (
        scripted_server(providers.says(REPLY)) as server,
        Memory(folder, llm=f"ollama:m@{server.url}", background=False) as memory,
    ):
        (thread := memory.thread("t")).add(
            said(*(f"{each} ({n})" for n in range(6) for each in notes(120)), role="assistant")
        )
        assert thread.window(8000, compact=True).summary
    assert 1000 < max(count_tokens(json.dumps(each.body["messages"])) for each in server.requests) < 3500
    with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
        ask("ollama", providers.says(REPLY), data="word " * 6000)


@pytest.mark.parametrize(("most", "status"), [(100, 400), (32, 413), (10, 400)])
def test_an_embedder_learns_its_servers_batch_size_and_e5_gets_its_prefixes(folder, most, status):
    def embed(request):
        if len(given := request.body["input"]) > most:
            return status, {"error": {"message": "Too many inputs"}}
        return {"data": [{"index": n, "embedding": [1, len(text) % 7, len(text) % 5]} for n, text in enumerate(given)]}

    with (
        scripted_server(embed) as server,
        Memory(folder, embedder=f"openai:intfloat/e5-small-v2@{server.url}") as memory,
    ):
        memory.add(said(*notes(120), role="assistant"))
        assert not memory.flush().pending
        memory.recall("Where do I live?")
    *passages, query = (each.body["input"] for each in server.requests)
    assert query == ["query: Where do I live?"] and all(
        text.startswith("passage: ") for each in passages for text in each
    )
    assert sum(len(each) > most for each in passages) <= 6
