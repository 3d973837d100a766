import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from remanent import Memory, PermissionDenied


def opened(location):
    return Memory(location, background=False)


@pytest.fixture(params=["sqlite", "postgres"])
def two_stores(request, tmp_path, monkeypatch):
    """Their locations. They share a key file."""
    if request.param == "sqlite":
        monkeypatch.setenv("REMANENT_KEY", str(tmp_path / "keys/signing.key"))
        yield tmp_path / "one", tmp_path / "other"
        return
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    cluster = request.getfixturevalue("cluster")
    with cluster.database() as one, cluster.database() as other:
        yield one, other


def test_a_store_keeps_its_key_when_another_rotates_their_file(two_stores, tmp_path):
    with opened(two_stores[0]) as one, opened(two_stores[1]) as other:
        one.remember("mine")
        other.remember("theirs")
        first = other.verify().owner
        owners = [one.rotate_key(), one.rotate_key()]
    with opened(two_stores[0]) as one, opened(two_stores[1]) as other:
        for space in (other, other.space("new")):
            space.remember("still writable")
            assert space.verify().ok and space.verify().owner == first
        assert other.export(tmp_path / "bundle").owner == first
        last = other.rotate_key()
        for space in (one, one.space("new")):
            space.remember("and so is this")
            assert space.verify().ok and space.verify().owner == owners[-1]
        assert other.verify().ok and other.verify().owner == last
    assert {path.stem for path in tmp_path.rglob("*.archive/*.key")} == {key[:16] for key in (first, *owners)}


def test_stores_that_rotate_at_once_both_work(two_stores):
    def rotate(location):
        with opened(location) as memory:
            for number in range(4):
                memory.space(str(number)).remember("before")
                memory.rotate_key()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(rotate, two_stores))
    for location in two_stores:
        with opened(location) as memory:
            assert all(memory.space(name).remember("after") and memory.space(name).verify().ok for name in "0123")


def test_a_node_with_the_retired_key_writes_nothing(two_stores, tmp_path, monkeypatch):
    with opened(two_stores[0]) as memory:
        memory.remember("before")
        stale = memory._scope.engine.store.keys.path.read_text()
        memory.rotate_key()
    monkeypatch.setenv("REMANENT_KEY", stale)
    with opened(two_stores[0]) as memory:
        for space in ("default", "new"):
            with pytest.raises(PermissionDenied):
                memory.space(space).remember("after")


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_log_that_the_retired_key_continued_is_refused(folder, tmp_path, monkeypatch, is_shared):
    if is_shared:
        monkeypatch.setenv("REMANENT_KEY", str(tmp_path / "shared.key"))
    with opened(folder) as memory:
        memory.remember("before")
    shutil.copytree(folder, tmp_path / "copy")
    with opened(folder) as memory:
        memory.rotate_key()
    with opened(tmp_path / "copy") as copy:
        copy.remember("signed by the old key")
    shutil.copy(tmp_path / "copy/memory.db", folder)
    with opened(folder if is_shared else folder.rename(tmp_path / "moved")) as memory:
        memory.rotate_key()
        assert "not the owner's" in memory.verify().problems[0]
        with pytest.raises(PermissionDenied, match="retired"):
            memory.remember("after")
        for marker in tmp_path.rglob("*.retired-by-*"):
            marker.unlink()
        memory.rotate_key()
        assert memory.remember("a restored backup") and memory.verify().ok
