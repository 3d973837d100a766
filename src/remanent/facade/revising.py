"""Correct and erase."""

from collections.abc import Sequence

from remanent import inputs
from remanent.facade.base import Base
from remanent.forking import no_fork
from remanent.operations import operation
from remanent.records import Record


class EditingOperations(Base):
    @operation("read", "write", span="update_memory")
    def update(self, id: str, text: str) -> Record:
        """Correct a record's text. The earlier text stays in its history, and facts are learned again from the new."""
        with no_fork:
            from remanent.editing import correct

        return correct(self._scope, id, self._scope.intake.text(text))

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
    def clear(self) -> int:
        """Erase every record of the space. Returns how many records went."""
        with no_fork:
            from remanent.editing import clear

        return clear(self._scope)
