"""The one worker process that short-lived commands leave behind to finish their jobs."""

from typing import TYPE_CHECKING

from remanent import worker_socket
from remanent.hashing import hash64
from remanent.private_files import make_private_folder
from remanent.store import jobs
from remanent.store.database import Database
from remanent.store.store import default_folder

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from remanent.jobs.pool import WorkerPool

_LINGER_SECONDS = 2.0  # commands come in runs, and the model is slow to load


def leave_worker(database: Database, space: str, *, wrote: bool = True) -> None:
    """Start the worker if there is work, and it isn't running. A reader starts it only for work that was dropped."""
    with database.read() as transaction:
        backlog = jobs.backlog(transaction, space)
    if not any(not each.running and (wrote or not each.failure) for each in backlog):
        return
    if not _take(lock := _lock(database)):
        return
    lock.release()
    store = None if database.address == str(default_folder()) else database.address
    if worker_socket.ask(store, {}) is None:  # one that lingers has the model loaded
        worker_socket.start_worker(database.address, "--until-idle", "--alone")


def work_alone(database: Database, pool: "WorkerPool") -> None:
    lock = _lock(database)
    # A command that came as we were leaving saw the lock held, so look once more after letting go.
    while pool.has_work() and _take(lock):
        try:
            pool.work_until_idle(linger=_LINGER_SECONDS)
        finally:
            lock.release()


def _lock(database: Database) -> "BaseFileLock":
    from filelock import FileLock

    make_private_folder(database.folder)
    name = "worker" if database.is_local else f"worker-{hash64(database.location) % 2**32:x}"
    return FileLock(database.folder / f"{name}.lock", mode=0o600)


def _take(lock: "BaseFileLock") -> bool:
    try:
        lock.acquire(blocking=False)
    except OSError:  # its Timeout is one
        return False
    return True
