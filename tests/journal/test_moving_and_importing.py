import shutil

import pytest
from support.samples import texts
from support.serving import serving

from remanent import Memory, RemanentWarning
from remanent.journal.capture.indexing import index_lines
from remanent.journal.project import Project
from remanent.journal.spaces import project_space

WORK = """@user The zanzibar importer crashes on empty rows.
@assistant I chose Redis for the queue. We still need to guard the row parser.
"""


def record_with(memory, words):
    return next(record for record in memory.records(form="message") if words in record.text)


@pytest.mark.parametrize("is_in_git", [True, False])
def test_a_project_that_is_moved_keeps_its_memories_and_its_journal_still_follows(repository, repository_at, is_in_git):
    if not is_in_git:
        shutil.rmtree(repository.root / ".git")
    repository.run("journal", "add", "Ask Kim about the quota")
    repository.work(WORK, store=True)
    space = repository.space
    repository.root.rename(repository.root.with_name("renamed"))
    moved = repository_at("renamed")
    moved.delete_line(max(path.name for path in moved.folder.glob("20*.md")), "Ask Kim")
    with moved.memory() as memory:
        index_lines(memory._scope, moved.folder)
        assert moved.space == space and "Ask Kim" not in str(texts(memory.records()))
        with pytest.warns(RemanentWarning, match="Lines were also removed"):
            memory.forget(record_with(memory, "zanzibar").id)
    assert "zanzibar" not in moved.read() and "Redis" in moved.brief()
    repository.root.mkdir()
    repository.git("init")
    moved.git("init")
    assert repository.space != space == moved.space


def test_a_repository_that_is_cloned_again_to_its_place_finds_its_space_and_another_does_not(repository_at, tmp_path):
    def space_of_clone(origin):
        shutil.rmtree(tmp_path / "clone", ignore_errors=True)
        origin.git("clone", ".", tmp_path / "clone")
        return project_space(Project(tmp_path / "clone"))

    ours, theirs = repository_at("ours"), repository_at("theirs")
    space = space_of_clone(ours)
    assert space_of_clone(ours) == space != space_of_clone(theirs)
    (tmp_path / "download/.memory").mkdir(parents=True)
    (tmp_path / "download/.memory/.space").write_text(space)
    assert project_space(Project(tmp_path / "download")) != space


def session(repository, agent):
    paths = f"@user Look at {repository.root}/src/pay.py and /home/kim/notes.txt\n@assistant Done,  at last.\n"
    return f"@agent {agent}\n@session 2026-03-06T12:00\n{paths}{WORK}"


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
@pytest.mark.parametrize("first", ["hook", "import"])
def test_a_hook_and_an_import_store_a_turn_once_and_what_is_forgotten_stays_so(repository, agent, first):
    with repository.memory() as memory:
        for each in repository.events(session(repository, agent)):
            if first == "import":
                memory.import_from(repository.transcripts)
            assert not repository.take(*each, store=True)
        assert memory.import_from(repository.transcripts).added == 0
        said = memory.records(form="message")
        assert len(said) == 4 and len({record.thread for record in said}) == 1
        with pytest.warns(RemanentWarning, match="Lines were also removed"):
            memory.forget(record_with(memory, "zanzibar").id)
        assert memory.import_from(repository.transcripts).skipped["forgotten earlier"] == 1
        assert "zanzibar" not in str(texts(memory.records())) + repository.read()


def test_turns_that_a_hook_sent_to_a_server_are_not_imported_again(repository, monkeypatch):
    with repository.memory() as memory, serving(memory) as server:
        monkeypatch.setenv("REMANENT_TOKEN", server.token)
        repository.store = server.url
        repository.work(session(repository, "codex"), store=True)
        with Memory(server.url, space=repository.space) as remote:
            report = remote.import_from(repository.transcripts)
    assert (report.added, report.already_there) == (0, 4)


def test_a_hook_sends_a_server_nothing_that_was_imported_or_forgotten(repository, monkeypatch):
    events = [*repository.events("@user The vault is in zanzibar\n@assistant Noted.\n@user Go on\n@assistant Done.")]
    with repository.memory() as memory, serving(memory) as server:
        memory.import_from(repository.transcripts)
        memory.forget(record_with(memory, "zanzibar").id)
        monkeypatch.setenv("REMANENT_TOKEN", server.token)
        repository.store = server.url
        assert not repository.take(*events[-1], store=True)
        assert texts(memory.records(form="message")) == ["Noted.", "Go on", "Done."]


def test_an_import_keeps_what_was_said_twice(repository):
    [*repository.events("@user Go on\n@assistant Step one.\n@user Go on\n@assistant Step two.")]
    with repository.memory() as memory:
        assert [memory.import_from(repository.transcripts).added for _ in range(2)] == [4, 0]


def test_correcting_a_turn_corrects_the_briefing(repository):
    repository.work(WORK, store=True)
    with repository.memory() as memory:
        reply = record_with(memory, "Redis")
        memory.update(reply.id, reply.text.replace("Redis", "Postgres"))
        assert "chose Postgres" in repository.section("Decided") and "Redis" not in repository.read()
        assert repository.section("Pending").count("row parser") == 1
        memory.update(reply.id, reply.text)
        assert "chose Redis" in repository.section("Decided") and "Postgres" not in repository.read()


def test_a_request_that_was_met_is_not_listed_among_the_problems(repository):
    repository.work("@user Add a coupon field. Add a gift note for the courier.\n@assistant Added the coupon field.")
    assert "coupon" in repository.section("Done") and "coupon" not in repository.section("Encountered")
    assert "gift note" in repository.brief()


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini"])
def test_a_password_that_the_agent_asked_for_is_masked_by_a_hook_and_by_an_import(repository, agent):
    script = f"""@agent {agent}
@session 2026-03-06T12:00
@user Deploy the shop to staging.
@assistant What is the password for the staging database?
@user Use swordfish42
@assistant I deployed the shop to staging.
"""
    event = repository.work(script, store=True)
    with repository.memory() as memory:
        if agent != "gemini":  # whose turns come with its events
            assert memory.import_from(event["transcript_path"]).added == 0
        stored = [record.text for record in memory.records()]
    assert "Use [REDACTED:password]" in stored and "swordfish42" not in repository.read() + repr(stored)
