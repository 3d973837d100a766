"""Make `fork` safe: it waits for a quiet moment, and the child makes its own threads, locks and runtimes."""

import os
import threading
import weakref
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

T = TypeVar("T")


class Releasable(Protocol):
    def release(self) -> None: ...


class _ForkGate:
    """Any number of threads may be inside; a fork waits until none is."""

    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._inside: dict[int, int] = {}
        self._forks_waiting = 0
        self.release_first: weakref.WeakSet[Releasable] = weakref.WeakSet()

    def __enter__(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            while self._forks_waiting and thread not in self._inside:
                self._changed.wait()
            self._inside[thread] = self._inside.get(thread, 0) + 1

    def __exit__(self, *_: object) -> None:
        thread = threading.get_ident()
        with self._changed:
            self._inside[thread] -= 1
            if not self._inside[thread]:
                del self._inside[thread]
                if self._forks_waiting:
                    self._changed.notify_all()

    def before_fork(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            self._forks_waiting += 1
            self._changed.wait_for(lambda: self._inside.keys() <= {thread})
            for resource in list(self.release_first):
                resource.release()

    def after_in_parent(self) -> None:
        with self._changed:
            self._forks_waiting -= 1
            self._changed.notify_all()

    def after_in_child(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._forks_waiting = 0


no_fork = _ForkGate()
"""Hold this around what a child must not inherit half done: a transaction, an import, a model's run."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=no_fork.before_fork, after_in_parent=no_fork.after_in_parent, after_in_child=no_fork.after_in_child
    )


class PerProcess(Generic[T]):
    """Makes its value on first use, once in each process."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        # A child keeps its parent's value and never touches it: a destructor could wait for threads that are gone.
        self._values: dict[int, T] = {}
        self._making = threading.Lock()

    def get(self) -> T:
        process = os.getpid()
        if process not in self._values:
            with no_fork, self._making:
                if process not in self._values:
                    self._values[process] = self._make()
        return self._values[process]

    def peek(self) -> T | None:
        """The value, if this process has made it."""
        return self._values.get(os.getpid())
