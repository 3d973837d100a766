import re

import apsw
import pytest
from support.samples import bytes_in, notes, said, texts

from remanent import InvalidInput, Memory, WrongKey
from remanent.text.words import terms

WORDS = sorted(
    {word for note in notes(150) for word in re.findall(r"[a-z]{8,}", note)}
    | {"threadname", "speakername", "metavalue"}
)


def fill(memory):
    memory.add(said(*notes(150), name="speakername", metadata={"k": "metavalue"}), thread="threadname", at="2025-01-01")
    memory.flush()
    return memory.recall("When does my passport run out?", now="2025-02-01")


def plain_in(folder, tmp_path):
    Memory(tmp_path / "empty").close()
    stored, of_the_format = bytes_in(folder), bytes_in(tmp_path / "empty")
    hashed = [
        word
        for word in WORDS
        for term in terms(word)
        if any(term.id.to_bytes(8, order, signed=True) in stored for order in ("little", "big"))
    ]
    return hashed + [word for word in WORDS if word.encode() in stored and word.encode() not in of_the_format]


def test_a_new_store_holds_no_plain_word_or_vector(folder, tmp_path):
    with Memory(tmp_path / "plain") as plain:
        expected = fill(plain)
    with Memory(folder, key_file=tmp_path / "key") as memory:
        assert [(hit.text, hit.score) for hit in fill(memory)] == [(hit.text, hit.score) for hit in expected]
        assert plain_in(folder, tmp_path) == [] and len(plain_in(tmp_path / "plain", tmp_path)) > 100
    [(vector,)] = apsw.Connection(str(tmp_path / "plain/memory.db")).execute("SELECT content FROM vectors LIMIT 1")
    assert vector[4:40] not in bytes_in(folder)
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0


@pytest.mark.behaviour
def test_an_existing_store_is_encrypted_in_place(location, tmp_path):
    with Memory(location) as earlier:
        expected = fill(earlier)
        with Memory(location, key_file=tmp_path / "key") as memory:
            assert memory.recall("When does my passport run out?", now="2025-02-01") == expected
            assert len(memory.records(thread="threadname")) == 150 and memory.verify().ok
            assert memory.flush().pending == 0
        for call in (
            lambda: earlier.remember("plain"),
            lambda: earlier.space("new").remember("plain"),
            earlier.records,
        ):
            with pytest.raises(WrongKey):
                call()
    assert "://" in location or plain_in(location, tmp_path) == []


@pytest.mark.behaviour
def test_a_wrong_or_missing_key_is_named_and_the_secret_can_change(location, tmp_path, monkeypatch):
    with Memory(location, passphrase="correct horse") as memory:
        memory.remember("kept")
    with pytest.raises(WrongKey, match="REMANENT_PASSPHRASE"):
        Memory(location)
    with pytest.raises(WrongKey, match="not the passphrase"):
        Memory(location, passphrase="wrong horse")
    with pytest.raises(WrongKey, match="can't be read"):
        Memory(location, key_file=tmp_path / "key")
    with Memory(location, passphrase="correct horse") as memory:
        memory.encrypt(key_file=tmp_path / "key")
        memory.space("later").remember("too")
    monkeypatch.setenv("REMANENT_KEY_FILE", str(tmp_path / "key"))
    with Memory(location) as memory:
        assert texts(memory.records() + memory.space("later").records()) == ["kept", "too"]


def test_the_key_may_not_live_with_the_store(folder):
    with pytest.raises(InvalidInput, match="elsewhere"):
        Memory(folder, key_file=folder / "key")


def test_on_the_command_line(cli, folder, monkeypatch):
    cli("remember", "the lighthouse keeper")
    cli("encrypt", input="correct horse\n")
    assert "encrypted" in cli("recall", "lighthouse", status=1).stderr and b"lighthouse" not in bytes_in(folder)
    monkeypatch.setenv("REMANENT_PASSPHRASE", "correct horse")
    assert "keeper" in cli("recall", "lighthouse").stdout
