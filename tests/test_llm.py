import json
import time

import pytest
from support.samples import said, texts
from support.scripted import scripted_server

from remanent import InvalidInput, Memory, ModelError, RemanentWarning

pytestmark = pytest.mark.behaviour


def replying(*facts):
    def model(prompt):
        model.prompts.append(prompt)
        return {"facts": [{"quote": quote, "fact": fact, "replaces": replaces} for quote, fact, replaces in facts]}

    model.prompts = []
    return model


def test_a_model_finds_what_the_words_alone_do_not(location):
    with Memory(location) as memory:
        memory.add(said("I shoot with a Nikon."), at="2025-01-01")
        memory.flush()
    model = replying(("put the money into a Fujifilm", "The user owns a Fujifilm camera.", 1))
    with Memory(location, llm=model) as memory:
        memory.add(
            said("Sold the whole kit and put the money into a Fujifilm. My password is Xk29!vvq7"), at="2025-02-01"
        )
        status = memory.flush()
        assert "Nikon" not in str(texts(memory.facts())) and "Fujifilm" in str(texts(memory.facts()))
        assert status.llm_calls == 1 and status.llm_input_tokens > status.llm_output_tokens > 0
    assert "Xk29" not in model.prompts[0]


def test_a_model_reads_other_languages(location):
    with Memory(location, llm=replying(("Ich wohne in Bremen", "The user lives in Bremen.", 0))) as memory:
        assert any("Bremen" in fact.text for fact in memory.analyze("Ich wohne in Bremen."))


@pytest.mark.parametrize(
    ("message", "invented"),
    [
        ("ok thanks", ("ok thanks", "The user is a dentist from Ohio.", 0)),
        ("The weather in Hull turned grim", ("I am a dentist", "The user is a dentist.", 0)),
        ("The weather in Hull turned grim", ("weather in Hull", "The user lives in Hull with Maria.", 0)),
        ("The weather turned grim. What if I lived in Rome?", ("I lived in Rome", "The user lives in Rome.", 1)),
        ("My sister lives in Rome", ("lives in Rome", "The user lives in Rome.", 1)),
        ("I don't live in Rome", ("live in Rome", "The user lives in Rome.", 1)),
        ("I love Rome", ("I love Rome", "The user loves Rome.", 1)),
    ],
)
def test_an_invention_is_rejected_and_retires_nothing(location, message, invented):
    with Memory(location, llm=replying(invented)) as memory:
        memory.remember("I live in Leeds", at="2025-01-01")
        memory.analyze(message)
        facts = texts(memory.facts())
    assert "I live in Leeds" in facts
    assert not any(word in fact for fact in facts for word in ("dentist", "Maria", "user lives in Rome"))


@pytest.mark.parametrize(
    "reply", ["", "Sure! Here you go", '{"facts": [{"quote": 1}]}', "[" * 5000, RuntimeError("down")], ids=range(5)
)
def test_a_senseless_reply_loses_nothing_and_shows_in_the_status(location, reply):
    def model(_prompt):
        if isinstance(reply, Exception):
            raise reply
        return reply

    with Memory(location, llm=model) as memory:
        memory.add(said("I live in Ghent", "I play the oboe"))
        with pytest.warns(RemanentWarning, match="language model"):
            status = memory.flush()
        assert status.pending and status.failures
        assert len(memory.facts()) == 2 and "oboe" in memory.recall("oboe")[0].text
        with pytest.raises(ModelError):
            memory.reflect()
        assert memory.reflections() == []


def test_a_write_does_not_wait_for_a_model_and_none_is_used_unless_chosen(location, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "set")
    with Memory(location) as memory:
        assert memory.status().llm is None
    with pytest.raises(InvalidInput, match="openai:MODEL"):
        Memory(location, llm="gpt")
    calls = []
    with Memory(location, llm=lambda prompt: calls.append(prompt) or {"facts": []}, background=False) as memory:
        memory.add(said("I live in Ghent"))
        assert calls == [] and memory.recall("Ghent")
        assert memory.flush().pending == 0 and len(calls) == 1


ANSWER = json.dumps({"evidence": [1, 99], "answer": "Ghent"})
REPLIES = {
    "openai": {
        "choices": [{"message": {"content": f"```json\n{ANSWER}\n```"}}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 3},
    },
    "anthropic": {
        "content": [{"type": "text", "text": ANSWER}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 7, "output_tokens": 3},
    },
}


@pytest.mark.parametrize("provider", REPLIES)
def test_providers_through_their_own_sdks(location, provider, monkeypatch):
    with Memory(location) as memory:
        memory.remember("I live in Ghent")
    replies = iter([(503, {}), REPLIES[provider]])
    with scripted_server(lambda _: next(replies)) as server:
        monkeypatch.setenv("REMANENT_LLM", f"{provider}:small@{server.url}")
        with Memory(location) as memory:
            answer, status = memory.ask("Where do I live?"), memory.status()
    assert (answer.text, texts(answer.citations)) == ("Ghent", ["I live in Ghent"])
    assert (status.llm_calls, status.llm_input_tokens, status.llm_output_tokens) == (1, 7, 3)
    body = server.requests[-1].body
    asked = body["response_format"]["json_schema"] if provider == "openai" else body["output_config"]["format"]
    assert asked["schema"]["additionalProperties"] is False


def test_a_model_that_hangs_times_out(location, monkeypatch):
    monkeypatch.setenv("REMANENT_LLM_TIMEOUT", "0.05")
    with (
        scripted_server(lambda _: time.sleep(1) or {}) as server,
        Memory(location, llm=f"openai:slow@{server.url}") as memory,
    ):
        memory.set_instructions("Be brief.")
        assert memory.revise_instructions("Use metric units.").text == "Be brief.\n- Use metric units."
        assert "Timeout" in memory.status().failures[0]


@pytest.mark.parametrize("forgotten", [0, 1])
def test_a_models_fact_outlasts_one_of_its_sources(location, forgotten):
    model = replying(("Bremen ist mein Zuhause", "The user lives in Bremen.", 0))
    with Memory(location, llm=model) as memory:
        sources = memory.add(said("Bremen ist mein Zuhause"))
        memory.flush()
        sources += memory.add(said("I live in Bremen."))
        memory.flush()
        assert [len(fact.sources) for fact in memory.facts()] == [2]
        memory.forget(sources.pop(forgotten).id)
        memory.flush()
        assert [(fact.text, fact.sources) for fact in memory.facts()] == [
            ("The user lives in Bremen.", (sources[0].id,))
        ]
