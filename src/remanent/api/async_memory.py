"""`Memory` for asyncio: each call runs on a thread, so the event loop never waits for the disk or a model."""

import asyncio
import copy
import functools
from collections.abc import Callable, Sequence
from typing import Concatenate, ParamSpec, Self, TypeVar

from remanent.api.async_operations import AsyncOperations
from remanent.api.memory import Memory
from remanent.working.async_handles import AsyncNotes, AsyncThread, AsyncTiers, awaited

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Twin = TypeVar("_Twin")


def _constructor(make: Callable[_P, Memory]) -> Callable[Concatenate["AsyncMemory", _P], None]:
    def __init__(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        self.sync = make(*args, **kwargs)

    return functools.wraps(Memory.__init__)(__init__)


def _handle(
    method: Callable[Concatenate[Memory, _P], _R], twin: Callable[[_R], _Twin]
) -> Callable[Concatenate["AsyncMemory", _P], _Twin]:
    @functools.wraps(method)
    def make(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> _Twin:
        return twin(method(self.sync, *args, **kwargs))

    return make


class AsyncMemory(AsyncOperations):
    """Takes the same arguments as `Memory`, and has the same methods. `sync` is the `Memory` behind it."""

    sync: Memory
    __init__ = _constructor(Memory)

    def space(self, name: str) -> Self:
        return self._around(self.sync.space(name))

    async def acting_for(self, token: str) -> Self:
        return self._around(await asyncio.to_thread(self.sync.acting_for, token))

    def _around(self, sync: Memory) -> Self:
        other = copy.copy(self)
        other.sync = sync
        return other

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"Async{self.sync!r}"

    # These take paths or secrets of this machine, so they are no operations that a server could offer.
    close = awaited(Memory.close)
    encrypt = awaited(Memory.encrypt)
    export = awaited(Memory.export)
    import_from = awaited(Memory.import_from)

    # Making a handle needs no waiting. Its own methods are awaited.
    notes = _handle(Memory.notes, AsyncNotes)
    thread = _handle(Memory.thread, AsyncThread)
    tiers = _handle(Memory.tiers, AsyncTiers)

    def wrap(self, client: _R, *, thread: str = "chat", budget: int = 1000, also: Sequence[str] | None = None) -> _R:
        return self.sync.wrap(client, thread=thread, budget=budget, also=also)
