"""Working memory: the handles that callers use."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from remanent import inputs
from remanent.api.memories import RecordOperations
from remanent.api.transport import Transport
from remanent.inputs import Duration

if TYPE_CHECKING:
    from remanent.working.notes import Notes
    from remanent.working.thread import Thread
    from remanent.working.tiers import Tiers

_Client = TypeVar("_Client")


class WorkingOperations(RecordOperations):
    @property
    def _transport(self) -> Transport:
        return Transport(self)

    def thread(self, name: str) -> "Thread":
        """A conversation: its messages kept whole, its checkpoints, and the window of it that fits a budget."""
        from remanent.working.thread import Thread

        return Thread(self._transport, inputs.label(name, "A thread"))

    def tiers(self, thread: str, *, budget: int = 8000, blocks: Mapping[str, int] | None = None) -> "Tiers":
        """Memory that a model manages with tools. `blocks` gives each core block's limit, in characters."""
        from remanent.working.tiers import Tiers

        return Tiers(self._transport, inputs.label(thread, "A thread"), budget, blocks)

    def notes(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        max_file: int = 100_000,
        max_view: int = 16_000,
        expire_after: Duration | None = None,
    ) -> "Notes":
        """Files under /memories that a model reads and edits, kept in the store or else in `folder`."""
        from remanent.working.notes import Notes

        return Notes(
            self._transport if folder is None else folder,
            max_file=max_file,
            max_view=max_view,
            expire_after=expire_after,
        )

    def wrap(
        self, client: _Client, *, thread: str = "chat", budget: int = 1000, also: Sequence[str] | None = None
    ) -> _Client:
        """A copy of an OpenAI or Anthropic client that recalls before each call, and records the turn after it."""
        from remanent.working.model_call import Recaller
        from remanent.working.wrapper import wrap

        return wrap(client, Recaller(self._transport, thread, budget, also))
