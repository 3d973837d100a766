"""The queue of background work. A job is leased, and deleted only when done, so a crash loses none."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from remanent import clock
from remanent.store.database import Transaction

LEASE = 10 * clock.SECOND
BATCH = 128
"""The most log entries that one job covers, or that are leased at once."""
_MAX_BACKOFF = 600 * clock.SECOND
_ONE_JOB = "space = ? AND task = ? AND first_seq = ?"
# An expiry whose time has not come is not owed yet.
_OWED = "space = ? AND (task <> 'expire' OR due <= ? OR holder IS NOT NULL OR attempts > 0)"


class Need(NamedTuple):
    """A task, and the model that it takes; "" for none."""

    task: str
    model: str = ""


EMBED = "embed"
SEAL = Need("seal")
SCRUB = Need("scrub")
EXPIRE = Need("expire")
EVICT = Need("evict")
LEARN = Need("learn")
LANGUAGE = Need("language")
EXTRACT, REFLECT = "extract", "reflect"


class Job(NamedTuple):
    space: str
    task: str
    first_seq: int
    last_seq: int
    model: str
    due: int
    """When it may be taken: now, at the end of a lease, or after a failure."""
    holder: str | None
    attempts: int
    failure: str | None
    queued: int
    """Changes when the job is queued again, so that finishing the earlier run doesn't remove it."""


def enqueue(transaction: Transaction, space: str, need: Need, first: int, last: int, due: int | None = None) -> None:
    """Queue work on the log entries `first` to `last`. Queuing it again makes it due again, even while it runs."""
    due = clock.now() if due is None else due
    transaction.run_many(
        "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, NULL, 0, NULL, ?) "
        "ON CONFLICT (space, task, first_seq) DO UPDATE SET "
        "last_seq = CASE WHEN jobs.last_seq > excluded.last_seq THEN jobs.last_seq ELSE excluded.last_seq END, "
        "due = CASE WHEN jobs.due < excluded.due THEN jobs.due ELSE excluded.due END, "
        "model = excluded.model, queued = excluded.queued, holder = NULL",
        [
            (space, need.task, start, min(start + BATCH - 1, last), need.model, due, clock.now())
            for start in range(first, last + 1, BATCH)
        ],
    )


def put_off(transaction: Transaction, space: str, need: Need, due: int) -> None:
    """Queue a space's one job of this kind for a later time, whenever it was due before."""
    transaction.run(f"DELETE FROM jobs WHERE {_ONE_JOB}", space, need.task, 0)
    enqueue(transaction, space, need, 0, 0, due)


def soonest(transaction: Transaction, needs: Iterable[Need]) -> Job | None:
    sql = "SELECT * FROM jobs WHERE task = ? AND model = ? ORDER BY due LIMIT 1"
    found = [Job(*row) for need in needs for row in transaction.run(sql, *need)]
    return min(found, key=lambda job: job.due, default=None)


def due_elsewhere(transaction: Transaction, need: Need, served: Sequence[str]) -> Job | None:
    """The longest due of the jobs outside the spaces that were just served."""
    elsewhere = " AND space <> ?" * len(served)
    sql = f"SELECT * FROM jobs WHERE task = ? AND model = ? AND due <= ?{elsewhere} ORDER BY due LIMIT 1"
    return next(map(Job._make, transaction.run(sql, *need, clock.now(), *served)), None)


def due_in(transaction: Transaction, space: str, needs: Iterable[Need]) -> Job | None:
    """The longest due of a space's first due job for each need."""
    # `due + 0` keeps the planner on the primary key: the index by time would walk every other space's jobs.
    sql = "SELECT * FROM jobs WHERE space = ? AND task = ? AND model = ? AND due + 0 <= ? ORDER BY first_seq LIMIT 1"
    found = [Job(*row) for need in needs for row in transaction.run(sql, space, *need, clock.now())]
    return min(found, key=lambda job: job.due, default=None)


