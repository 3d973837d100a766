"""Forgetting, where it meets older and newer bundles."""

import json

import pytest
from support.samples import bytes_in, said, texts

from remanent import Memory

TEXT = "My doctor is Dr Okonkwo. Plan my week."
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


@pytest.fixture
def source(tmp_path):
    with Memory(tmp_path / "source", background=False) as memory:
        yield memory


@pytest.fixture
def ship(source, tmp_path):
    def to(target, **options):
        source.export(tmp_path / "b.remanent")
        target.import_from(tmp_path / "b.remanent", **options)
        target.flush()

    return to


def forget(memory, what):
    memory.forget((memory.facts() if what == "fact" else memory.records(form="message"))[0].id)


def evict_all_but_a_greeting(memory):
    memory.add("hi?")
    memory.set_eviction(max_records=1)
    memory.set_eviction()


@pytest.mark.parametrize("what", ["message", "fact"])
def test_a_replayed_forget_is_cut_from_the_checkpoints_that_were_made_here(source, ship, folder, what):
    source.add(TEXT)
    source.flush()
    with Memory(folder) as target:
        ship(target)
        target.thread("t").checkpoint({"last": TEXT})
        target.thread("t").checkpoint({"step": 1}, name="other")
        forget(source, what)
        ship(target)
        assert len(target.thread("t").checkpoints()) == 2 and target.verify().ok
    assert b"Okonkwo" not in bytes_in(folder)


def test_a_strangers_bundle_erases_no_checkpoint(source, ship, memory):
    memory.thread("t").checkpoint({"last": TEXT})
    source.add(TEXT)
    ship(memory)
    forget(source, "message")
    ship(memory)
    assert memory.records() == [] and memory.thread("t").resume().state == {"last": TEXT}


def test_a_replayed_cut_keeps_a_messages_image_and_its_place_in_forks(source, ship, memory):
    thread = source.thread("t")
    thread.add(said([{"type": "text", "text": TEXT}, IMAGE], "Well?"))
    thread.fork("theirs")
    source.flush()
    ship(memory)
    memory.thread("t").fork("ours")
    forget(source, "fact")
    left = said([{"type": "text", "text": "[forgotten]. Plan my week."}, IMAGE], "Well?")
    for target, names in ((memory, ["t", "theirs", "ours"]), (memory.space("new"), ["t", "theirs"])):
        ship(target)
        assert [target.thread(name).messages() for name in names] == [left] * len(names) and target.verify().ok


@pytest.mark.behaviour
@pytest.mark.local
@pytest.mark.parametrize("evicted", ["before", "after"])
def test_an_older_backup_brings_back_no_forgotten_word_of_an_evicted_message(memory, tmp_path, evicted):
    memory.add(TEXT)
    memory.flush()
    memory.export(tmp_path / "old.remanent")
    if evicted == "before":
        evict_all_but_a_greeting(memory)
    forget(memory, "fact")
    if evicted == "after":
        evict_all_but_a_greeting(memory)
    memory.import_from(tmp_path / "old.remanent")
    memory.flush()
    assert texts(memory.records()) == ["hi?"] and memory.facts() == [] and memory.verify().ok


def test_nor_does_the_file_that_it_was_imported_from(source, tmp_path):
    path = tmp_path / "chat.json"
    path.write_text(json.dumps(said(TEXT, at="2024-01-01")))
    source.import_from(path)
    source.flush()
    forget(source, "fact")
    evict_all_but_a_greeting(source)
    source.import_from(path)
    assert texts(source.records()) == ["hi?"]


def test_a_backup_from_after_the_cut_restores_what_was_left(source, tmp_path):
    source.add(TEXT)
    source.flush()
    forget(source, "fact")
    source.export(tmp_path / "new.remanent")
    evict_all_but_a_greeting(source)
    source.import_from(tmp_path / "new.remanent")
    assert sorted(texts(source.records())) == ["[forgotten]. Plan my week.", "hi?"]
