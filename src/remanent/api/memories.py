"""Store, find, correct and erase records."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from remanent import inputs
from remanent.api.base import Base
from remanent.api.operations import operation
from remanent.core.intake import add_once
from remanent.errors import InvalidInput
from remanent.forking import no_fork
from remanent.inputs import Duration, Time
from remanent.records import Change, Context, Hit, Kind, Record, ThreadSummary
from remanent.store import queries
from remanent.store.ledger import ANNOTATE

Effort = Literal["default", "fast"]


class EditingOperations(Base):
    @operation("read", "write", span="update_memory", metadata="The record's metadata, in place of all that it had")
    def update(
        self,
        id: str,
        text: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        *,
        expected_text: str | None = None,
    ) -> Record:
        """Correct a record's text, or replace its metadata. The earlier version stays in its history.

        Facts are learned again from a new text.
        """
        with no_fork:
            from remanent.editing import update

        intake = self._scope.intake
        return update(
            self._scope,
            id,
            None if text is None else intake.text(text),
            None if metadata is None else intake.metadata(metadata),
            expected_text,
        )

    @operation("erase", span="delete_memory", dry_run="Only list the records that would go")
    def forget(self, id: str, *, dry_run: bool = False) -> int | list[Record]:
        """Erase a record, its history and all that was derived from it; for a fact, also the words that it came from.

        Returns how many records went.
        """
        with no_fork:
            from remanent.editing import forget, preview

        if dry_run:
            self._scope.require("read")
        return (preview if dry_run else forget)(self._scope, inputs.record_id(id))

    @operation(
        "read",
        "erase",
        span="delete_memory",
        k="How many near matches to list, if no record has all the words",
        confirm="Erase them. Without this, they are only listed",
        ids="Erase only these, of the ones listed. A near match is erased only if it is named here",
    )
    def forget_matching(
        self, query: str, *, k: int = 10, confirm: bool = False, ids: Sequence[str] | None = None
    ) -> list[Record]:
        """List the records that hold all of a query's content words and, if confirmed, erase them."""
        with no_fork:
            from remanent.editing import forget_matching

        return forget_matching(self._scope, self._scope.intake.query(query), inputs.count(k, "`k`"), confirm, ids)

    @operation("erase", span="delete_memory_store")
    def clear(self, *, where: Mapping[str, Any] | None = None) -> int:
        """Erase every record of the space, or forget those that `records` lists for a filter.

        Returns how many records went.
        """
        with no_fork:
            from remanent.editing import clear, clear_matching

        if where is None:
            return clear(self._scope)
        self._scope.require("read")
        if not (conditions := self._scope.conditions(where)):
            raise InvalidInput("An empty `where` would match every record. To erase the whole space, leave it out.")
        return clear_matching(self._scope, conditions)


