"""Reads for a person who looks through a space, as the inspector does."""

from collections.abc import Sequence

from remanent import inputs
from remanent.api.base import Base
from remanent.api.operations import operation
from remanent.forking import no_fork
from remanent.records import Kind, Page, Record
from remanent.store import queries


class BrowsingOperations(Base):
    @operation(
        "read",
        span="search_memory",
        on_command_line=False,
        thread='Only the messages of this conversation; "" for those that are in none',
        start="How many records to pass over. Past the end, the last page is given",
        holding="In place of `start`, the id of a record whose page is wanted",
    )
    def browse(
        self,
        *,
        kinds: Sequence[Kind] | None = None,
        thread: str | None = None,
        start: int = 0,
        holding: str | None = None,
        limit: int = 100,
        newest_first: bool = False,
    ) -> Page:
        """Read any one page of what `records` lists, with its place in the whole."""
        scope = self._scope
        with no_fork:
            from remanent.core import listing

        with scope.read() as transaction:
            position = None
            if holding is not None:
                position = queries.position(transaction, scope.space, inputs.record_id(holding))
                if position is None:
                    raise scope.not_found(holding)
            return listing.page(
                scope,
                transaction,
                kinds=inputs.kinds(kinds),
                thread=thread if thread == queries.NO_THREAD else scope.intake.thread(thread),
                start=inputs.count(start, "`start`", 2**62),
                holding=position,
                limit=inputs.count(limit, "`limit`"),
                newest_first=newest_first,
            )

    @operation("read", span="search_memory", on_command_line=False, ids="The ids of messages, notes or facts")
    def trace(self, ids: Sequence[str]) -> list[Record]:
        """List the facts that these records are or state, with all that came before and after each, oldest first.

        Where a fact was withdrawn, the mark that it left is listed too.
        """
        with no_fork:
            from remanent.facts import listing

        named = [inputs.record_id(id) for id in inputs.texts(ids, "`ids`")]
        inputs.count(len(named), "The number of `ids`")
        return listing.trace(self._scope, named)

    @operation("read", span="search_memory", on_command_line=False)
    def pins(self, *, limit: int = 1000) -> list[Record]:
        """List the pinned records, oldest first."""
        with no_fork:
            from remanent.core import listing

        most = inputs.count(limit, "`limit`")
        return listing.indexed(self._scope, lambda index: index.alive & (index.rows["pinned"] > 0), most)
