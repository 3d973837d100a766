import multiprocessing
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest
from support.samples import notes, python, said, texts

from remanent import Memory, PermissionDenied, StoreError

pytestmark = pytest.mark.behaviour


WRITER = """
import itertools, sys, remanent
memory = remanent.Memory(sys.argv[1])
for number in itertools.count():
    records = memory.add([{"role": "user", "content": f"entry {sys.argv[2]}x{number} {half}"} for half in "ab"])
    print(records[0].id, flush=True)
"""


def edit(folder, sql):
    connection = apsw.Connection(str(folder / "memory.db"))
    rows = connection.execute(sql).fetchall()
    connection.close()
    return rows


def test_killed_writers_lose_nothing_that_they_acknowledged(location):
    def run_and_kill(name):
        writer = subprocess.Popen(
            [sys.executable, "-c", WRITER, location, str(name)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        first = writer.stdout.readline()
        time.sleep(random.Random(name).random() * 0.2)
        writer.kill()
        rest, errors = writer.stdout.read(), writer.stderr.read()
        writer.wait()
        assert errors == ""
        return (first + rest).split("\n")[:-1]

    with ThreadPoolExecutor(4) as pool:
        acknowledged = {id for ids in pool.map(run_and_kill, range(12)) for id in ids}
    with Memory(location, background=False) as memory:
        stored = memory.records(kinds=["episodic"])
        assert acknowledged and acknowledged <= {record.id for record in stored}
        assert len(stored) % 2 == 0
        assert memory.recall(stored[-1].text, effort="fast")[0].text[:-1] == stored[-1].text[:-1]
        assert memory.verify().ok


def test_threads_share_one_memory(memory):
    def work(number):
        record = memory.remember(f"parcel zq{number}x", kind="episodic")
        return memory.recall(f"zq{number}x")[0].id == record.id

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(48)))
    assert memory.flush().pending == 0 and memory.verify().ok


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.local
def test_a_forked_child_uses_its_parents_memory(memory):
    def child(number):
        memory.remember(f"from child {number}", kind="episodic")
        memory.flush()
        assert memory.recall(f"child {number}")[0].text == f"from child {number}"

    memory.add(said(*notes(100)))
    memory.recall("warm up")
    children = [multiprocessing.get_context("fork").Process(target=child, args=[number]) for number in range(3)]
    for each in children:
        each.start()
    for each in children:
        each.join(90)
    assert [each.exitcode for each in children] == [0, 0, 0]
    assert len(memory.records(kinds=["episodic"])) == 103 and memory.verify().ok


def test_work_left_by_one_process_is_done_by_the_next(location):
    with Memory(location, background=False) as memory:
        memory.add(said(*notes(50)))
        assert memory.status().pending
    with Memory(location) as memory:
        assert memory.flush().pending == 0


def test_a_damaged_segment_is_rebuilt_from_the_records(folder):
    with Memory(folder) as memory:
        memory.add(said(*notes(200)))
        memory.flush()
        expected = texts(memory.recall("my passport"))
    damaged = edit(folder, "UPDATE segments SET content = zeroblob(99) RETURNING stream")
    assert {stream for (stream,) in damaged} == {"words", "vectors"}
    with Memory(folder) as memory:
        assert texts(memory.recall("my passport")) == expected
        memory.flush()
    assert edit(folder, "SELECT min(length(content)) FROM segments")[0][0] > 99


def test_files_are_for_their_owner_only(folder):
    with Memory(folder) as memory:
        memory.remember("private")
        assert {path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()]} == {0}


def test_a_newer_format_or_a_foreign_file_is_refused(folder):
    Memory(folder).close()
    edit(folder, "PRAGMA user_version=99")
    with pytest.raises(StoreError, match="Upgrade"):
        Memory(folder)
    (folder / "memory.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match="damaged"):
        Memory(folder)


def test_only_the_owners_key_writes(folder, tmp_path, monkeypatch):
    with Memory(folder) as memory:
        memory.remember("mine")
    monkeypatch.setenv("REMANENT_KEY", str(tmp_path / "other.key"))
    with Memory(folder) as memory, pytest.raises(PermissionDenied, match="REMANENT_KEY"):
        memory.remember("theirs")


def test_importing_and_writing_load_nothing_heavy(folder):
    code = """
import sys, remanent
assert "apsw" not in sys.modules
remanent.Memory(sys.argv[1], background=False).remember("quick")
print([name for name in ("numpy", "onnxruntime", "huggingface_hub", "rich") if name in sys.modules])
"""
    assert python(code, folder) == "[]"


def test_no_connection_is_attempted_once_the_model_is_here(folder):
    code = """
import os, sys
del os.environ["ORT_DISABLE_TELEMETRY"]
seen = []
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        seen.append(arguments)
    if event == "import" and arguments[0] == "onnxruntime" and os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
        os._exit(3)  # before it can start its own uploads
sys.addaudithook(watch)
import remanent
with remanent.Memory(sys.argv[1]) as memory:
    memory.remember("hello")
    memory.flush()
    print(len(memory.recall("greeting")), seen)
"""
    assert python(code, folder) == "1 []"
