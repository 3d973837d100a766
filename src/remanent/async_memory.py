"""`Memory` for asyncio: each call runs on a thread, so the event loop never waits for the disk or a model."""

import asyncio
import copy
import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, Self, TypeVar

from remanent.memory import Memory
from remanent.working.awaited import AsyncNotes, AsyncThread, AsyncTiers, awaited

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


class AsyncMemory:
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

    add = awaited(Memory.add)
    add_to_thread = awaited(Memory.add_to_thread)
    add_turn = awaited(Memory.add_turn)
    analyze = awaited(Memory.analyze)
    approve = awaited(Memory.approve)
    ask = awaited(Memory.ask)
    clear = awaited(Memory.clear)
    close = awaited(Memory.close)
    compact_thread = awaited(Memory.compact_thread)
    configure = awaited(Memory.configure)
    context = awaited(Memory.context)
    encrypt = awaited(Memory.encrypt)
    entities = awaited(Memory.entities)
    erase_entries = awaited(Memory.erase_entries)
    erase_from_thread = awaited(Memory.erase_from_thread)
    evict = awaited(Memory.evict)
    examples = awaited(Memory.examples)
    export = awaited(Memory.export)
    facts = awaited(Memory.facts)
    flush = awaited(Memory.flush)
    forget = awaited(Memory.forget)
    forget_matching = awaited(Memory.forget_matching)
    fork_thread = awaited(Memory.fork_thread)
    get = awaited(Memory.get)
    grant = awaited(Memory.grant)
    grants = awaited(Memory.grants)
    held = awaited(Memory.held)
    history = awaited(Memory.history)
    import_batch = awaited(Memory.import_batch)
    import_from = awaited(Memory.import_from)
    instructions = awaited(Memory.instructions)
    list_folders = awaited(Memory.list_folders)
    pin = awaited(Memory.pin)
    plan = awaited(Memory.plan)
    put_entries = awaited(Memory.put_entries)
    read_entries = awaited(Memory.read_entries)
    read_thread = awaited(Memory.read_thread)
    read_window = awaited(Memory.read_window)
    recall = awaited(Memory.recall)
    record_task = awaited(Memory.record_task)
    records = awaited(Memory.records)
    reflect = awaited(Memory.reflect)
    reflections = awaited(Memory.reflections)
    reindex = awaited(Memory.reindex)
    remember = awaited(Memory.remember)
    renew_entries = awaited(Memory.renew_entries)
    revise_instructions = awaited(Memory.revise_instructions)
    revoke = awaited(Memory.revoke)
    rights = awaited(Memory.rights)
    rollback_instructions = awaited(Memory.rollback_instructions)
    rotate_key = awaited(Memory.rotate_key)
    search_items = awaited(Memory.search_items)
    set_eviction = awaited(Memory.set_eviction)
    set_instructions = awaited(Memory.set_instructions)
    spaces = awaited(Memory.spaces)
    status = awaited(Memory.status)
    update = awaited(Memory.update)
    verify = awaited(Memory.verify)
    wait = awaited(Memory.wait)

    # Making a handle needs no waiting. Its own methods are awaited.
    notes = _handle(Memory.notes, AsyncNotes)
    thread = _handle(Memory.thread, AsyncThread)
    tiers = _handle(Memory.tiers, AsyncTiers)

    def wrap(self, client: _R, *, thread: str = "chat", budget: int = 1000) -> _R:
        return self.sync.wrap(client, thread=thread, budget=budget)
