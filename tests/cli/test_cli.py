import json
import subprocess
import sys
import time

import pytest
from support.samples import said
from support.scripted import scripted_server

from remanent import Memory
from remanent.__main__ import COMMANDS
from remanent.api.operations import OPERATIONS
from remanent.cli.operations import _parser, read_messages
from remanent.store import jobs

pytestmark = pytest.mark.behaviour


def test_a_note_from_start_to_finish(cli):
    id = json.loads(cli("remember", "The shed key is under the pot", "--metadata", "room=shed", "--json").stdout)["id"]
    assert "under the pot" in cli("recall", "-k", 1, "where is the key?", "--where", "room=shed").stdout
    cli("update", id, "-", input="The shed key is on the hook\n")
    assert "on the hook" in cli("context", "Where is the shed key?", "--budget", 100).stdout
    assert [change["operation"] for change in json.loads(cli("history", id, "--json").stdout)][:2] == ["add", "update"]
    assert cli("recall", "key", "--space", "other").stdout == "Nothing found.\n"
    assert cli("forget", id).stdout == "Erased 1 record.\n"
    assert cli("verify").stdout.startswith("Sound")


def test_a_write_leaves_a_worker_that_finishes_its_jobs(cli, location):
    assert cli("add", "-", input=json.dumps(said("one", "two"))).stdout == "Stored 2 messages.\n"
    with Memory(location, background=False) as memory:
        give_up_at = time.monotonic() + 60
        while memory.status().pending and time.monotonic() < give_up_at:
            time.sleep(0.1)
        assert memory.status().pending == 0


def test_errors_are_one_line_or_json(cli, memory):
    assert cli("get", "nope", status=1).stderr.startswith("remanent: The space")
    assert json.loads(cli("remember", " ", "--json", status=1).stderr)["error"]["code"] == "invalid_input"
    assert "Did you mean 'recall'" in cli("recal", status=2).stderr
    assert cli("recall", "tea", "--as-of", "soon", status=1).stderr.startswith("remanent: --as-of can't be read")
    assert "not JSON" in cli("add", "-", input='[{"role"', status=1).stderr


def test_clear_needs_consent(cli, memory):
    memory.remember("precious")
    assert "--yes" in cli("clear", status=1).stderr
    assert cli("clear", "--yes").stdout == "Erased 1 record.\n"


def test_stored_text_cannot_drive_the_terminal(cli, memory):
    memory.remember("red \x1b[31m alert")
    assert "\\x1b[31m" in cli("records").stdout


def test_an_optional_argument_may_be_left_out(cli, memory):
    for text in ("Be brief.", "Be thorough."):
        memory.set_instructions(text)
    cli("rollback-instructions")
    assert "Be brief." in cli("instructions").stdout
    cli("rollback-instructions", 2)
    assert memory.instructions().text == "Be thorough."


def test_every_operation_has_help(cli):
    overview = cli("--help").stdout
    assert all(f"  {name}  " in overview for name in COMMANDS) and "More:" not in overview
    for operation in OPERATIONS.values():
        if operation.on_command_line:
            assert f"  {operation.name.replace('_', '-')}  " in overview
            assert "--store" in _parser(operation.name, operation).format_help()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["list", "object", "lines"])
def test_a_file_of_messages_as_people_save_it(tmp_path, encoding, form):
    expected = said("héllo", "wörld")
    lines = "\r\n\r\n".join(json.dumps(message, ensure_ascii=False) for message in expected) + "\r\n"
    text = {"list": json.dumps(expected, indent=2), "object": json.dumps({"messages": expected}), "lines": lines}[form]
    (tmp_path / "chat").write_bytes(text.encode(encoding))
    assert read_messages(str(tmp_path / "chat")) == expected


def test_the_doctor_names_a_problem_and_its_remedy(cli, memory, tmp_path, monkeypatch):
    memory.remember("anything")
    memory.flush()
    assert all(finding["ok"] for finding in json.loads(cli("doctor", "--json", cwd=tmp_path).stdout))
    monkeypatch.setenv("REMANENT_MODEL_DIR", str(tmp_path))
    assert "FIX model" in (report := cli("doctor", status=1, cwd=tmp_path).stdout) and "REMANENT_MODEL_DIR" in report


