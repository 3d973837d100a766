"""Which job a worker takes next: spaces that a caller waits for go first, and the others take turns."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from remanent import clock
from remanent.store import jobs
from remanent.store.database import Transaction

_ROUND = 31
MAX_STREAK = 8
"""The most turns in a row that awaited spaces get while another has a job due."""


class Awaited:
    """The spaces that this process's callers are waiting for."""

    def __init__(self) -> None:
        self._spaces: list[str] = []  # one entry for each caller; a list's own methods are atomic

    @contextmanager
    def including(self, space: str) -> Iterator[None]:
        self._spaces.append(space)
        try:
            yield
        finally:
            self._spaces.remove(space)

    def spaces(self) -> list[str]:
        return list(dict.fromkeys(self._spaces.copy()))


class Scheduler:
    """For one worker."""

    def __init__(self, awaited: Awaited) -> None:
        self._awaited = awaited
        self._served: list[str] = []
        self._favoured: list[str] = []
        """The awaited spaces that had a turn, the most recent last."""
        self._streak = 0

    def next_job(self, transaction: Transaction, needs: Collection[jobs.Need]) -> jobs.Job | None:
        """A due job or, if there is none, the one that is due soonest."""
        if self._streak < MAX_STREAK and (job := self._of_awaited(transaction, needs)):
            self._streak += 1
            return job
        self._streak = 0
        return self._in_turn(transaction, needs)

    def _of_awaited(self, transaction: Transaction, needs: Collection[jobs.Need]) -> jobs.Job | None:
        awaited = self._awaited.spaces()
        self._favoured = [space for space in self._favoured if space in awaited]
        for space in [each for each in awaited if each not in self._favoured] + self._favoured:
            if job := jobs.due_in(transaction, space, needs):
                self._favoured = [*(each for each in self._favoured if each != space), space]
                self._note_served(space)
                return job
        return None

    def _in_turn(self, transaction: Transaction, needs: Collection[jobs.Need]) -> jobs.Job | None:
        """The job that is due soonest; but spaces take turns, so that a busy one starves no other."""
        job = jobs.soonest(transaction, needs)
        if job is None or job.due > clock.now():
            return job
        if job.space in self._served:
            others = [jobs.due_elsewhere(transaction, need, self._served) for need in needs]
            if not any(others):
                self._served = []
            job = min(filter(None, others), key=lambda other: other.due, default=job)
        self._note_served(job.space)
        return job

    def _note_served(self, space: str) -> None:
        self._served = [*[each for each in self._served if each != space][-_ROUND:], space]
