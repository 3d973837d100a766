"""Bring in what other programs remembered."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from remanent.facade.base import Base
from remanent.operations import Progress, operation
from remanent.transfer.importers.report import DateOrder, ImportReport


class Importing(Base):
    def import_from(
        self,
        source: str | os.PathLike[str],
        *,
        progress: Progress | None = None,
        date_order: DateOrder | None = None,
        text_column: str | None = None,
    ) -> ImportReport:
        """Import chats or notes from a file, a ZIP or a folder. Importing again adds only what is new.

        The format is told by content. `date_order` settles dates such as 03/04/2024 where the file doesn't, and
        `text_column` names the column or key that holds the text, where its name isn't a usual one.
        """
        from remanent.transfer.importers.run import import_path

        return import_path(source, self.import_batch, progress, date_order, text_column)

    @operation("write", on_command_line=False, items="What `import_from` read: objects with `text`, `at` and so on")
    def import_batch(self, items: Sequence[Mapping[str, Any]]) -> ImportReport:
        """Store one batch of an import, leaving out what is already there."""
        from remanent.transfer.importers.storing import store

        return store(self._scope, items)
