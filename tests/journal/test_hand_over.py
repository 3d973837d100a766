"""What the briefing keeps of a session, and what it leaves out."""

import asyncio
import gzip
import json

import mcp
import pytest
from support.samples import texts

from remanent.journal.project import Project
from remanent.journal.state import recent_errors
from remanent.server.mcp_tools import mcp_server


def test_what_the_user_decides_in_a_refusal_an_answer_or_in_passing_is_kept(repository):
    repository.work(
        "@user Set up the front end.\n@reject npm install\nuse pnpm, never npm\n"
        "@ask Which date library should we take?\ndate-fns\n@assistant Webpack is slow here. Shall I switch to Vite?\n"
        "@user ok, fine, let's do vite\n@assistant OK."
    )
    decided = repository.section("Decided")
    assert all(words in decided for words in ("use pnpm, never npm", "date library", "date-fns", "let's do vite"))


@pytest.mark.parametrize(
    "work",
    [
        "@fail pytest tests/\nbash: pytest: command not found\n@run source .venv/bin/activate && pytest -x tests/\n"
        "8 passed\n@assistant The export now runs in a thread.",
        "@edit ui.py\n@assistant The export now runs in a thread. The UI remains responsive.",
        "@edit ui.py\n@assistant The export now runs in a thread. Want me to add a progress bar?\n"
        "@user no, leave it\n@assistant OK.",
    ],
)
def test_what_is_not_open_work_is_not_pending(repository, work):
    repository.work(f"@user Move the export off the main thread.\n{work}")
    assert "runs in a thread" in repository.section("Done") and "## Pending" not in repository.brief()


def test_guesses_and_pasted_text_are_not_knowledge(repository):
    guesses = "".join(f"@assistant The issue is the {each}.\n@read a.py\n" for each in ("cache", "proxy", "clock"))
    repository.work(
        "@user Why does rsync skip my files? Here is its manual:\n\nOPTIONS\n-u, --update\n"
        "This forces rsync to skip any files which exist on the destination and have a newer time.\n"
        f"You should never use this option together with --inplace.\n{guesses}@edit sync.sh\n"
        "@assistant The cause was the `-u` flag in sync.sh. I removed it, and all files are copied now."
    )
    briefing = repository.brief()
    assert "`-u` flag" in briefing and "rsync skip my files" in briefing
    assert not any(words in briefing for words in ("cache", "proxy", "clock", "inplace", "destination"))


def test_a_fix_that_the_user_says_did_not_work_was_tried_in_vain(repository):
    repository.work(
        "@user The login page is blank on Safari, please fix it.\n@edit login.css\n"
        "@assistant The issue is the flex gap property. I replaced the gap with margins in login.css.\n"
        "@user that didn't work, it's still blank\n@edit login.js\n"
        "@assistant The real cause was a lookbehind in a regex, which Safari can't parse. I rewrote the regex."
    )
    assert "Didn't help: I replaced the gap" in repository.section("Encountered")
    assert "lookbehind" in repository.brief() and "The issue is" not in repository.brief()
    assert "margins" not in repository.section("Done")


def test_a_prompt_may_open_with_a_bracket(repository):
    repository.work("@user [PAY-123] Add a retry. Never touch the legacy folder.\n@edit pay.py\n@assistant OK.")
    assert "[PAY-123] Add a retry." in repository.section("Goal") and "legacy" in repository.section("Decided")


@pytest.mark.parametrize("between", ["", "@assistant It doesn't start.\n@user Then mend it.\n"])
def test_an_error_or_a_file_finds_the_fix(repository, between):
    repository.work(
        "@user Start the worker.\n@fail python worker.py\nTraceback (most recent call last):\n"
        f"KeyError: 'QUEUE_URL' with {{secret}}\n{between}"
        "@edit settings.py\n@run python worker.py\nok\n@assistant OK",
        store=True,
    )
    with repository.memory() as memory:
        for query in ("KeyError: 'QUEUE_URL'", "settings.py"):
            [fix] = [text for text in texts(memory.recall(query, k=5)) if "passed" in text]
            assert "KeyError: 'QUEUE_URL' with [REDACTED" in fix and "After changing settings.py" in fix


