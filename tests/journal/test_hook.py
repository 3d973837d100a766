import json
import threading
from contextlib import closing

import apsw
import pytest
from support.samples import python, texts
from support.scripted import scripted_server

from remanent.journal.state import recent_errors

WORK = "@user The zanzibar importer crashes on empty rows.\n@assistant We still need to guard the zanzibar row parser."


def connection_to(folder):
    return apsw.Connection(str(next(path for path in folder.iterdir() if path.read_bytes().startswith(b"SQLite"))))


def is_stored(repository):
    with repository.memory() as memory:
        return "The zanzibar importer crashes on empty rows." in texts(memory.records())


@pytest.mark.parametrize(("agent", "printed"), [("claude-code", None), ("cursor", {})])
def test_a_turn_reaches_the_journal_and_the_store_with_no_install(repository, eventually, agent, printed):
    *_, reply = (
        repository.hook(*each) for each in repository.events(f"@agent {agent}\n@session 2026-03-06T12:00\n{WORK}")
    )
    assert reply == printed
    eventually(lambda: "row parser" in repository.section("Pending") and is_stored(repository))
    assert not recent_errors()


@pytest.mark.parametrize(
    "garbage", [b"", b"\xff\x00{", b"[]", b"[" * 100_000, b'{"hook_event_name": {"a": 1}}'], ids=range(5)
)
def test_garbage_is_logged_and_fails_nothing(repository, garbage):
    assert repository.hook("claude-code", garbage, "--no-such-option") is None
    assert len(recent_errors()) == 1 and not repository.folder.exists()


def test_a_locked_store_holds_up_neither_the_agent_nor_the_journal(repository, eventually, folder):
    with repository.memory() as memory:
        memory.remember("A first note", kind="episodic")
    holder = connection_to(folder)
    holder.execute("BEGIN IMMEDIATE")
    repository.hook(*next(repository.events(WORK)))
    eventually(lambda: "row parser" in repository.brief() and "locked" in str(recent_errors()))
    assert not is_stored(repository)
    holder.close()
    eventually(lambda: is_stored(repository))


def test_a_model_that_hangs_holds_up_neither_the_agent_nor_the_store(repository, eventually, monkeypatch):
    released = threading.Event()
    with scripted_server(lambda _: released.wait(60) and (400, {})) as server, monkeypatch.context() as patch:
        patch.setenv("REMANENT_LLM", f"openai:test@{server.url}/v1")
        repository.hook(*next(repository.events(WORK)))
        eventually(lambda: server.requests and is_stored(repository))
        assert not repository.brief()
        released.set()
        eventually(lambda: "row parser" in repository.brief())


def test_a_journal_that_is_slower_than_the_store_is_still_written(repository):
    agent, event = next(repository.events(WORK))
    slowly = (
        "import json, sys, time; from remanent.hook import background; from remanent.journal.selection import roles;"
        "background._HEAD_START_SECONDS, judge = 0, roles.judge;"
        "roles.judge = lambda *given: (time.sleep(1), judge(*given))[1]; background.run(**json.loads(sys.argv[1]))"
    )
    options = {"agent": agent, "--store": str(repository.store)}
    python(
        slowly,
        json.dumps({"options": options, "event": event, "moment": "turn", "root": str(repository.root), "at": 0}),
    )
    assert "row parser" in repository.brief()


def test_what_a_session_and_a_prompt_are_given(repository, eventually):
    start = {"hook_event_name": "SessionStart", "source": "startup"}
    prompt = {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "Why does the zanzibar importer crash?",
        "transcript_path": "t",
    }

    def given(*arguments):
        return repository.hook("claude-code", *arguments)["hookSpecificOutput"]["additionalContext"]

    assert repository.hook("claude-code", start) is None
    repository.work(WORK, store=True)
    assert "resume" in (notice := given(start)) and "\n" not in notice and "zanzibar" not in notice
    assert given(start, "--briefing") == repository.brief()
    assert repository.hook("cursor", {"hook_event_name": "sessionStart"}) == {"additional_context": notice}
    assert repository.hook("claude-code", prompt) is None
    eventually(lambda: "crashes on empty rows" in str(repository.hook("claude-code", prompt, "--recall")))


def test_a_prompt_goes_ahead_without_memories_if_the_store_cant_be_read(repository, folder):
    repository.work(WORK, store=True)
    with closing(connection_to(folder)) as holder:
        holder.execute("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").fetchall()
        prompt = {"hook_event_name": "BeforeAgent", "prompt": "Why does the zanzibar importer crash?"}
        assert repository.hook("gemini", prompt, "--recall") is None
    assert "without memories" in recent_errors()[-1]


@pytest.mark.parametrize(
    ("module", "too_slow"),
    [
        ("hook.entry", {"argparse", "typing", "hashlib"}),
        ("cli.resume", {"subprocess", "inspect", "remanent.security.masking"}),
    ],
)
def test_the_quick_commands_import_nothing_heavy(module, too_slow):
    loaded = python(
        f"import sys; at_start = set(sys.modules); import remanent.{module}; print(*sys.modules.keys() - at_start)"
    )
    assert set(loaded.split()).isdisjoint({"apsw", "numpy", "filelock", "dataclasses", *too_slow})
