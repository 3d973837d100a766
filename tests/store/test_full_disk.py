import re
import resource
from contextlib import contextmanager

import pytest
from support.samples import WordEmbedder, bytes_in, notes, said

from remanent import Memory, RemanentWarning
from remanent.errors import DiskFull
from remanent.store import jobs, vectors


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def opened(location, background=False):
    return Memory(location, embedder=WordEmbedder(), background=background)


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("room", [0, 60_000])
def test_flush_raises_and_the_work_goes_on_once_there_is_room(folder, background, room):
    with opened(folder, background) as memory:
        stored = memory.add(said(*notes(200), role="assistant"))
        with files_limited_to(room):
            with pytest.raises(DiskFull):
                memory.flush(timeout=60)
            with pytest.raises(DiskFull):
                memory.add(said(*notes(300)))
            assert memory.recall(stored[7].text)
        assert memory.flush().pending == 0 and memory.verify().ok and len(memory.records()) == 200


@pytest.mark.parametrize("how", ["forget", "clear"])
@pytest.mark.parametrize("room", [0, 100_000])
def test_erasing_says_how_much_room_it_needs(folder, how, room):
    def erase():
        memory.forget(secret.id) if how == "forget" else memory.clear()
        memory.flush(timeout=60)

    with opened(folder) as memory:
        secret, *_ = memory.add(said("zorblatt", *notes(100), role="assistant"))
        memory.flush()
        with files_limited_to(room), pytest.raises(DiskFull) as raised:
            erase()
        with files_limited_to(int(re.search(r"(\d+) MB", str(raised.value))[1]) * 1_000_000):
            erase()
        assert b"zorblatt" not in bytes_in(folder) and memory.verify().ok


def test_closing_warns_of_an_erasure_that_does_not_fit(folder):
    with opened(folder) as memory:
        memory.forget(memory.remember("zorblatt").id)
        with files_limited_to(0), pytest.warns(RemanentWarning, match=r"Erasure is pending.* MB"):
            memory.close()
    with opened(folder) as memory:
        assert memory.flush().pending == 0 and b"zorblatt" not in bytes_in(folder)


@pytest.mark.parametrize("step", [(jobs, "lease"), (vectors, "put"), (jobs, "finish")], ids=lambda step: step[1])
def test_a_full_disk_on_the_database_server_stops_a_flush_at_any_step(postgres, monkeypatch, step):
    def no_room(transaction, *_):
        transaction.run("DO $$ BEGIN RAISE disk_full; END $$")

    monkeypatch.setattr(jobs, "LEASE", 100 * jobs.LEASE)  # the work must go on without waiting for it
    with opened(postgres) as memory:
        memory.add(said("one", role="assistant"))
        with monkeypatch.context() as patch, pytest.raises(DiskFull):
            patch.setattr(*step, no_room)
            memory.flush(timeout=60)
        assert memory.flush(timeout=60).pending == 0
