import random
import shutil

import apsw
import pytest
from support.samples import notes, said, texts

from remanent import InvalidInput, Memory, RemanentWarning, Tampered
from remanent.store.verification import verify


def lived_in(memory):
    """A history with every sort of entry."""
    memory.remember("soon cleared")
    memory.clear()
    stored = memory.add(said(*notes(25), "I live in Porto. I drive a Volvo."), thread="t", at="2025-01-01")
    memory.add(said("I moved to Graz"), at="2025-02-01")
    memory.update(stored[1].id, "changed")
    memory.rotate_key()
    memory.forget(stored[2].id)
    memory.forget(memory.facts(about="Volvo")[0].id)
    memory.remember("expires late", ttl="90d")
    memory.flush()


def tamper(database, chance):
    """Change, remove, insert or move one row. Returns the id of the record that it touches, if it is one's."""
    table = chance.choice(["records", "log"])
    cursor = database.execute(f"SELECT * FROM {table} WHERE space = 'default'")
    columns = [name for name, _ in cursor.get_description()]
    rows = [dict(zip(columns, row, strict=True)) for row in cursor]
    row, other = chance.sample(rows, 2)
    which, action = (
        f"space = 'default' AND seq = {row['seq']}",
        chance.choice(["edit", "edit", "edit", "remove", "insert", "swap"]),
    )
    if action == "edit":
        column = chance.choice(columns)
        value = row[column]
        if isinstance(value, bytes):
            place = chance.randrange(len(value) or 1)
            value = value[:place] + bytes([(value or b"x")[place] ^ 1 << chance.randrange(8)]) + value[place + 1 :]
        else:
            value = f"{value}x" if isinstance(value, str) else (value or 0) + (1000 if column == "seq" else 1)
        database.execute(f"UPDATE {table} SET {column} = ? WHERE {which}", [value])
    elif action == "remove":
        database.execute(f"DELETE FROM {table} WHERE {which}")
    elif action == "insert":
        database.execute(
            f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", list((row | {"seq": 9999}).values())
        )
    else:
        for old, new in ((row["seq"], -1), (other["seq"], row["seq"]), (-1, other["seq"])):
            database.execute(f"UPDATE {table} SET seq = ? WHERE space = 'default' AND seq = ?", [new, old])
    return row.get("id")


def test_a_thousand_random_tamperings_are_all_found(folder):
    with Memory(folder, background=False) as memory:
        lived_in(memory)
        assert memory.verify().ok
        engine, chance = memory._scope.engine, random.Random(6)
        owners = [engine.store.keys.current().public]
        for _ in range(1000):
            with engine.database.read() as transaction:  # which is rolled back
                assert verify(transaction, "default", owners).ok
                id = tamper(transaction._sqlite, chance)
                result = verify(transaction, "default", owners)
            assert not result.ok and (id is None or id in " ".join(result.problems))


def test_a_changed_record_is_never_served_and_can_be_forgotten(folder):
    with Memory(folder) as memory:
        bad, good = memory.remember("pay Alice", kind="episodic"), memory.remember("pay the rent", kind="episodic")
        memory.recall("pay")
        apsw.Connection(str(folder / "memory.db")).execute(
            "UPDATE records SET body = CAST(replace(body, 'Alice', 'Mally') AS BLOB)"
        )
        with pytest.raises(Tampered):
            memory.get(bad.id)
        with pytest.warns(RemanentWarning, match=bad.id):
            assert texts(memory.recall("pay")) == texts(memory.records(limit=1)) == [good.text]
        with pytest.raises(Tampered):
            memory.export(folder.parent / "out")
        assert memory.forget(bad.id) == 1 and memory.verify().ok


def test_a_kept_head_exposes_a_rollback_and_a_rewrite(folder, tmp_path):
    with Memory(folder) as memory:
        memory.remember("first")
    shutil.copytree(folder, tmp_path / "old")
    with Memory(folder) as memory:
        receipt, kept = memory.remember("second").receipt, memory.verify()
        memory.rotate_key()
        memory.remember("third")
        assert memory.verify(head=receipt, owner=kept.owner).ok and memory.verify().owner != kept.owner
        with pytest.raises(InvalidInput):
            memory.verify(head="yesterday")
    with Memory(tmp_path / "old") as old:
        assert old.verify().ok and "rolled back" in old.verify(head=kept.head).problems[0]
        old.remember("not second")
        assert "rewritten" in old.verify(head=receipt).problems[0]
    with Memory(tmp_path / "forged") as forged:
        forged.remember("first")
        assert "not the owner's" in forged.verify(owner=kept.owner).problems[0]


def test_a_key_in_the_environment_is_enough(folder, monkeypatch):
    monkeypatch.setenv("REMANENT_KEY", "ab" * 32)
    with Memory(folder) as memory:
        assert memory.verify().owner == "" and memory.remember("headless").author == memory.verify().owner[:16]
    assert not (folder / "signing.key").exists()


def test_a_rotation_that_was_stopped_leaves_every_space_writable(folder, monkeypatch):
    with Memory(folder) as memory:
        for space in "ab":
            memory.space(space).remember("before")
        with monkeypatch.context() as patch:
            patch.setattr("remanent.security.key_source.KeySource.succeed", lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                memory.rotate_key()
        memory.space("a").remember("between")
        owner = memory.rotate_key()
        assert [(result.ok, result.owner) for result in (memory.space(space).verify() for space in "ab")] == [
            (True, owner)
        ] * 2
