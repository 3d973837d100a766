import json
import time

import pytest
from support.samples import said

from remanent import Memory
from remanent.__main__ import COMMANDS
from remanent.cli.arguments import messages
from remanent.cli.operations import _parser
from remanent.operations import OPERATIONS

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


def test_errors_are_one_line_or_json(cli):
    assert cli("get", "nope", status=1).stderr.startswith("remanent: The space")
    assert json.loads(cli("remember", " ", "--json", status=1).stderr)["error"]["code"] == "invalid_input"
    assert "Did you mean 'recall'" in cli("recal", status=2).stderr
    assert "not JSON" in cli("add", "-", input='[{"role"', status=1).stderr


def test_clear_needs_consent(cli, memory):
    memory.remember("precious")
    assert "--yes" in cli("clear", status=1).stderr
    assert cli("clear", "--yes").stdout == "Erased 1 record.\n"


def test_stored_text_cannot_drive_the_terminal(cli, memory):
    memory.remember("red \x1b[31m alert")
    assert "\\x1b[31m" in cli("records").stdout


def test_every_operation_has_help(cli):
    overview = cli("--help").stdout
    assert all(name in overview for name in COMMANDS)
    for operation in OPERATIONS.values():
        if operation.on_command_line:
            assert operation.name.replace("_", "-") in overview
            assert "--store" in _parser(operation.name, operation).format_help()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["list", "object", "lines"])
def test_a_file_of_messages_as_people_save_it(tmp_path, encoding, form):
    expected = said("héllo", "wörld")
    lines = "\r\n\r\n".join(json.dumps(message, ensure_ascii=False) for message in expected) + "\r\n"
    text = {"list": json.dumps(expected, indent=2), "object": json.dumps({"messages": expected}), "lines": lines}[form]
    (tmp_path / "chat").write_bytes(text.encode(encoding))
    assert messages(str(tmp_path / "chat")) == expected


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
