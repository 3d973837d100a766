"""What the frameworks' adapters share: which memory and thread a run has."""

from collections.abc import Callable, Sequence
from typing import Any

from remanent.api.async_memory import AsyncMemory
from remanent.api.memory import Memory
from remanent.working import apis
from remanent.working.model_call import ModelCall, Recaller
from remanent.working.port import synchronous

AnyMemory = Memory | AsyncMemory
MemoryOf = AnyMemory | Callable[[Any], AnyMemory]
"""A memory, or a function from the framework's context of a run to that user's."""
_DEFAULT_THREAD = "chat"


class Settings:
    def __init__(self, memory: MemoryOf, thread: str | None, budget: int, also: Sequence[str] | None) -> None:
        self._memory, self._thread, self._budget, self._also = memory, thread, budget, also
        if not callable(memory):  # a mistake shows now, not at the first run
            self.call(None, None, apis.Chat())

    def call(self, context: object, thread: object, api: apis.Api) -> ModelCall:
        """`thread` is the framework's own name for the conversation, if it has one."""
        memory = synchronous(self._memory(context) if callable(self._memory) else self._memory)
        name = self._thread or (_DEFAULT_THREAD if thread is None else str(thread))
        return ModelCall(Recaller(memory, name, self._budget, self._also), api)
