"""When each record was last recalled, and how often: what eviction goes by. A recall never waits for this write."""

import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from remanent import clock
from remanent.errors import StoreError
from remanent.store.database import Database, Transaction

_SAVE_EVERY_SECONDS = 5.0


def note(transaction: Transaction, space: str, uses: Mapping[str, tuple[int, int]]) -> None:
    transaction.run_many(
        "INSERT INTO uses VALUES (?, ?, ?, ?) "
        "ON CONFLICT (space, id) DO UPDATE SET at = excluded.at, times = uses.times + excluded.times",
        [(space, id, at, times) for id, (at, times) in sorted(uses.items())],
    )


def of_space(transaction: Transaction, space: str) -> dict[int, tuple[int, int]]:
    """By each record's position."""
    sql = (
        "SELECT (SELECT min(position) FROM records r WHERE r.space = u.space AND r.id = u.id), at, times "
        "FROM uses u WHERE space = ?"
    )
    return {position: (at, times) for position, at, times in transaction.run(sql, space) if position}


class AccessLog:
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
                note(transaction, space, used)
