"""A thread that leases jobs and runs them."""

import atexit
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from remanent import clock
from remanent.errors import DiskFull, RemanentError, StoreBusy, StoreError
from remanent.jobs.foreground import Foreground
from remanent.jobs.scheduler import Awaited, Scheduler
from remanent.security.masking import mask
from remanent.store import jobs
from remanent.store.database import Database

_log = logging.getLogger("remanent")
_POLL_SECONDS, _EAGER_SECONDS = 2.0, 0.25
_IDLE_SECONDS = 60.0
_STOP_SECONDS = 2.0


class Stopped(Exception):
    """The worker was told to stop. Its jobs go back on the queue."""


class Assignment(NamedTuple):
    space: str
    first: int
    last: int
    carry_on: Callable[[], None]
    """Call it between steps: it raises `Stopped` when the worker must stop."""


class Stall(NamedTuple):
    """An error that waiting won't mend, and that a caller who waits must be given."""

    at: float
    error: RemanentError
    space: str | None
    """None if it holds up every space."""


Handlers = Mapping[jobs.Need, Callable[[Assignment], None]]


class Worker:
    def __init__(
        self,
        database: Database,
        handlers: Callable[[], Handlers],
        progressed: threading.Condition,
        awaited: Awaited,
        foreground: Foreground,
        *,
        lingers: bool,
    ) -> None:
        self.handlers = handlers
        self.stays = False
        self.stall: Stall | None = None
        self._lingers = lingers
        self._database = database
        self._progressed = progressed
        self._holder = f"{os.getpid()}-{os.urandom(4).hex()}"
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        self._woken = threading.Event()
        self._urgent = threading.Event()
        self._stopping = threading.Event()
        self._foreground = foreground
        self._scheduler = Scheduler(awaited)
        self._held: list[jobs.Job] = []

    def wake(self, *, urgent: bool = False) -> None:
        if urgent:
            self._urgent.set()
        with self._starting:
            self._woken.set()
            if self._thread is None and not self._stopping.is_set():
                self._thread = threading.Thread(target=self._loop, name="remanent-worker", daemon=True)
                self._thread.start()
                atexit.register(self.stop)  # a thread killed inside the model can abort the process

    def stop(self) -> None:
        """Wait briefly for the step in hand. What is not done stays queued."""
        atexit.unregister(self.stop)
        if not self._holder.startswith(f"{os.getpid()}-"):
            return
        for event in (self._stopping, self._woken, self._urgent):
            event.set()
        if thread := self._thread:
            thread.join(_STOP_SECONDS)
        if self._held:
            with suppress(StoreError), self._database.write(self._held[0].space, patient=False) as transaction:
                jobs.give_back(transaction, self._held)

    def run(self, job: jobs.Job, handler: Callable[[Assignment], None], carry_on: Callable[[], None]) -> None:
        """Lease a job, with those that follow it, and see it through."""
        with self._database.write(job.space, durable=False, alone=False) as transaction:
            held = self._held = jobs.lease(transaction, job, self._holder)
        if not held:
            return
        failure = None
        try:
            with self._renewing(held):
                for first, last in jobs.stretches((job.first_seq, job.last_seq) for job in held):
                    self._through_an_outage(handler, Assignment(job.space, first, last, carry_on))
        except Stopped:
            raise
        except BaseException as error:  # whatever went wrong, the job must stay queued with the reason
            if not threading.main_thread().is_alive():
                raise Stopped from error
            _log.debug("A job failed", exc_info=True)
            if isinstance(error, DiskFull):
                self.stall = Stall(time.monotonic(), error, job.space)
            failure = mask(
                str(error) if isinstance(error, RemanentError) else f"Internal error: {type(error).__name__}"
            )
        with self._database.write(job.space, durable=False) as transaction:
            if failure:
                jobs.fail(transaction, held, failure)
            else:
                jobs.finish(transaction, held)
        self._held = []

    def _through_an_outage(self, handler: Callable[[Assignment], None], work: Assignment) -> None:
        """A restart or failover of the database is no fault of the job's, so it gets one more go."""
        outages = self._database.outages
        try:
            handler(work)
        except StoreBusy:
            if self._database.outages == outages:
                raise
            handler(work)

    def _loop(self) -> None:
        idle_since, is_paused = time.monotonic(), False
        while not self._stopping.is_set():
            self._woken.clear()
            self._foreground.let_pass(self._urgent)
            self._urgent.clear()
            try:
                wait, is_paused = self._work(), False
            except Stopped:
                return
            except RemanentError as error:
                if self._stopping.is_set():  # the store was closed under a step that outlasted `stop`
                    return
                if not is_paused:
                    _log.warning("Background work is paused: %s", error)
                if not isinstance(error, StoreBusy):
                    self.stall = Stall(time.monotonic(), error, None)
                wait, is_paused = _POLL_SECONDS, True
            is_idle = not self._lingers or (wait is None and time.monotonic() - idle_since > _IDLE_SECONDS)
            if is_idle and not self.stays and self._retire():
                return
            longest = _EAGER_SECONDS if self.stays else _POLL_SECONDS
            if self._woken.wait(min(wait or longest, longest)) or wait is not None:
                idle_since = time.monotonic()

    def _retire(self) -> bool:
        with self._starting:
            if self._woken.is_set():
                return False
            self._thread = None
            atexit.unregister(self.stop)
            return True

    def _work(self) -> float | None:
        """Run jobs while any is due. Returns the seconds until the next, if there is one."""
        if self._held:  # their outcome couldn't be written; don't wait for the lease to run out
            with self._database.write(self._held[0].space, durable=False) as transaction:
                jobs.give_back(transaction, self._held)
            self._held = []
        while True:
            self._carry_on()
            handlers = self.handlers()
            with self._database.read() as transaction:
                job = self._scheduler.next_job(transaction, handlers)
            if job is None:
                return None
            if (wait := job.due - clock.now()) > 0:
                return wait / clock.SECOND
            self.run(job, handlers[jobs.Need(job.task, job.model)], self._carry_on)
            with self._progressed:
                self._progressed.notify_all()

    def _carry_on(self) -> None:
        if self._stopping.is_set():
            raise Stopped

    @contextmanager
    def _renewing(self, held: list[jobs.Job]) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            while not done.wait(jobs.LEASE / clock.SECOND / 3) and not self._stopping.is_set():
                with suppress(StoreError), self._database.write(held[0].space, durable=False) as transaction:
                    jobs.renew(transaction, held)

        threading.Thread(target=renew, name="remanent-lease", daemon=True).start()
        try:
            yield
        finally:
            done.set()
