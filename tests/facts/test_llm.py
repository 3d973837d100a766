import json
import time

import pytest
from support.samples import said, texts
from support.scripted import scripted_server
from support.scripted_llm import fact, replying

from remanent import InvalidInput, Memory, ModelError, RemanentWarning

pytestmark = pytest.mark.behaviour

UPDATES = [
    [
        fact("I shoot with a Nikon"),
        fact("put the money into a Fujifilm", "I shoot with a Fujifilm", "thing", "replaces", ["Nikon"]),
    ],
    [
        fact("I'm a mechanic", category="work"),
        fact("hung up the wrenches for good", "I have stopped working on cars", "work", "ends", ["mechanic"]),
    ],
    [
        fact("Ich wohne in Bremen", category="home", names=["Bremen"]),
        fact("nach Kiel gezogen", "Ich bin nach Kiel gezogen", "home", "replaces", ["Bremen"], names=["Kiel"]),
    ],
    [fact("我住在北京", category="home"), fact("我搬到上海了", None, "home", "replaces", ["北京"])],
]


@pytest.mark.parametrize("story", UPDATES, ids=lambda story: story[0]["category"])
@pytest.mark.parametrize("at_once", [False, True])
def test_an_llm_finds_and_reconciles_facts_in_any_language(location, story, at_once):
    with Memory(location, llm=(model := replying(*story)), background=False) as memory:
        for month, each in enumerate(story, 1):
            memory.add(said(f"{each['quote']}. My password is Xk29!vvq7"), at=f"2025-0{month}-01")
            if not at_once:
                memory.flush()
        status = memory.flush()
        assert texts(memory.facts()) == [story[1]["fact"]]
        assert texts(memory.facts(as_of="2025-01-15")) == [story[0]["fact"]] and memory.verify().ok
        assert status.llm_calls == 2 - at_once and status.llm_input_tokens > status.llm_output_tokens > 0
    assert "Xk29" not in str(model.prompts)


@pytest.mark.parametrize("way", ["add", "remember"])
def test_the_fact_model_does_not_overrule_an_llm(location, way):
    homes = [fact("I live in Leeds", category="home"), fact("I live in Nice now", category="home")]
    with Memory(location, llm=False) as memory:
        for month, each in enumerate(homes, 1):
            getattr(memory.space("local"), way)(each["quote"], at=f"2025-0{month}-01")
        assert len(memory.space("local").facts()) == 1
    with Memory(location, llm=replying(*homes)) as memory:
        for month, each in enumerate(homes, 1):
            getattr(memory, way)(each["quote"], at=f"2025-0{month}-01")
            memory.flush()
        for each in memory.facts():
            memory.pin(each.id)
        memory.flush()
        assert len(memory.facts()) == 2


def test_an_llms_no_facts_stands(location):
    with Memory(location, llm=replying(), background=False) as memory:
        [message] = memory.add(said("I live in Ghent"))
        assert len(memory.facts()) == 1
        memory.flush()
        memory.approve(message.id)
        memory.flush()
        assert memory.facts() == [] and memory.recall("Ghent")[0].id == message.id


def test_an_llm_sees_the_turns_before_and_dates_a_reminder(location):
    model = replying(fact("viernes", "Tengo dentista el viernes", "plan", date="2025-06-13"))
    with Memory(location, llm=model, timezone="UTC") as memory:
        memory.add([*said("¿Cuándo tienes dentista?", role="assistant"), *said("el viernes")], at="2025-06-10")
        memory.flush()
        assert memory.facts() == [] and texts(memory.facts(as_of="2025-06-13T12:00")) == ["Tengo dentista el viernes"]
    assert "Cuándo tienes dentista" in model.prompts[0]


@pytest.mark.parametrize(
    "invented",
    [
        fact("I am a dentist", said="oboe"),
        fact("I play the oboe", "I play the oboe with Maria"),
        fact("I play the oboe", "I have played the oboe for 12 years"),
        fact("I play the oboe", "maria plays the oboe", names=["maria"]),
        fact("I play the oboe", "I am a dentist", message=7),
        fact("", "I am a dentist", said="oboe"),
    ],
    ids=range(6),
)
def test_an_invention_is_rejected_and_costs_no_fact(location, invented):
    with Memory(location, llm=replying(invented | {"relation": "replaces", "on": ["Leeds"]})) as memory:
        memory.remember("I live in Leeds", at="2025-01-01")
        memory.flush()
        memory.analyze("I play the oboe")
        assert texts(memory.facts()) == ["I play the oboe", "I live in Leeds"]


def test_a_retry_replaces_the_local_facts_but_not_a_correction(location):
    model = replying(fact("I live in Ghent", "I am based in Ghent"), fact("I drive a Volvo", "My car is a Volvo"))
    is_down = [True]

    def flaky(prompt):
        return "" if is_down else model(prompt)

    with Memory(location, llm=flaky) as memory:
        memory.add(said("I live in Ghent. I drive a Volvo."))
        with pytest.warns(RemanentWarning):
            memory.flush()
        memory.update(memory.facts(about="Volvo")[0].id, "I drive a Saab")
        is_down.clear()
        assert memory.flush().pending == 0
        assert sorted(texts(memory.facts())) == ["I am based in Ghent", "I drive a Saab"]


def test_what_is_forgotten_while_the_llm_reads_it_gives_no_fact(location):
    model = replying(fact("I have asthma", category="health"))

    def forgetting(prompt):
        memory.forget(message.id)
        return model(prompt)

    with Memory(location, llm=forgetting, background=False) as memory:
        [message] = memory.add(said("I have asthma"))
        assert memory.flush().records == 0 and model.prompts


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
    tellings = [fact("Bremen ist mein Zuhause"), fact("I live in Bremen", None, "home", "same", ["Bremen"])]
    with Memory(location, llm=replying(*tellings)) as memory:
        sources = []
        for each in tellings:
            sources += memory.add(said(each["quote"]))
            memory.flush()
        assert [len(each.sources) for each in memory.facts()] == [2]
        memory.forget(sources.pop(forgotten).id)
        memory.flush()
        left = [(each.text, each.sources) for each in memory.facts()]
        assert left == [(tellings[1 - forgotten]["fact"], (sources[0].id,))]
