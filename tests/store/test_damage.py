import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import apsw
import pytest
from support.samples import WordEmbedder, python, said, texts

from remanent import Memory, NotFound, RemanentWarning, StoreError, Tampered

COLUMNS = ["space", "seq", "position", "latest", "id", "kind", "form", "thread", "expires_at", "salt", "body"]
SOUND = ["the heron stands", "the heron flies"]


def opened(location):
    return Memory(location, embedder=WordEmbedder(), background=False)


def filled(location):
    """Returns the id of the record to damage, which lies between two others."""
    with opened(location) as memory:
        return memory.add(said(SOUND[0], "the heron fishes", SOUND[1], role="assistant"))[1].id


def edit(folder, sql, *values):
    with closing(apsw.Connection(str(folder / "memory.db"))) as connection:
        return connection.execute(sql, values).fetchall()


def assert_contained(location, id, *, is_withheld):
    with opened(location) as memory, warnings.catch_warnings(action="ignore", category=RemanentWarning):
        assert id in " ".join(memory.verify().problems)
        with pytest.raises(Tampered, match=id) if is_withheld else suppress(Tampered, NotFound):
            assert memory.get(id).text == "the heron fishes"
        assert set(SOUND) <= set(texts(memory.records())) & set(texts(memory.recall("heron")))
        added = memory.remember("the egret", kind="episodic")
        memory.flush(timeout=60)
        assert memory.recall("egret")[0].id == added.id
        assert memory.forget(added.id) == 1 and memory.flush(timeout=60).failures == []


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("value", ["CAST(x'e570' AS TEXT)", "CAST(COALESCE({}, '') AS BLOB)", "CAST({} AS TEXT)", "77"])
def test_a_column_with_invalid_text_or_another_type_costs_one_record(folder, column, value):
    id, value = filled(folder), value.format(column)
    if value.endswith(f"({column} AS TEXT)") and column not in ("salt", "body"):
        value = "'x'"
    elif value.endswith("BLOB)") and column in ("salt", "body"):
        value = "1.5"
    edit(folder, f"UPDATE records SET {column} = {value} WHERE id = ?", id)
    is_withheld = column in ("position", "kind", "form", "salt", "body")
    assert_contained(folder, id, is_withheld=is_withheld)
    if is_withheld:
        with opened(folder) as memory, warnings.catch_warnings(action="ignore", category=RemanentWarning):
            assert memory.forget(id) == 1 and memory.verify().ok


@pytest.mark.parametrize("bit", [0, 3, 7])
def test_a_bit_flipped_in_the_file_costs_one_record(folder, tmp_path, bit):
    id = filled(folder)
    content = (folder / "memory.db").read_bytes()
    body = content.index(f'{{"id":"{id}"'.encode())
    first_column = content.rindex(b"default", 0, body)
    types = 13  # the length of the row's header, and each column's type
    assert content[first_column - types] == types
    for place in [*range(first_column - types, first_column + 10), *range(first_column + 28, body + 1, 5)]:
        copy = shutil.copytree(folder, tmp_path / str(place))
        (copy / "memory.db").write_bytes(content[:place] + bytes([content[place] ^ 1 << bit]) + content[place + 1 :])
        assert_contained(copy, id, is_withheld=place >= first_column + 29)


def test_invalid_text_in_postgresql_costs_one_record(postgres, cluster):
    id, database = filled(postgres), postgres.rpartition("/")[2]
    cluster.execute("CREATE CAST (bytea AS text) WITHOUT FUNCTION", database)
    cluster.execute(f"UPDATE remanent.records SET kind = '\\xe570'::bytea::text WHERE id = '{id}'", database)
    assert_contained(postgres, id, is_withheld=True)


@pytest.mark.parametrize("size", [None, 0, 1, 4096])
def test_a_lost_database_is_reported_and_not_started_afresh(folder, cli, size):
    filled(folder)
    path = folder / "memory.db"
    path.unlink() if size is None else path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(StoreError, match="Restore"):
        Memory(folder)
    assert str(folder) in cli("verify", status=1).stderr
    assert (path.stat().st_size if path.exists() else None) == size


def test_verify_sees_that_the_database_was_lost_while_it_was_open(folder):
    filled(folder)
    with opened(folder) as memory:
        assert memory.verify().ok
        (folder / "memory.db").write_bytes(b"")
        with pytest.raises(StoreError, match="empty or missing"):
            memory.verify()


def test_processes_that_create_a_store_at_once_all_succeed(tmp_path):
    code = """
import sys, time, pathlib, remanent
Memory, root = remanent.Memory, pathlib.Path(sys.argv[1])
(root / f"ready{sys.argv[2]}").touch()
while len(list(root.glob("ready*"))) < 3:
    time.sleep(0.001)
for number in range(15):
    with Memory(root / str(number), background=False) as memory:
        memory.remember("up")
"""
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda number: python(code, tmp_path, number), range(3)))
    for number in range(15):
        with Memory(tmp_path / str(number), background=False) as memory:
            assert len(memory.records()) == 3 and memory.verify().ok
