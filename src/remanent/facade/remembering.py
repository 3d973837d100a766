"""Store, find, correct and erase."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from remanent import clock, inputs, writing
from remanent.errors import InvalidInput
from remanent.facade.base import Base
from remanent.inputs import Duration, Time
from remanent.operations import operation
from remanent.records import Change, Context, Hit, Kind, Record
from remanent.store import queries

Effort = Literal["default", "fast"]


class Remembering(Base):
    @operation("write")
    def add(self, messages: Any, *, thread: str | None = None, at: Time | None = None) -> list[Record]:
        """Store the messages of a conversation, all or none, and return a record for each."""
        drafts = self._scope.intake.episodes(messages, thread=thread, at=at)
        if not drafts:
            return []
        with self._scope.change() as ledger:
            return writing.add_once(ledger, drafts)

    @operation("write")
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
        record = self._scope.intake.note(text, kind=kind, at=at, metadata=metadata, ttl=ttl, pinned=pinned)
        with self._scope.change() as ledger:
            ledger.add([record])
        return record

    @operation("read")
    def recall(
        self,
        query: str,
        *,
        k: int = 10,
        now: Time | None = None,
        as_of: Time | None = None,
        kinds: Sequence[Kind] | None = None,
        where: Mapping[str, Any] | None = None,
        effort: Effort = "default",
    ) -> list[Hit]:
        """Find the memories that best match a query, best first."""
        if effort not in ("default", "fast"):
            raise InvalidInput(f'`effort` is "default" or "fast", not {effort!r}.')
        return self._scope.search(
            query, k=k, now=now, as_of=as_of, kinds=kinds, where=where, fast=effort == "fast"
        ).hits

    @operation("read")
    def context(
        self,
        query: str | None = None,
        *,
        budget: int = 1000,
        now: Time | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> Context:
        """Lay out the memories that matter to a query for a prompt, within a budget of tokens."""
        budget = inputs.count(budget, "`budget`", inputs.MAX_BUDGET)
        self._scope.engine.searcher.get()
        from remanent.recall import context

        found = self._scope.search(query or "", k=context.hits_to_fill(budget), now=now, where=where)
        return context.pack(context.strong(found), budget)

    @operation("read")
    def get(self, id: str) -> Record:
        """Read one record."""
        with self._scope.read() as transaction:
            return self._scope.latest(transaction, id).record

    @operation("read")
    def records(
        self,
        *,
        kinds: Sequence[Kind] | None = None,
        thread: str | None = None,
        after: str | None = None,
        limit: int | None = None,
        newest_first: bool = False,
    ) -> list[Record]:
        """List records in the order in which they were stored. To page, pass the last one's id as `after`."""
        scope = self._scope
        wanted, name = inputs.kinds(kinds), scope.intake.thread(thread)
        most = None if limit is None else inputs.count(limit, "`limit`", clock.NEVER)
        with scope.read() as transaction:
            start = None if after is None else queries.position(transaction, scope.space, inputs.record_id(after))
            if after is not None and start is None:
                raise scope.not_found(after)
            found = queries.page(
                transaction, scope.space, kinds=wanted, thread=name, after=start, limit=most, newest_first=newest_first
            )
        return [version.record for version in found]

    @operation("write")
    def update(self, id: str, text: str) -> Record:
        """Correct a record's text. The earlier text stays in its history."""
        corrected = self._scope.intake.text(text)
        with self._scope.change() as ledger:
            old = self._scope.latest(ledger.transaction, id)
            return ledger.replace(old, replace(old.record, text=corrected)).record

    @operation("read")
    def history(self, id: str) -> list[Change]:
        """List every change to a record, oldest first."""
        with self._scope.read() as transaction:
            changes = queries.history(transaction, self._scope.space, inputs.record_id(id))
        if not changes:
            raise self._scope.not_found(id)
        return changes

    @operation("erase")
    def forget(self, id: str) -> int:
        """Erase a record, its history and all that was derived from it. Returns how many records went."""
        with self._scope.change() as ledger:
            if queries.position(ledger.transaction, ledger.space, inputs.record_id(id)) is None:
                raise self._scope.not_found(id)
            return len(writing.erase_with_derived(ledger, [id]))

    @operation("erase")
    def clear(self) -> int:
        """Erase every record of the space. Returns how many records went."""
        with self._scope.change() as ledger:
            return ledger.clear()
