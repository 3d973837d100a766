"""An operation on a few records must not read the whole space. SQLite's steps are counted, not time."""

import apsw
import pytest
from support.samples import said

from remanent import Memory

OPERATIONS = {
    "add": lambda memory, id: memory.add(said("again", id="retried"), thread="t"),
    "get": Memory.get,
    "history": Memory.history,
    "update": lambda memory, id: memory.update(id, "corrected"),
    "page": lambda memory, id: memory.records(after=id, limit=5),
    "page of a thread": lambda memory, id: memory.records(thread="rare", limit=5),
    "page of a form": lambda memory, id: memory.records(form="note", limit=5),
    "status": lambda memory, id: memory.status(),
    "forget": Memory.forget,
}


def steps_taken(folder, size, monkeypatch):
    steps = []

    def count():
        steps.append(1)
        return False

    monkeypatch.setattr(apsw, "connection_hooks", [lambda connection: connection.set_progress_handler(count, 10)])
    with Memory(folder, background=False) as memory:
        records = memory.add(said(*(f"Turn {number}" for number in range(size))), thread="t")
        memory.add(said("The last"), thread="rare")
        taken = {}
        for name, operation in OPERATIONS.items():
            steps.clear()
            operation(memory, records[size // 2].id)
            taken[name] = len(steps)
    return taken


def test_the_work_is_the_same_in_a_space_twenty_times_as_large(tmp_path, monkeypatch):
    small, large = (steps_taken(tmp_path / str(size), size, monkeypatch) for size in (200, 4000))
    assert sum(small.values()) > 0
    assert large == pytest.approx(small, abs=400)  # more jobs wait; reading every row would take over 1,000


@pytest.mark.behaviour
def test_the_count_of_records_follows_every_change(memory):
    first, second, _ = memory.add(said("I live in Ghent.", "two", "three"))
    memory.flush()
    memory.update(second.id, "changed")
    stored = len(memory.records(kinds=["episodic", "semantic"]))
    assert memory.flush().records == stored == 4
    memory.forget(first.id)
    assert memory.status().records == memory.clear() == 2
    assert memory.status().records == 0
