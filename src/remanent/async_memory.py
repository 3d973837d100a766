"""`Memory` for asyncio: each call runs on a thread, so the event loop never waits for the disk or a model."""

import asyncio
import copy
import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from remanent.memory import Memory

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _constructor(make: Callable[_P, Memory]) -> Callable[Concatenate["AsyncMemory", _P], None]:
    def __init__(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        self.sync = make(*args, **kwargs)

    return functools.wraps(Memory.__init__)(__init__)


def _awaited(
    method: Callable[Concatenate[Memory, _P], _R],
) -> Callable[Concatenate["AsyncMemory", _P], Coroutine[Any, Any, _R]]:
    @functools.wraps(method)
    async def call(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return await asyncio.to_thread(method, self.sync, *args, **kwargs)

    return call


class AsyncMemory:
    """Takes the same arguments as `Memory`, and has the same methods. `sync` is the `Memory` behind it."""

    sync: Memory
    __init__ = _constructor(Memory)

    def space(self, name: str) -> Self:
        other = copy.copy(self)
        other.sync = self.sync.space(name)
        return other

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"Async{self.sync!r}"

    add = _awaited(Memory.add)
    clear = _awaited(Memory.clear)
    close = _awaited(Memory.close)
    context = _awaited(Memory.context)
    flush = _awaited(Memory.flush)
    forget = _awaited(Memory.forget)
    get = _awaited(Memory.get)
    history = _awaited(Memory.history)
    recall = _awaited(Memory.recall)
    records = _awaited(Memory.records)
    reindex = _awaited(Memory.reindex)
    remember = _awaited(Memory.remember)
    status = _awaited(Memory.status)
    update = _awaited(Memory.update)
    verify = _awaited(Memory.verify)
    wait = _awaited(Memory.wait)
