"""Claude's memory tool, for Anthropic's tool runner."""

import asyncio
import os
from typing import Any

from remanent.api.async_memory import AsyncMemory
from remanent.api.memory import Memory
from remanent.errors import MissingExtra, RemanentError
from remanent.working.notes import Notes

try:
    from anthropic.lib.tools import ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
    from anthropic.types.beta import BetaCacheControlEphemeralParam
except ImportError as error:
    raise MissingExtra.named("anthropic") from error


class _WithNotes:
    def __init__(
        self,
        place: Memory | AsyncMemory | str | os.PathLike[str],
        *,
        cache_control: BetaCacheControlEphemeralParam | None = None,
        **limits: Any,
    ) -> None:
        """`place` is a memory or a folder. `limits` are those of `memory.notes`: max_file, max_view, expire_after."""
        super().__init__(cache_control=cache_control)  # type: ignore[call-arg]
        self.notes = Notes(place, **limits)

    def _run(self, command: Any) -> str:
        try:
            return self.notes.run(command.model_dump(warnings=False) if hasattr(command, "model_dump") else command)
        except RemanentError as error:
            raise ToolError(f"Error: {error}") from error

    def _clear(self) -> str:
        self.notes.clear()
        return "All memory cleared"


class MemoryTool(_WithNotes, BetaAbstractMemoryTool):
    def execute(self, command: object) -> str:
        """Unlike the SDK's, this checks the command, and tells the model what is wrong with it."""
        return self._run(command)

    view = create = str_replace = insert = delete = rename = execute

    def clear_all_memory(self) -> str:
        return self._clear()


class AsyncMemoryTool(_WithNotes, BetaAsyncAbstractMemoryTool):
    async def execute(self, command: object) -> str:
        return await asyncio.to_thread(self._run, command)

    view = create = str_replace = insert = delete = rename = execute

    async def clear_all_memory(self) -> str:
        return await asyncio.to_thread(self._clear)