def test_a_worker_process_does_what_the_application_leaves(cli, location):
    with Memory(location, background=False) as memory:
        memory.space("other").add(said("I live in Ghent"))
        cli("worker", "--until-idle")
        assert memory.space("other").status().pending == 0 and memory.space("other").records(form="fact")


def test_a_mistyped_store_is_noticed(cli, folder):
    assert "no store at" in cli("doctor", status=1, cwd=folder.parent).stdout and not folder.exists()
    migrating = [sys.executable, "-m", "remanent", "migrate", folder, folder.with_name("copy")]
    assert b"no store at" in subprocess.run(migrating, capture_output=True).stderr and not folder.exists()
    for command in (["verify"], ["grants"], ["export", folder.with_name("out.md")], ["clear", "--yes"]):
        assert "no store at" in cli(*command, status=1).stderr and not folder.exists()
    folder.mkdir()
    assert "no store at" in cli("verify", status=1).stderr and not [*folder.iterdir()]
    assert "no store at" in cli("records").stderr


@pytest.mark.parametrize("length", [10, 50_000])
def test_output_that_cant_be_written_is_one_line_of_error(memory, folder, length):
    resource, limit = pytest.importorskip("resource"), 50_000_000
    memory.remember("tea " * length)
    with folder.with_name("out").open("wb") as full:
        full.seek(limit)
        done = subprocess.run(
            [sys.executable, "-m", "remanent", "records", "--store", folder],
            stdout=full,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
    assert done.returncode == 1 and done.stderr.startswith(b"remanent: ") and done.stderr.count(b"\n") == 1


def test_the_doctor_reports_no_failure_whose_cause_is_gone(cli, folder):
    with Memory(folder, background=False) as memory:
        memory.remember("I live in Oslo")
        with memory._scope.engine.database.write("default") as transaction:
            held = jobs.lease(transaction, jobs.soonest(transaction, [jobs.LEARN]), "a worker with no key")
            jobs.fail(transaction, held, "This store is encrypted.")
    assert "ok  jobs" in cli("doctor", cwd=folder.parent).stdout


def test_results_say_what_was_done(cli, memory, folder):
    memory.remember("The shed key is under the pot")
    memory.space("other").remember("Tea at four")
    memory.grant("kim", spaces=["a", "b"])
    assert "spaces: a, b\n" in cli("grants").stdout
    assert cli("ask", "What is my blood type?").stdout.startswith("I don't know")
    assert cli("export", folder.with_name("out.md")).stdout.startswith("Wrote 1 record of 1 space")
    assert "1 other space" in cli("doctor", cwd=folder.parent).stdout
    assert {*json.loads(cli("verify", "--all-spaces", "--json").stdout)} == {"default", "other"}
    assert cli("set-eviction", "--max-records", 100).stdout == "The policy is set. Evicted 0 records.\n"
    assert "Nothing was erased" in cli("forget-matching", "shed key").stdout and memory.records()
    assert "These were erased" in cli("forget-matching", "shed key", "--confirm").stdout and not memory.records()


def test_the_doctor_tries_the_language_model(cli, memory, folder, monkeypatch):
    def finding(name, status):
        monkeypatch.setenv("REMANENT_LLM", name)
        findings = json.loads(cli("doctor", "--json", status=status, cwd=folder.parent).stdout)
        assert all(each["ok"] for each in findings if each["subject"] != "llm")
        return next(each["message"] for each in findings if each["subject"] == "llm")

    replies = [(200, {"choices": [{"message": {"content": '{"ready": "yes"}'}}]}), (401, {})]
    with scripted_server(lambda _: replies.pop(0)) as server:
        assert finding(f"openai:test@{server.url}/v1", 0) == "openai:test answers."
        assert "HTTP 401" in finding(f"openai:test@{server.url}/v1", 1)
    assert finding("gpt", 1).startswith("REMANENT_LLM: A language model is")


def test_a_pipe_gets_utf_8_whatever_the_systems_code_page(cli, memory, monkeypatch):
    memory.remember("我的猫叫饼干 🐈")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "我的猫叫饼干 🐈" in cli("records").stdout
