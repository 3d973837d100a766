"""Values that must not cross a `fork`: threads, locks and model runtimes."""

import os
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class PerProcess(Generic[T]):
    """Makes its value on first use, once in each process."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        # A child keeps its parent's value and never touches it: a destructor could wait for threads that are gone.
        self._values: dict[int, T] = {}
        self._locks: dict[int, threading.Lock] = {}

    def get(self) -> T:
        process = os.getpid()
        if process not in self._values:
            with self._locks.setdefault(process, threading.Lock()):
                if process not in self._values:
                    self._values[process] = self._make()
        return self._values[process]

    def peek(self) -> T | None:
        """The value, if this process has made it."""
        return self._values.get(os.getpid())
