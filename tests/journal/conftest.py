import json
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pytest
from support.sessions import play

from remanent import Memory
from remanent.__main__ import COMMANDS
from remanent.hook.background import note_of
from remanent.journal.briefing import brief
from remanent.journal.capture.catching_up import Capture
from remanent.journal.install.agents import AGENTS
from remanent.journal.project import Project
from remanent.journal.spaces import project_space


class Repository:
    """A git repository in which agents work."""

    def __init__(self, root, store, capsys):
        self.root, self.store, self._capsys = root, store, capsys
        self.folder = root / ".memory"
        self.transcripts = root.with_name(f"{root.name}-transcripts")
        self.transcripts.mkdir(parents=True)
        if not root.exists():
            root.mkdir()
            self.git("init", "-b", "main")

    def git(self, *arguments):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
        return subprocess.run(["git", *settings, *map(str, arguments)], cwd=self.root, check=True, capture_output=True)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Work")

    def events(self, script):
        return play(
            script if "@session" in script else f"@session 2026-03-06T12:00\n{script}", self.root, self.transcripts
        )

    def take(self, agent, event, *, store=False, **options):
        """What a hook's detached process does, here and now."""
        capture = Capture(Project(self.root), self.store, None, **options)
        capture.put(note_of(agent, event, AGENTS[agent].events[event["hook_event_name"]], self.root, time.time()))
        return capture.write_journal() + (capture.write_store(Memory) if store else [])

    def work(self, script, **options):
        for agent, event in self.events(script):
            assert not self.take(agent, event, **options)
        return event

    def hook(self, agent, event, *options):
        done = subprocess.run(
            [sys.executable, "-m", "remanent", "hook", agent, "--store", self.store, *options],
            input=event if isinstance(event, bytes) else json.dumps(event).encode(),
            capture_output=True,
            cwd=self.root,
            timeout=30,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout) if done.stdout else None

    def run(self, name, *arguments, status=0):
        """A command, in this process."""
        before = Path.cwd()
        os.chdir(self.root)
        try:
            module = __import__(f"remanent.{COMMANDS[name][0]}", fromlist=["main"])
            assert module.main(name, [*map(str, arguments)]) == status
        finally:
            os.chdir(before)
        printed = self._capsys.readouterr()
        return printed.err if status else printed.out

    @property
    def space(self):
        return project_space(Project(self.root))

    def memory(self):
        return Memory(self.store, space=self.space, background=False)

    def brief(self, *arguments, **options):
        return brief(self.folder, *arguments, **options).text

    def section(self, name):
        return self.brief().partition(f"## {name}\n")[2].partition("\n## ")[0]

    def read(self, name="*.md"):
        return "".join(path.read_text() for path in sorted(self.folder.glob(name)) if path.name != "criterion.md")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def delete_line(self, name, words):
        self.edit(name, next(line for line in self.read(name).splitlines(keepends=True) if words in line), "")


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
def repository_at(tmp_path, folder, state, capsys, monkeypatch):
    monkeypatch.setattr("warnings.showwarning", warnings.showwarning)  # commands replace it
    for module in ("jobs.detached", "journal.capture.indexing"):  # words are found without vectors
        monkeypatch.setattr(f"remanent.{module}.leave_worker", lambda *_, **__: None)
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    yield lambda name: Repository(tmp_path.resolve() / name, str(folder), capsys)
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def repository(repository_at):
    return repository_at("shop")


@pytest.fixture
def eventually():
    def wait(condition):
        give_up_at = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < give_up_at
            time.sleep(0.05)

    return wait