def stretches(parts: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Stretches of the log, joined where they touch."""
    joined: list[tuple[int, int]] = []
    for first, last in parts:
        touches = joined and joined[-1][1] + 1 == first
        joined.append((joined.pop()[0] if touches else first, last))
    return joined


def any_soon(transaction: Transaction, needs: Iterable[Need]) -> bool:
    sql = "SELECT 1 FROM jobs WHERE task = ? AND model = ? AND due <= ? AND attempts = 0 LIMIT 1"
    now = clock.now()
    due = soonest(transaction, needs)
    return bool(due and due.due <= now) or any(transaction.run(sql, *need, now + 4 * LEASE) for need in needs)


def lease(transaction: Transaction, like: Job, holder: str) -> list[Job]:
    """Take `like`, if it is still due, and the due jobs of its space and task that follow it."""
    now = clock.now()
    rows = transaction.run(
        "SELECT * FROM jobs WHERE space = ? AND task = ? AND first_seq >= ? ORDER BY first_seq LIMIT ?"
        + transaction.skipping_locked,
        *like[:3],
        1 if like.failure else BATCH,  # a job that failed goes alone, so that it can't hold others back
    )
    taken: list[Job] = []
    entries = 0
    for job in map(Job._make, rows):
        entries += job.last_seq - job.first_seq + 1
        if job.due > now or job.model != like.model or (taken and (job.failure or entries > BATCH)):
            break
        taken.append(job._replace(holder=holder))
    transaction.run_many(
        f"UPDATE jobs SET due = ?, holder = ? WHERE {_ONE_JOB}", [(now + LEASE, holder, *job[:3]) for job in taken]
    )
    return taken


def _change_held(transaction: Transaction, jobs: Sequence[Job], statement: str, *values: object) -> None:
    rows = [(*values, *job[:3], job.holder) for job in jobs]
    transaction.run_many(f"{statement} WHERE {_ONE_JOB} AND holder = ?", rows)


def renew(transaction: Transaction, jobs: Sequence[Job]) -> None:
    _change_held(transaction, jobs, "UPDATE jobs SET due = ?", clock.now() + LEASE)


def give_back(transaction: Transaction, jobs: Sequence[Job]) -> None:
    _change_held(transaction, jobs, "UPDATE jobs SET due = ?, holder = NULL", clock.now())


def finish(transaction: Transaction, jobs: Sequence[Job]) -> None:
    transaction.run_many(f"DELETE FROM jobs WHERE {_ONE_JOB} AND queued = ?", [(*job[:3], job.queued) for job in jobs])


def fail(transaction: Transaction, jobs: Sequence[Job], failure: str) -> None:
    backoff = min(5 * clock.SECOND << min(jobs[0].attempts, 10), _MAX_BACKOFF)
    statement = "UPDATE jobs SET due = ?, failure = ?, attempts = attempts + 1, holder = NULL"
    _change_held(transaction, jobs, statement, clock.now() + backoff, failure)


def hasten(transaction: Transaction, space: str, *, failed_too: bool) -> None:
    """Make the jobs that were put off due now."""
    sql = f"UPDATE jobs SET due = ?, attempts = 0 WHERE {_OWED} AND holder IS NULL AND (due > ? OR attempts > 0)"
    now = clock.now()
    transaction.run(sql if failed_too else f"{sql} AND attempts = 0", now, space, now, now)


class Backlog(NamedTuple):
    """The jobs that share a need and a state."""

    need: Need
    failure: str | None
    """Why they failed, unless they are being tried afresh."""
    running: bool
    jobs: int
    entries: int
    latest_due: int


def backlog(transaction: Transaction, space: str, first: int = 0, last: int = clock.NEVER) -> list[Backlog]:
    """The work still to do on a stretch of the log."""
    now = clock.now()
    rows = transaction.run(
        "SELECT task, model, CASE WHEN attempts > 0 THEN failure END, holder IS NOT NULL AND due > ?, "
        f"count(*), CAST(sum(last_seq - first_seq + 1) AS BIGINT), max(due) FROM jobs WHERE {_OWED} "
        "AND last_seq >= ? AND first_seq <= ? GROUP BY 1, 2, 3, 4",
        *(now, space, now, first, last),
    )
    return [Backlog(Need(task, model), *rest) for task, model, *rest in rows]


def of_task(transaction: Transaction, space: str, task: str, limit: int) -> list[Job]:
    sql = "SELECT * FROM jobs WHERE space = ? AND task = ? ORDER BY first_seq LIMIT ?"
    return list(map(Job._make, transaction.run(sql, space, task, limit)))


def count_due(transaction: Transaction) -> int:
    return int(transaction.run("SELECT count(*) FROM jobs WHERE due <= ? OR attempts > 0", clock.now())[0][0])


def drop(transaction: Transaction, space: str, task: str) -> None:
    transaction.run("DELETE FROM jobs WHERE space = ? AND task = ?", space, task)
