"""The library's front door."""

import copy
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import tzinfo
from typing import Any, Literal, Self

from remanent import clock, inputs, writing
from remanent.engine import Engine
from remanent.errors import InvalidInput, NotFound, RemanentWarning
from remanent.inputs import Duration, Time
from remanent.records import Change, Context, Hit, Kind, Record, Status, Verification
from remanent.store import jobs, queries
from remanent.store.database import Transaction
from remanent.store.store import Location

Effort = Literal["default", "fast"]
Progress = Callable[[int, int], None]


class Memory:
    """One space of a store. Any number of threads and processes may use a store at once.

    `location` is a folder; None means REMANENT_STORE, else the user's data folder. Times without a zone are in
    `timezone`, by default the machine's. Without `background`, jobs wait for `flush` or for `remanent worker`.
    """

    def __init__(
        self,
        location: Location | None = None,
        *,
        space: str = "default",
        embedder: Any = None,
        timezone: str | tzinfo | None = None,
        mask_secrets: bool = True,
        background: bool = True,
    ) -> None:
        self._space = inputs.name(space, "A space")
        self._intake = writing.Intake(inputs.zone(timezone), mask_secrets)
        self._engine = Engine(location, embedder=embedder, background=background)
        self._owns_engine = True

    def space(self, name: str) -> Self:
        """The same store, seen from another space. It stays open until the memory that it came from is closed."""
        other = copy.copy(self)
        other._space, other._owns_engine = inputs.name(name, "A space"), False
        return other

    def add(self, messages: Any, *, thread: str | None = None, at: Time | None = None) -> list[Record]:
        """Store the messages of a conversation, all or none, and return a record for each."""
        drafts = self._intake.episodes(messages, thread=thread, at=at)
        if not drafts:
            return []
        with self._engine.change(self._space) as ledger:
            return writing.add_once(ledger, drafts)

    def remember(
        self,
        text: str,
        *,
        kind: Kind = "semantic",
        at: Time | None = None,
        metadata: Mapping[str, Any] | None = None,
        ttl: Duration | None = None,
        pinned: bool = False,
    ) -> Record:
        """Store a note."""
        record = self._intake.note(text, kind=kind, at=at, metadata=metadata, ttl=ttl, pinned=pinned)
        with self._engine.change(self._space) as ledger:
            ledger.add([record])
        return record

    def recall(
        self,
        query: str,
        *,
        k: int = 10,
        now: Time | None = None,
        as_of: Time | None = None,
        kinds: Iterable[Kind] | None = None,
        where: Mapping[str, Any] | None = None,
        effort: Effort = "default",
    ) -> list[Hit]:
        """Find the memories that best match a query, best first."""
        if effort not in ("default", "fast"):
            raise InvalidInput(f'`effort` is "default" or "fast", not {effort!r}.')
        searcher = self._engine.searcher.get()
        return searcher.search(self._space, self._request(query, k, now, as_of, kinds, where, effort)).hits

    def context(
        self,
        query: str | None = None,
        *,
        budget: int = 1000,
        now: Time | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> Context:
        """Lay out the memories that matter to a query for a prompt, within a budget of tokens."""
        raise NotImplementedError

    def get(self, id: str) -> Record:
        """Read one record."""
        with self._engine.database.read() as transaction:
            return self._latest(transaction, id).record

    def records(
        self,
        *,
        kinds: Iterable[Kind] | None = None,
        thread: str | None = None,
        after: str | None = None,
        limit: int | None = None,
        newest_first: bool = False,
    ) -> list[Record]:
        """List records in the order in which they were stored. To page, pass the last one's id as `after`."""
        wanted, name = inputs.kinds(kinds), self._intake.thread(thread)
        most = None if limit is None else inputs.count(limit, "`limit`", clock.NEVER)
        with self._engine.database.read() as transaction:
            start = None if after is None else queries.position(transaction, self._space, _id(after))
            if after is not None and start is None:
                raise self._not_found(after)
            found = queries.page(
                transaction, self._space, kinds=wanted, thread=name, after=start, limit=most, newest_first=newest_first
            )
        return [version.record for version in found]

    def update(self, id: str, text: str) -> Record:
        """Correct a record's text. The earlier text stays in its history."""
        corrected = self._intake.text(text)
        with self._engine.change(self._space) as ledger:
            old = self._latest(ledger.transaction, id)
            return ledger.replace(old, replace(old.record, text=corrected)).record

    def history(self, id: str) -> list[Change]:
        """List every change to a record, oldest first."""
        with self._engine.database.read() as transaction:
            changes = queries.history(transaction, self._space, _id(id))
        if not changes:
            raise self._not_found(id)
        return changes

    def forget(self, id: str) -> int:
        """Erase a record, its history and all that was derived from it. Returns how many records went."""
        with self._engine.change(self._space) as ledger:
            if queries.position(ledger.transaction, self._space, _id(id)) is None:
                raise self._not_found(id)
            return len(writing.erase_with_derived(ledger, [id]))

    def clear(self) -> int:
        """Erase every record of the space. Returns how many records went."""
        with self._engine.change(self._space) as ledger:
            return ledger.clear()

    def wait(self, id: str, *, timeout: float | None = None) -> Record:
        """Wait for the background work on one record."""
        with self._engine.database.read() as transaction:
            seq = self._latest(transaction, id).seq
        self._engine.retry_models()
        self._engine.crew.get().drain(self._space, seq, timeout=timeout)
        self._warn_of_failures(seq, seq)
        return self.get(id)

    def flush(self, *, timeout: float | None = None, progress: Progress | None = None) -> Status:
        """Wait for all of the space's background work. A job that fails stays pending, with a warning."""
        self._engine.retry_models()
        self._engine.crew.get().drain(self._space, timeout=timeout, progress=progress)
        self._warn_of_failures(0, clock.NEVER)
        return self.status()

    def status(self) -> Status:
        """Count the space's records, and the background jobs that are pending or have failed."""
        with self._engine.database.read() as transaction:
            backlog = jobs.backlog(transaction, self._space)
            return Status(
                location=self._engine.database.location,
                space=self._space,
                embedder=self._engine.store.embedder(transaction),
                records=queries.count(transaction, self._space),
                pending=sum(each.jobs for each in backlog),
                failures=sorted({f"{each.need.task}: {each.failure}" for each in backlog if each.failure}),
            )

    def verify(self) -> Verification:
        """Check the space's records against its signed log."""
        from remanent.store.verification import verify

        key = self._engine.store.key()
        with self._engine.database.read() as transaction:
            return verify(transaction, self._space, key.public if key else None)

    def reindex(self, embedder: Any = None, *, progress: Progress | None = None) -> Status:
        """Switch the whole store to another embedding model, or go on with a switch that was stopped."""
        for space in self._engine.switch_embedder(embedder):
            self.space(space).flush(progress=progress)
        return self.status()

    def close(self) -> None:
        """Finish erasing, and release the store. Other background work is left queued for the next worker."""
        if self._owns_engine:
            self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Memory({self._engine.database.location!r}, space={self._space!r})"

    def _request(self, query: str, k: int, now: Any, as_of: Any, kinds: Any, where: Any, effort: Effort) -> "Request":
        from remanent.recall.request import Request

        then = None if as_of is None else self._intake.time(as_of, "as_of")
        return Request(
            text=self._intake.query(query),
            k=inputs.count(k, "`k`"),
            now=then if now is None and then else self._intake.time(now, "now"),
            as_of=then,
            kinds=inputs.kinds(kinds),
            where=inputs.metadata(where, "`where`"),
            fast=effort == "fast",
        )

    def _latest(self, transaction: Transaction, id: str) -> queries.Version:
        version = queries.latest(transaction, self._space, [_id(id)]).get(id)
        if version is None or ((expiry := version.record.expires_at) and clock.micros(expiry) <= clock.now()):
            raise self._not_found(id)
        return version

    def _not_found(self, id: str) -> NotFound:
        return NotFound(f"The space {self._space!r} has no record {id!r}. Ids come from `recall` and `records`.")

    def _warn_of_failures(self, first: int, last: int) -> None:
        with self._engine.database.read() as transaction:
            failures = {each.failure for each in jobs.backlog(transaction, self._space, first, last) if each.failure}
        for failure in failures:
            warnings.warn(f"Nothing is lost, but background work is pending. {failure}", RemanentWarning, stacklevel=3)


def _id(value: object) -> str:
    return inputs.name(value, "A record's id")
