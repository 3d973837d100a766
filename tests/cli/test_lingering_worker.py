"""The worker that answers `recall` and the prompt's hook over a socket."""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support.samples import ROOT

from remanent import Memory

CAT, QUESTION = "My cat is called Biscuit", "What is the name of my pet?"
# The command, and then whether it opened the store itself.
COMMAND = (
    "import sys; from remanent.__main__ import main; status = main();"
    "print('by itself' * ('apsw' in sys.modules), 'with the model' * ('onnxruntime' in sys.modules)); sys.exit(status)"
)


def eventually(check):
    give_up_at = time.monotonic() + 30
    while not check():
        assert time.monotonic() < give_up_at
        time.sleep(0.05)


class Machine:
    def __init__(self, runtime, store):
        self.runtime, self.store = runtime, store

    def sockets(self):
        return list(self.runtime.glob("*/*.sock"))

    def run(self, *arguments, input=None, cwd=None, **variables):
        command = [sys.executable, "-c", COMMAND, *arguments, "--store", self.store]
        done = subprocess.run(command, input=input, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
        return done.stdout + done.stderr

    def warm(self):
        assert "by itself" in self.run("recall", QUESTION)
        eventually(self.sockets)

    def kill(self):
        for path in self.sockets():
            with socket.socket(socket.AF_UNIX) as connection, suppress(ConnectionError, FileNotFoundError):
                connection.connect(str(path))
                os.kill(struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0], 9)


@pytest.fixture
def machine(folder, monkeypatch):
    with tempfile.TemporaryDirectory() as runtime:  # a socket's path must be short
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
        monkeypatch.setenv("REMANENT_LINGER", "20")
        with Memory(folder) as memory:
            memory.remember(CAT)
            memory.flush()
        yield (made := Machine(Path(runtime), folder))
        made.kill()


def test_it_gives_the_same_answer_privately_and_sees_writes_and_erasures_at_once(machine):
    cold = machine.run("recall", QUESTION, "--json").splitlines()
    eventually(machine.sockets)
    assert machine.run("recall", QUESTION, "--json").splitlines() == [cold[0], " "] and CAT in cold[0]
    [path] = machine.sockets()
    assert path.stat().st_mode & 0o777 == 0o600 and path.parent.stat().st_mode & 0o777 == 0o700
    assert CAT not in machine.run("context", QUESTION, "--space", "other") and "usage:" in machine.run("recall", "-k")
    machine.run("remember", "My dog is called Rex")
    machine.run("forget", json.loads(cold[0])[0]["id"])
    shown = machine.run("context", QUESTION)
    assert "Rex" in shown and "Biscuit" not in shown and "by itself" not in shown
    machine.kill()
    assert "Rex" in machine.run("recall", QUESTION)
    eventually(lambda: "by itself" not in machine.run("recall", QUESTION))


def test_it_answers_only_those_who_have_the_current_secret(machine, monkeypatch):
    machine.warm()
    with Memory(machine.store) as memory:
        memory.encrypt(passphrase="one")
    assert CAT not in machine.run("recall", QUESTION)
    eventually(lambda: not machine.sockets())
    monkeypatch.setenv("REMANENT_PASSPHRASE", "one")
    eventually(lambda: "by itself" not in machine.run("recall", QUESTION))
    assert CAT in machine.run("recall", QUESTION)
    assert all(CAT not in machine.run("recall", QUESTION, REMANENT_PASSPHRASE=wrong) for wrong in ("", "two"))


@pytest.mark.parametrize("change", ["idle", "upgrade", "store removed"])
def test_it_leaves(machine, change, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "src", tmp_path / "installed")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    monkeypatch.setenv("REMANENT_LINGER", "1" if change == "idle" else "100")
    machine.warm()
    if change == "upgrade":
        (tmp_path / "installed/remanent/search/pipeline.py").touch()
    elif change == "store removed":
        shutil.rmtree(machine.store)
    eventually(lambda: not machine.sockets())


def test_a_folder_that_others_can_enter_is_not_used(machine):
    (machine.runtime / f"remanent-{os.getuid()}").mkdir(mode=0o755)
    assert all(CAT in (shown := machine.run("recall", QUESTION)) and "by itself" in shown for _ in range(3))
    assert not machine.sockets()


def test_a_prompt_never_waits_for_the_model(machine, tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    machine.run("journal", "add", "Ask Kim about the quota", cwd=tmp_path / "shop")

    def prompt(text):
        event = {
            "hook_event_name": "UserPromptSubmit",
            "prompt": text,
            "cwd": str(tmp_path / "shop"),
            "transcript_path": "t",
        }
        return machine.run("hook", "claude-code", "--recall", "--space", "default", input=json.dumps(event))

    assert "Kim" in (cold := prompt("What about the quota?")) and "with the model" not in cold
    eventually(machine.sockets)
    assert CAT in (warm := prompt(f"--help {QUESTION}")) and "by itself" not in warm
