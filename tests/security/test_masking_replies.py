"""The bare reply to a request for a secret, by each way that a turn is stored."""

import json

import openai
import pytest
from support import providers
from support.scripted import scripted_server

from remanent import Memory
from remanent.core.scope import Scope

PASSWORD, MASKED = "Tr0ub4dor" + "&3", "[REDACTED:password]"
QUESTION = {"role": "assistant", "content": "What is your password?"}
THANKS = {"role": "assistant", "content": "Perfect"}


def said(content, role="user", **more):
    return {"role": role, "content": content, **more}


def texts(memory):
    return [record.text for record in memory.records(thread="t")]


@pytest.fixture
def memory(folder):
    with Memory(folder, background=False) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "reply", "stored"),
    [
        ("What is your password?", "swordfish", MASKED),
        ("Thanks. Please enter your new password below.", "Sure, it's `hunter2`.", f"Sure, it's `{MASKED}`."),
        ("Wifi password?", "correct horse battery staple", MASKED),
        ("Could you give me your username and password?", "kim / hunter2", f"kim / {MASKED}"),
        ("Which password did you use?", "I tried hunter2 but it failed", f"I tried {MASKED} but it failed"),
        ("What's the PIN for the door?", "4821", "[REDACTED:pin]"),
        ("What is your password?", "I forgot it", None),
        ("What is your password?", "Why?", None),
        ("What is your password?", "cancel", None),
        ("What is your password?", "No idea, my order is AB123456", None),
        ("What is your password manager?", "1Password", None),
        ("Where do you keep your password?", "Bitwarden", None),
        ("Did you reset your password?", "Yesterday", None),
        ("Never share your password. What is your order number?", "AB123456", None),
        ("I need to reset your password. Which city are you in?", "Paris", None),
    ],
)
def test_a_reply_is_masked_if_it_gives_the_secret_asked_for(memory, question, reply, stored):
    assert memory.add([said(question, "assistant"), said(reply)])[1].text == (stored or reply)


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize("content", [PASSWORD, [{"type": "text", "text": PASSWORD}]])
@pytest.mark.parametrize("way", ["add", "thread", "turn"])
def test_the_reply_is_in_no_text_or_payload(memory, way, content, at_once):
    add = {
        "add": lambda turns: memory.add(turns, thread="t"),
        "thread": memory.thread("t").add,
        "turn": lambda turns: memory._transport.add_turn("t", turns, []),
    }[way]
    turns = [QUESTION, said(content), THANKS, said("Paris")]
    for batch in [turns] if at_once else [[turn] for turn in turns]:
        add(batch)

    assert texts(memory) == [QUESTION["content"], MASKED, "Perfect", "Paris"]
    assert PASSWORD not in repr(memory.thread("t").messages())


def test_only_a_question_in_the_same_thread_counts(memory):
    memory.add(QUESTION)
    memory.add(QUESTION, thread="other")

    assert memory.add("Paris", thread="t")[0].text == "Paris"
    assert memory.add(PASSWORD)[0].text == MASKED


def test_a_reply_sent_again_by_its_id_is_no_conflict(memory):
    for turn in (QUESTION, said(PASSWORD, id="1"), THANKS, said(PASSWORD, id="1")):
        memory.add(turn, thread="t")

    assert texts(memory) == [QUESTION["content"], MASKED, "Perfect"]


def test_a_wrapped_client_that_resends_the_reply_stores_it_once(memory):
    memory._transport.add_turn("t", [said("Log me in")], [QUESTION])
    for replies in ([], [THANKS], [THANKS]):  # a stream's request, its reply, and a retry
        memory._transport.add_turn("t", [said(PASSWORD)], replies, follows="resp_1")
    memory._transport.add_turn("t", [QUESTION, said(PASSWORD), THANKS, said("Go on")], [])
    memory._transport.add_turn("t", [said(PASSWORD), THANKS, said("Bye")], [])  # trimmed history

    assert texts(memory) == ["Log me in", QUESTION["content"], MASKED, "Perfect", "Go on", "Bye"]


def test_an_ordinary_turn_reads_no_earlier_one(memory, monkeypatch):
    monkeypatch.setattr(Scope, "last_turns", lambda *_: pytest.fail("It looked."))
    for text in ("We met at 5.", "I moved to Ghent last year, and like it.", "Thanks!"):
        memory.add(text, thread="t")
        memory.thread("t").add(said(text))


def test_nothing_is_masked_when_masking_is_off(folder):
    with Memory(folder, background=False, mask_secrets=False) as memory:
        assert memory.add([QUESTION, said(PASSWORD)])[1].text == PASSWORD


@pytest.mark.parametrize("resends_history", [True, False])
def test_the_model_gets_the_reply_and_the_store_does_not(memory, resends_history):
    with scripted_server(providers.says(QUESTION["content"])) as server:
        create = memory.wrap(openai.OpenAI(base_url=server.url, api_key="k"), thread="t").chat.completions.create
        history = [said("Log me in"), create(model="m", messages=[said("Log me in")]).choices[0].message]
        create(model="m", messages=[*history * resends_history, said(PASSWORD)])

    assert PASSWORD in repr(server.requests[1].body)
    assert MASKED in texts(memory) and PASSWORD not in repr(memory.thread("t").messages())


@pytest.mark.parametrize("before", [0, 999])  # at 999, the question ends a batch
@pytest.mark.parametrize("has_ids", [True, False])
def test_an_imported_reply_is_masked_and_stored_once(memory, tmp_path, before, has_ids):
    turns = [*(said(f"Turn {number}") for number in range(before)), QUESTION, said(PASSWORD), THANKS]
    rows = [turn | {"id": f"message-{number}"} if has_ids else turn for number, turn in enumerate(turns)]
    (path := tmp_path / "chat.json").write_text(json.dumps(rows))

    assert [memory.import_from(path).added for _ in range(2)] == [len(turns), 0]
    assert [record.text for record in memory.records()][-2:] == [MASKED, "Perfect"]


def test_a_reply_that_was_imported_in_clear_is_not_stored_again(folder, tmp_path):
    (path := tmp_path / "chat.json").write_text(json.dumps([QUESTION, said(PASSWORD)]))
    for mask_secrets in (False, True):
        with Memory(folder, background=False, mask_secrets=mask_secrets) as memory:
            memory.import_from(path)
            assert [record.text for record in memory.records()] == [QUESTION["content"], PASSWORD]