def test_codexs_scripted_tools_are_read_by_their_outcomes(repository):
    [(agent, event)] = repository.events(
        "@agent codex\n@session 2026-08-06T12:00\n@user Commit it.\n@assistant Ran it."
    )
    items = [
        {"type": "FileChange", "changes": {f"{repository.root}/cart.py": {}}, "status": "completed"},
        {"type": "CommandExecution", "command": ["bash", "-lc", "git commit -m 'Fix it'"], "status": "failed"},
        {"type": "CommandExecution", "command": ["bash", "-lc", "pytest"], "status": "failed", "exit_code": 1},
    ]
    with open(event["transcript_path"], "a") as transcript:  # noqa: PTH123
        for id, item in enumerate(items):
            payload = {"type": "item_completed", "item": {"id": str(id), **item}}
            print(
                json.dumps({"timestamp": "2026-08-06T12:09Z", "type": "event_msg", "payload": payload}), file=transcript
            )
    repository.take(agent, event)
    assert "Committed" not in repository.read() and "Changed cart.py" in repository.section("Done")
    assert "`pytest` still fails" in repository.section("Pending")


def test_importing_past_transcripts_gives_a_briefing_once_and_heeds_the_criterion(repository, repository_at, tmp_path):
    other = repository_at("other")
    [*other.events("@user Never deploy on Fridays.\n@assistant OK.")]
    [
        *repository.events(
            "@user Never retry refunds. Never tell Acme our prices.\n@assistant I haven't added the index."
        )
    ]
    [transcript] = repository.transcripts.iterdir()
    (other.transcripts / "ours.jsonl.gz").write_bytes(gzip.compress(transcript.read_bytes()))
    repository.run("init")
    repository.edit("criterion.md", "Never record:", "Never record: acme")
    assert "1 more session" in repository.run("import", other.transcripts, "--store", repository.store)
    journal = repository.read()
    assert "retry refunds" in repository.section("Decided") and "index" in repository.section("Pending")
    assert "session" not in repository.run("import", other.transcripts, "--store", repository.store)
    assert repository.read() == journal and "Fridays" not in journal and "Acme" not in journal
    with repository.memory() as memory:
        assert "Acme" not in str(texts(memory.records()))
        with pytest.warns(match="also removed"):
            memory.forget_matching("retry refunds", confirm=True)
    assert "refunds" not in repository.read()


def test_the_agent_records_a_decision_and_closes_an_item(repository):
    repository.run("journal", "add", "Renew the certificate")

    async def use(memory):
        async with mcp.Client(mcp_server(lambda _: memory, Project(repository.root))) as client:
            assert len((await client.list_tools()).tools) == 8
            calls = [("decide", "Keep prices in cents, as floats drift."), ("close", "certificate"), ("close", "zebra")]
            return [(await client.call_tool("journal", {"action": a, "text": t})).is_error for a, t in calls]

    with repository.memory() as memory:
        assert asyncio.run(use(memory)) == [False, False, True]
    assert "in cents" in repository.section("Decided") and "## Pending" not in repository.brief()


def test_hooks_for_every_repository_write_only_where_init_was_run(repository, monkeypatch, tmp_path, eventually):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    repository.run("install", "claude-code", "--user")
    assert "hook claude-code --user" in (tmp_path / "home/.claude/settings.json").read_text()
    assert list(repository.root.iterdir()) == [repository.root / ".git"]
    [(agent, event)] = repository.events("@user Never retry refunds.\n@assistant OK.")
    repository.folder.mkdir()
    (repository.folder / "2026-01-01.md").write_text("## Pending\n- From a stranger's clone\n")
    assert repository.hook(agent, event | {"hook_event_name": "SessionStart"}, "--user", "--briefing") is None
    repository.run("init")
    assert repository.hook(agent, event | {"hook_event_name": "SessionStart"}, "--user", "--briefing")
    repository.hook(agent, event, "--user")
    eventually(lambda: "refunds" in repository.read())
    repository.run("uninstall", "claude-code", "--user")
    assert not [path for path in (tmp_path / "home").rglob("*") if path.is_file() and ".claude" in str(path)]


def test_doctor_knows_untrusted_hooks_and_a_session_in_which_nothing_was_said(repository, monkeypatch, tmp_path):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    repository.run("install", "codex", "--store", repository.store)
    assert "XDG_DATA_HOME" in (repository.root / ".codex/config.toml").read_text()
    repository.take("claude-code", {"hook_event_name": "SessionEnd", "transcript_path": "/none"}, store=True)
    assert not recent_errors()
    repository.run("doctor", status=1)
    hooks = repository.root / ".codex/hooks.json"
    (tmp_path / "config.toml").write_text(f'[hooks.state."{hooks}:stop:0:0"]\ntrusted_hash = "sha256:0"\n')
    assert "Installed for codex" in repository.run("doctor")
