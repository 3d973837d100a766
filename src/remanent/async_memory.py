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


def _passed(method: Callable[Concatenate[Memory, _P], _R]) -> Callable[Concatenate["AsyncMemory", _P], _R]:
    @functools.wraps(method)
    def call(self: "AsyncMemory", /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return method(self.sync, *args, **kwargs)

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
    add_to_thread = _awaited(Memory.add_to_thread)
    add_turn = _awaited(Memory.add_turn)
    analyze = _awaited(Memory.analyze)
    approve = _awaited(Memory.approve)
    ask = _awaited(Memory.ask)
    clear = _awaited(Memory.clear)
    close = _awaited(Memory.close)
    compact_thread = _awaited(Memory.compact_thread)
    configure = _awaited(Memory.configure)
    context = _awaited(Memory.context)
    encrypt = _awaited(Memory.encrypt)
    entities = _awaited(Memory.entities)
    erase_entries = _awaited(Memory.erase_entries)
    erase_from_thread = _awaited(Memory.erase_from_thread)
    evict = _awaited(Memory.evict)
    examples = _awaited(Memory.examples)
    export = _awaited(Memory.export)
    facts = _awaited(Memory.facts)
    flush = _awaited(Memory.flush)
    forget = _awaited(Memory.forget)
    forget_matching = _awaited(Memory.forget_matching)
    fork_thread = _awaited(Memory.fork_thread)
    get = _awaited(Memory.get)
    grant = _awaited(Memory.grant)
    grants = _awaited(Memory.grants)
    held = _awaited(Memory.held)
    history = _awaited(Memory.history)
    import_batch = _awaited(Memory.import_batch)
    import_from = _awaited(Memory.import_from)
    instructions = _awaited(Memory.instructions)
    list_folders = _awaited(Memory.list_folders)
    pin = _awaited(Memory.pin)
    plan = _awaited(Memory.plan)
    put_entries = _awaited(Memory.put_entries)
    read_entries = _awaited(Memory.read_entries)
    read_thread = _awaited(Memory.read_thread)
    read_window = _awaited(Memory.read_window)
    recall = _awaited(Memory.recall)
    record_task = _awaited(Memory.record_task)
    records = _awaited(Memory.records)
    reflect = _awaited(Memory.reflect)
    reflections = _awaited(Memory.reflections)
    reindex = _awaited(Memory.reindex)
    remember = _awaited(Memory.remember)
    renew_entries = _awaited(Memory.renew_entries)
    revise_instructions = _awaited(Memory.revise_instructions)
    revoke = _awaited(Memory.revoke)
    rollback_instructions = _awaited(Memory.rollback_instructions)
    rotate_key = _awaited(Memory.rotate_key)
    search_items = _awaited(Memory.search_items)
    set_eviction = _awaited(Memory.set_eviction)
    set_instructions = _awaited(Memory.set_instructions)
    spaces = _awaited(Memory.spaces)
    status = _awaited(Memory.status)
    update = _awaited(Memory.update)
    verify = _awaited(Memory.verify)
    wait = _awaited(Memory.wait)

    # These only make a handle. Its own methods are synchronous, and the integrations run them on threads.
    notes = _passed(Memory.notes)
    thread = _passed(Memory.thread)
    tiers = _passed(Memory.tiers)
    wrap = _passed(Memory.wrap)
