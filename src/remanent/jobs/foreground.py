"""Callers' writes and searches, which workers let pass before they start: all of them share the GIL."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 0.05
_MAX_HOLD_BACK_SECONDS = 2.0


class Foreground:
    def __init__(self) -> None:
        self._last_write = 0.0
        self._searches: list[None] = []  # a list's own methods are atomic

    def note_write(self) -> None:
        self._last_write = time.monotonic()

    @contextmanager
    def searching(self) -> Iterator[None]:
        self._searches.append(None)
        try:
            yield
        finally:
            self._searches.pop()

    def let_pass(self, urgent: threading.Event) -> None:
        """A burst of writes runs faster alone, and so does the search after it, which has to index them."""
        limit = time.monotonic() + _MAX_HOLD_BACK_SECONDS
        while (now := time.monotonic()) < limit:
            left = _QUIET_SECONDS if self._searches else self._last_write + _QUIET_SECONDS - now
            if left <= 0 or urgent.wait(min(left, limit - now)):
                return
