"""A flushed space's jobs go first, and starve no others. Turns are counted, not time."""

import pytest
from support.samples import WordEmbedder, said

from remanent import Memory
from remanent.jobs.scheduler import MAX_STREAK, Awaited, Scheduler
from remanent.jobs.worker import Worker
from remanent.store import jobs

pytestmark = pytest.mark.behaviour


@pytest.mark.parametrize("busy", [20, 200])
def test_flush_waits_for_no_other_space(location, monkeypatch, busy):
    passed_over, tasks, run = [], [], Worker.run

    def note(worker, job, *rest):
        with memory._scope.read() as transaction:
            is_due = jobs.due_in(transaction, "default", worker.handlers())
        if job.space == "default":
            tasks.append(job.task)
        elif is_due:
            passed_over.append(job)
        run(worker, job, *rest)

    monkeypatch.setattr(Worker, "run", note)
    with Memory(location, embedder=WordEmbedder(), background=False) as memory:
        for number in range(busy):
            memory.space(f"busy {number}").add(said(f"I bought {number} stamps."))
        memory.add(said("I live in Ghent."))
        assert memory.flush().pending == 0 and memory.facts()
        # The fact's own vector is a later job, which may arrive just as a worker has chosen another.
        assert set(tasks) >= {"learn", "embed"} and len(passed_over) <= 2


def turns(location, queued, awaited_spaces):
    """The spaces in the order in which one worker serves them, while callers wait for some."""
    scheduler, served = Scheduler(awaited := Awaited()), []
    with Memory(location, background=False) as memory, memory._scope.engine.database.write(None) as transaction:
        for due, space in enumerate(queued):
            jobs.enqueue(transaction, space, jobs.LEARN, due, due, due)
        with awaited.including(awaited_spaces[0]), awaited.including(awaited_spaces[-1]):
            while job := scheduler.next_job(transaction, [jobs.LEARN]):
                served.append(job.space)
                jobs.finish(transaction, [job])
    return served


def test_other_spaces_have_turns_during_a_long_flush(location):
    served = turns(location, ["first", "second", *["awaited"] * 3 * MAX_STREAK], ["awaited"])
    streak = ["awaited"] * MAX_STREAK
    assert served == [*streak, "first", *streak, "second", *streak]


def test_awaited_spaces_take_turns(location):
    assert turns(location, ["other", *"aaaabb"], ["a", "b"]) == [*"ababaa", "other"]
