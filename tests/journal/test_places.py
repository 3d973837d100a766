"""Commands use the store and the space that a project's hooks use, and erasure reaches its journal and no other."""

import json
import shutil
import subprocess
import sys

import pytest
from support.samples import bytes_in, texts
from support.serving import serving

from remanent import Memory, RemanentWarning

WORK = "@user We decided to pay through Zanzibar.\n@assistant We still need to guard the row parser."


@pytest.fixture
def command(state, tmp_path, monkeypatch):
    """With no --store of its own."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))

    def run(where, *arguments, status=0):
        line = [sys.executable, "-m", "remanent", *map(str, arguments)]
        done = subprocess.run(line, cwd=where, input="", capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def served(repository, monkeypatch):
    with repository.memory() as memory, serving(memory) as server:
        monkeypatch.setenv("REMANENT_TOKEN", server.token)
        repository.store = server.url
        repository.work(WORK, store=True)
        yield memory


@pytest.mark.parametrize("is_inside", [True, False])
def test_forgetting_through_a_server_reaches_the_journal_here(repository, served, command, tmp_path, is_inside):
    where, place = (
        repository.root if is_inside else tmp_path,
        ("--store", repository.store, "--space", repository.space),
    )
    command(where, "forget-matching", "Zanzibar", *place)
    assert "Zanzibar" in repository.brief()
    assert "Lines were also removed" in command(where, "forget-matching", "Zanzibar", "--confirm", *place)
    assert "Zanzibar" not in repository.read() and "row parser" in repository.brief()
    command(where, "clear", "--yes", *place)
    assert "row parser" not in repository.read()


def test_forgetting_through_a_python_client_reaches_the_journal_here(repository, served):
    with Memory(repository.store, space=repository.space) as client:
        [said] = client.forget_matching("Zanzibar")[:1]
        assert client.forget(said.id, dry_run=True) and "Zanzibar" in repository.read()
        with pytest.warns(RemanentWarning, match="Lines were also removed"):
            client.forget_matching("Zanzibar", confirm=True)
    assert "Zanzibar" not in repository.read() and "row parser" in repository.brief()


def test_correcting_through_a_server_reaches_the_journal_here(repository, served, command):
    said = served.records(form="message")[0]
    command(repository.root, "update", said.id, said.text.replace("Zanzibar", "Oslo"), "--store", repository.store)
    assert "Oslo" in repository.section("Decided") and "Zanzibar" not in repository.read()


@pytest.mark.parametrize("next_command", [["resume"], ["journal", "sync"]])
def test_what_is_forgotten_while_a_project_is_away_goes_when_it_is_next_seen(repository, repository_at, next_command):
    repository.work(WORK, store=True)
    with repository.memory() as memory:
        repository.root.rename(repository.root.with_name("renamed"))
        assert memory.forget_matching("Zanzibar", confirm=True)
    moved = repository_at("renamed")
    assert "Zanzibar" not in moved.run(*next_command, "--store", moved.store) + moved.read()
    assert "row parser" in moved.brief()


def test_commands_in_a_project_use_the_store_and_the_space_that_were_installed(repository, command):
    repository.run("install", "claude-code", "--store", repository.store, "--space", "shop")
    assert json.loads(command(repository.root, "status", "--json"))["records"] == 0
    repository.work(WORK, store=True)
    assert f"{repository.store}, space 'shop'" in command(repository.root, "doctor")
    repository.run("uninstall", "claude-code")
    command(repository.root, "forget-matching", "Zanzibar", "--confirm")
    with Memory(repository.store, space="shop", background=False) as memory:
        assert "row parser" in (left := str(texts(memory.records()))) and "Zanzibar" not in left + repository.read()
    repository.run("install", "claude-code")
    assert json.loads(command(repository.root, "status", "--json"))["location"] != repository.store


def test_a_clones_settings_redirect_no_command_and_the_difference_is_told(repository, repository_at, command, folder):
    repository.run("install", "claude-code", "--store", repository.store)
    repository.commit()
    repository.git("clone", ".", repository.root.with_name("clone"))
    clone = repository_at("clone")
    assert f"keep turns in {folder}" in command(clone.root, "doctor", status=1)
    assert f"keep turns in {folder}" in command(clone.root, "forget-matching", "Zanzibar", "--confirm")
    assert not folder.exists()


def test_an_install_says_if_it_parts_the_commands_from_another_agents_hooks(repository):
    assert "keep turns in" not in repository.run("install", "claude-code", "--space", "shop")
    assert "claude-code keep turns in the space 'shop'" in repository.run("install", "codex")


def test_another_store_gets_no_copy_of_the_journal(repository, command, tmp_path):
    repository.run("install", "claude-code", "--store", repository.store)
    repository.run("journal", "add", "Call the bank")
    Memory(tmp_path / "other").close()
    command(repository.root, "clear", "--yes", "--store", tmp_path / "other")
    assert "Call the bank" in repository.brief()


@pytest.mark.parametrize("is_in_git", [True, False])
def test_a_copy_beside_its_original_is_a_project_of_its_own(repository, repository_at, command, is_in_git):
    if not is_in_git:
        shutil.rmtree(repository.root / ".git")
    repository.run("init", "Login page")
    repository.work(WORK, store=True)
    space, before = repository.space, repository.read()
    shutil.copytree(repository.root, repository.root.with_name("copy"))
    copy = repository_at("copy")
    assert str(copy.folder) in command(copy.root, "clear", "--store", copy.store, status=1)
    command(copy.root, "clear", "--yes", "--store", copy.store)
    assert "Login page" not in copy.read() and repository.read() == before
    assert repository.space == space != copy.space


def test_a_copy_does_not_take_the_space_of_an_original_that_has_moved(repository, repository_at):
    space = repository.space
    shutil.copytree(repository.root, repository.root.with_name("copy"))
    repository.root.rename(repository.root.with_name("renamed"))
    assert repository_at("renamed").space == space != repository_at("copy").space


def test_a_copy_put_where_the_original_was_does_not_take_its_space(repository, repository_at):
    space, root = repository.space, repository.root
    shutil.copytree(root, root.with_name("backup"))
    root.rename(root.with_name("moved"))
    moved = repository_at("moved")
    assert moved.space == space
    root.with_name("backup").rename(root)
    assert repository.space != space == moved.space


def test_sync_finds_the_turns_that_wait_however_the_store_is_spelled(repository, folder):
    repository.work(WORK)
    assert "wait for another store" in repository.run("journal", "sync", "--store", folder.with_name("other"))
    assert "up to date" in repository.run("journal", "sync", "--store", f"../{folder.name}/")
    with repository.memory() as memory:
        assert len(memory.records(form="message")) == 2


def test_a_phrase_that_is_never_recorded_stays_out_of_the_store(repository, state):
    repository.run("init")
    repository.edit("criterion.md", "Never record:", "Never record: Hush Corp")
    repository.run("journal", "add", "Call hush corp")
    repository.work(
        "@user We pay through Hush Corp. Never log card numbers.\n@assistant I wrote to HUSH\nCORP today.", store=True
    )
    with repository.memory() as memory:
        [said] = memory.records()
        assert "Never log card numbers." in said.text
        assert b"hush" not in (bytes_in(repository.store) + bytes_in(state)).lower()
        with pytest.warns(RemanentWarning, match="Lines were also removed"):
            memory.forget(said.id)


@pytest.mark.parametrize("ending", ["close", "tick", "clear"])
def test_an_item_can_be_added_and_closed_again_on_the_same_day(repository, command, ending):
    repository.memory().close()
    for _ in range(2):
        repository.run("journal", "add", "Fix the footer")
        repository.run("journal", "add", "Fix the footer")
        assert repository.section("Pending").count("Fix the footer") == 1
        if ending == "tick":
            day = next(repository.folder.glob("20*.md"))
            day.write_text(day.read_text().replace("\n- 20", "\n- [x] 20"))
        else:
            repository.run("journal", "close", "footer")
        assert not repository.section("Pending")
        if ending == "clear":
            command(repository.root, "clear", "--yes", "--store", repository.store)
