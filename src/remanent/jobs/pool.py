"""A process's pool of workers, and waiting for their jobs to finish."""

import copy
import threading
import time
from collections.abc import Callable, Sequence

from remanent import clock
from remanent.errors import TimedOut
from remanent.jobs.foreground import Foreground
from remanent.jobs.scheduler import Awaited
from remanent.jobs.worker import Handlers, Worker
from remanent.records import Progress
from remanent.store import jobs, spaces
from remanent.store.database import Database

_POLL_SECONDS = 0.1
# Work makes more work (a fact needs its vector), but other writers' new work must not keep a caller waiting for ever.
_ROUNDS = 4


class WorkerPool:
    """A worker for each lane of tasks, so that a slow model in one holds up no other."""

    def __init__(self, database: Database, lanes: Sequence[Callable[[], Handlers]], *, lingers: bool) -> None:
        """Unless it `lingers`, a worker ends as soon as nothing is due."""
        self._database = database
        self._progressed = threading.Condition()
        self._awaited = Awaited()
        self.foreground = Foreground()
        self._workers = [
            Worker(database, lane, self._progressed, self._awaited, self.foreground, lingers=lingers) for lane in lanes
        ]

    def wake(self, *, urgent: bool = False) -> None:
        self.foreground.note_write()
        for worker in self._workers:
            worker.wake(urgent=urgent)

    def stay(self) -> None:
        """Keep the workers looking for jobs, whoever queues them, until they are stopped."""
        for worker in self._workers:
            worker.stays = True
        self.wake(urgent=True)

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()

    def needs(self) -> set[jobs.Need]:
        return {need for worker in self._workers for need in worker.handlers()}

    def has_work(self) -> bool:
        """Whether a job in any space is due, running, or put off only briefly."""
        needs = self.needs()
        with self._database.read() as transaction:
            return jobs.any_soon(transaction, needs)

    def work_until_idle(self, linger: float = 0.0) -> None:
        began = busy_at = time.monotonic()
        while (busy := self.has_work()) or time.monotonic() < busy_at + linger:
            self._raise_if_stalled(None, began)
            busy_at = time.monotonic() if busy else busy_at
            with self._progressed:
                self.wake(urgent=True)
                self._progressed.wait(_POLL_SECONDS)

    def drain(
        self, space: str, seq: int | None = None, *, timeout: float | None = None, progress: Progress | None = None
    ) -> None:
        """Wait until each job of the space, or of one log entry and what comes of it, is done or has failed anew.

        Meanwhile the space's jobs go first. Raises if the store itself stops the work, as a full disk does.
        """
        began = time.monotonic()
        give_up_at = None if timeout is None else began + timeout
        first, last = seq or 0, seq
        with self._awaited.including(space):
            for round in range(_ROUNDS):
                with self._database.read() as transaction:
                    head = spaces.state(transaction, space).head
                    if not jobs.backlog(transaction, space):
                        return
                if round == 0:
                    self._hasten(space, failed_too=True)
                if not self._wait(space, first, last or head, began, give_up_at, progress):
                    return
                first, last = head + 1 if seq else 0, None

    def _wait(
        self, space: str, first: int, last: int, began: float, give_up_at: float | None, progress: Progress | None
    ) -> bool:
        """Returns whether there was anything to wait for."""
        total = 0
        while True:
            needs = self.needs()
            with self._database.read() as transaction:
                backlog = jobs.backlog(transaction, space, first, last)
            if backlog:
                self._raise_if_stalled(space, began)
            awaited = [each for each in backlog if not each.failure and (each.running or each.need in needs)]
            left = sum(each.entries for each in awaited)
            total = max(total, left)
            if progress and total:
                progress(total - left, total)
            if not awaited:
                return bool(total)
            if give_up_at is not None and time.monotonic() >= give_up_at:
                raise TimedOut("The background work is not done yet. It goes on; wait again, with a longer timeout.")
            if any(not each.running and each.latest_due > clock.now() for each in awaited):
                self._hasten(space, failed_too=False)
            with self._progressed:
                self.wake(urgent=True)
                self._progressed.wait(_POLL_SECONDS)

    def _raise_if_stalled(self, space: str | None, since: float) -> None:
        for worker in self._workers:
            if (stall := worker.stall) and stall.at >= since and stall.space in (None, space):
                raise copy.copy(stall.error) from stall.error  # several threads may be waiting

    def _hasten(self, space: str, *, failed_too: bool) -> None:
        with self._database.write(space, durable=False) as transaction:
            jobs.hasten(transaction, space, failed_too=failed_too)