class RecordOperations(Base):
    @operation("write", span="create_memory")
    def add(
        self,
        messages: Any,
        *,
        thread: str | None = None,
        at: Time | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> list[Record]:
        """Store the messages of a conversation, all or none, and return a record for each."""
        drafts = self._scope.intake.episodes(
            messages, thread=thread, at=at, metadata=metadata, earlier=self._scope.last_turns
        )
        if not drafts:
            return []
        with self._scope.change() as ledger:
            return add_once(ledger, drafts, *self._scope.learning)

    @operation("write", span="create_memory")
    def remember(
        self,
        text: str,
        *,
        kind: Kind = "semantic",
        at: Time | None = None,
        metadata: Mapping[str, Any] | None = None,
        ttl: Duration | None = None,
        pinned: bool = False,
        importance: float | None = None,
    ) -> Record:
        """Store a note."""
        record = self._scope.intake.note(
            text, kind=kind, at=at, metadata=metadata, ttl=ttl, pinned=pinned, importance=importance
        )
        with self._scope.change() as ledger:
            ledger.add([record], *self._scope.learning)
        return record

    @operation("read", span="search_memory")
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
        weights: Mapping[str, float] | None = None,
    ) -> list[Hit]:
        """Find the memories that best match a query, best first."""
        return self._scope.search(
            query, k=k, now=now, as_of=as_of, kinds=kinds, where=where, fast=_is_fast(effort), weights=weights
        ).hits

    @operation(
        "read",
        span="search_memory",
        besides="Texts that the prompt has already; messages that only repeat them are left out",
    )
    def context(
        self,
        query: str | None = None,
        *,
        budget: int = 1000,
        now: Time | None = None,
        as_of: Time | None = None,
        where: Mapping[str, Any] | None = None,
        also: Sequence[str] | None = None,
        besides: Sequence[str] | None = None,
        effort: Effort = "default",
    ) -> Context:
        """Lay out the memories that matter to a query for a prompt, within a budget of tokens.

        With no query, it is a profile: the current facts that a new session should know.
        """
        budget = inputs.count(budget, "`budget`", inputs.MAX_BUDGET)
        with no_fork:
            from remanent.search import context

        most = context.hits_to_fill(budget)
        present = inputs.texts(besides or (), "`besides`")
        k = most + min(len(present), 2 * most)
        own = self._scope
        scopes = {None: own} | {name: replace(own, space=name) for name in inputs.spaces(also) if name != own.space}
        for scope in scopes.values():
            scope.require("read")
        found = {
            name: scope.search(
                query or "",
                k=k,
                now=now,
                as_of=as_of,
                where=where,
                besides=present,
                fast=_is_fast(effort),
                standing=2 * most,
                budget=budget,
                counts_as_use=False,
            )
            for name, scope in scopes.items()
        }
        laid_out = context.lay_out(found, budget, present, None if as_of is None else own.intake.time(as_of))
        for name, scope in scopes.items():
            scope.note_use(hit for hit in laid_out.hits if hit.space == name)
        return laid_out

    @operation("read", span="search_memory")
    def get(self, id: str) -> Record:
        """Read one record."""
        with self._scope.read() as transaction:
            return self._scope.latest(transaction, id).record

    @operation("read", span="search_memory")
    def records(
        self,
        *,
        kinds: Sequence[Kind] | None = None,
        form: str | None = None,
        thread: str | None = None,
        where: Mapping[str, Any] | None = None,
        after: str | None = None,
        limit: int | None = None,
        newest_first: bool = False,
    ) -> list[Record]:
        """List records in the order in which they were stored. To page, pass the last one's id as `after`.

        Facts and reflections that were derived are listed only when `kinds` or `form` asks for them; checkpoints
        and summaries, only when `form` does.
        """
        scope = self._scope
        with no_fork:
            from remanent.core import listing

        with scope.read() as transaction:
            start = None if after is None else queries.position(transaction, scope.space, inputs.record_id(after))
            if after is not None and start is None:
                raise scope.not_found(after)
            found = listing.records(
                scope,
                transaction,
                kinds=inputs.kinds(kinds),
                form=None if form is None else inputs.name(form, "`form`"),
                thread=scope.intake.thread(thread),
                where=scope.conditions(where),
                after=start,
                limit=inputs.limit(limit),
                newest_first=newest_first,
            )
            return list(found)

    @operation("read", span="search_memory", where="Only the threads with a message that meets this filter")
    def threads(self, *, where: Mapping[str, Any] | None = None, limit: int | None = None) -> list[ThreadSummary]:
        """List the space's conversations, newest first, with their times and sizes."""
        with no_fork:
            from remanent.core import listing

        with self._scope.read() as transaction:
            return listing.threads(self._scope, transaction, self._scope.conditions(where))[: inputs.limit(limit)]

    @operation("read", span="search_memory")
    def history(self, id: str) -> list[Change]:
        """List every change to a record, oldest first."""
        with self._scope.read() as transaction:
            changes = queries.history(transaction, self._scope.space, inputs.record_id(id))
        if not changes:
            raise self._scope.not_found(id)
        return [change for change in changes if change.operation != ANNOTATE]


def _is_fast(effort: object) -> bool:
    if effort not in ("default", "fast"):
        raise InvalidInput(f'`effort` is "default" or "fast", not {effort!r}.')
    return effort == "fast"
