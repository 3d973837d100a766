"""The handles of working memory, for asyncio. Each call runs on a thread, so the event loop never waits."""

import asyncio
import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

from remanent.working.notes import Notes
from remanent.working.thread import Thread
from remanent.working.tiers import Tiers
from remanent.working.tools import Toolbox
from remanent.working.values import Checkpoint

_P = ParamSpec("_P")
_R = TypeVar("_R")


def awaited(
    method: Callable[Concatenate[Any, _P], _R],
) -> Callable[Concatenate[Any, _P], Coroutine[Any, Any, _R]]:
    """The method of this name, run on a thread: that of the object's `sync` if it has one, and else its own."""

    @functools.wraps(method)
    async def call(self: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        result: _R = await asyncio.to_thread(getattr(getattr(self, "sync", self), method.__name__), *args, **kwargs)
        return result

    return call


class AsyncThread:
    def __init__(self, sync: Thread) -> None:
        self.sync, self.name = sync, sync.name

    add = awaited(Thread.add)
    checkpoint = awaited(Thread.checkpoint)
    checkpoints = awaited(Thread.checkpoints)
    clear = awaited(Thread.clear)
    messages = awaited(Thread.messages)
    pop = awaited(Thread.pop)
    resume = awaited(Thread.resume)
    window = awaited(Thread.window)

    async def fork(self, name: str, *, at: Checkpoint | str | None = None) -> "AsyncThread":
        return AsyncThread(await asyncio.to_thread(self.sync.fork, name, at=at))


class AsyncToolbox:
    def __init__(self, sync: Toolbox) -> None:
        self.sync, self.definitions = sync, sync.definitions

    answer = awaited(Toolbox.answer)
    dispatch = awaited(Toolbox.dispatch)

    def __add__(self, other: "AsyncToolbox") -> "AsyncToolbox":
        return AsyncToolbox(self.sync + other.sync)


class AsyncTiers:
    def __init__(self, sync: Tiers) -> None:
        self.sync, self.thread, self.tools = sync, AsyncThread(sync.thread), AsyncToolbox(sync.tools)

    blocks = awaited(Tiers.blocks)
    prompt = awaited(Tiers.prompt)
    set_block = awaited(Tiers.set_block)


class AsyncNotes:
    def __init__(self, sync: Notes) -> None:
        self.sync, self.tools = sync, AsyncToolbox(sync.tools)

    clear = awaited(Notes.clear)
    run = awaited(Notes.run)
