"""Note which records are recalled, without making a recall wait for a write."""

import threading
import time
from collections.abc import Iterable
from contextlib import suppress

from remanent import clock
from remanent.errors import StoreError
from remanent.store import uses
from remanent.store.database import Database

_SAVE_EVERY_SECONDS = 5.0


class UsageLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: dict[str, dict[str, tuple[int, int]]] = {}
        self._saved_at = time.monotonic()
        self._lock = threading.Lock()

    def note(self, space: str, ids: Iterable[str]) -> None:
        now = clock.now()
        with self._lock:
            unsaved = self._unsaved.setdefault(space, {})
            for id in ids:
                unsaved[id] = now, unsaved.get(id, (0, 0))[1] + 1
            is_due = time.monotonic() > self._saved_at + _SAVE_EVERY_SECONDS
            self._saved_at = time.monotonic() if is_due else self._saved_at
        if is_due:
            threading.Thread(target=self.save, name="remanent-usage", daemon=True).start()

    def save(self, *, patient: bool = True) -> None:
        with self._lock:
            unsaved, self._unsaved = self._unsaved, {}
        for space, used in unsaved.items():
            with suppress(StoreError), self._database.write(space, durable=False, patient=patient) as transaction:
                uses.note(transaction, space, used)
