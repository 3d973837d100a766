"""LangGraph's checkpointer. A checkpoint is an entry at (thread, namespace), and its pending writes cite it."""

import asyncio
import builtins
import random
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import islice
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer

from remanent import inputs
from remanent.api.async_memory import AsyncMemory
from remanent.api.memory import Memory
from remanent.api.transport import Transport
from remanent.integrations.langgraph.indexing import RECORDED_ELSEWHERE, Indexed, said_in
from remanent.records import Origin
from remanent.working import checks
from remanent.working.async_handles import awaited
from remanent.working.port import synchronous
from remanent.working.state_cuts import framed, unframed
from remanent.working.values import Address, Entry, Put

_LEAST_TRUSTED_FIRST: tuple[Origin, ...] = ("tool", "assistant", "user")


def _path(config: RunnableConfig) -> tuple[str, str]:
    return str(config["configurable"]["thread_id"]), config["configurable"].get("checkpoint_ns", "")


def _config(path: Sequence[str], id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": path[0], "checkpoint_ns": path[1], "checkpoint_id": id}}


class Checkpointer(BaseCheckpointSaver[str]):
    """With `index`, `recall` finds the masked text of what nodes write. By default it does, unless `serde` encrypts."""

    def __init__(
        self, memory: Memory | AsyncMemory, *, serde: SerializerProtocol | None = None, index: bool | None = None
    ) -> None:
        super().__init__(serde=serde)
        self._memory: Transport = synchronous(memory)
        self._index = not isinstance(serde, EncryptedSerializer) if index is None else index
        self._leaves_messages = index is None
        self._indexed = Indexed(self._memory)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        path, metadata = _path(config), get_checkpoint_metadata(config, metadata)
        payload = self._pack([get_checkpoint_id(config)], [checkpoint, metadata])
        run = str(metadata.get("run_id") or "")
        self._memory.put_entries("checkpoint", [Put(path, checkpoint["id"], payload=payload, tag=run)])
        return _config(path, checkpoint["id"])

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """A task's ordinary writes are stored once. An error, an interrupt and the like replace the one before."""
        path, checkpoint = _path(config), str(get_checkpoint_id(config))
        numbered = [(WRITES_IDX_MAP.get(name, number), name, value) for number, (name, value) in enumerate(writes)]
        groups = [[write for write in numbered if write[0] >= 0], *([write] for write in numbered if write[0] < 0)]
        puts = []
        for group in filter(None, groups):
            last = group[-1][0]
            label = [task_path, task_id, [write[:2] for write in group]]
            payload = self._pack(label, [value for _, _, value in group])
            key = f"{checkpoint} {task_id} {last}"
            origin, text = self._new_text(Address(path, key), group) if self._index else ("assistant", "")
            puts.append(Put(path, key, text, payload, origin=origin, overwrite=last < 0, part_of=checkpoint))
        if puts:
            self._memory.put_entries("write", puts)

    def _new_text(self, address: Address, writes: Sequence[tuple[int, str, Any]]) -> tuple[Origin, str]:
        is_recorded = self._leaves_messages and self._memory.address in list(RECORDED_ELSEWHERE.values())
        indexed = [(value, name) for _, name, value in writes if not (is_recorded and name == "messages")]
        said = [each for value, name in indexed if not name.startswith("__") for each in said_in(value, name)]
        origins = {text: origin for origin, text in said if text}
        new = {text: origins[text] for text in self._indexed.claim(address, origins)}
        origin: Origin = next((each for each in _LEAST_TRUSTED_FIRST if each in new.values()), "assistant")
        return origin, "\n".join(new)[: inputs.MAX_TEXT]

    def _pack(self, label: builtins.list[Any], values: Sequence[Any]) -> bytes:
        """Each value is serialised alone, as some types are known only at the top."""
        return framed(label, [self.serde.dumps_typed(value) for value in values])

    def _unpack(self, payload: bytes) -> tuple[builtins.list[Any], builtins.list[Any]]:
        label, frames = unframed(payload)
        return label, [self.serde.loads_typed(frame) for frame in frames]

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        found = self._memory.read_entries("checkpoint", _path(config), key=get_checkpoint_id(config) or None, limit=1)
        if not found:
            return None
        entry, *parts = found
        (parent,), (checkpoint, metadata) = self._unpack(entry.payload)
        writes: dict[tuple[str, int], tuple[tuple[str, str, int], tuple[str, str, Any]]] = {}
        for part in parts:
            (task_path, task, names), values = self._unpack(part.payload)
            for (number, name), value in zip(names, values, strict=True):
                writes.setdefault((task, number), ((task_path, task, number), (task, name, value)))
        pending = [write for _, write in sorted(writes.values(), key=lambda each: each[0])]
        parent_config = _config(entry.path, parent) if parent else None
        return CheckpointTuple(_config(entry.path, entry.key), checkpoint, metadata, parent_config, pending)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        given = (config or {}).get("configurable", {})
        thread, namespace, only = (given.get(name) for name in ("thread_id", "checkpoint_ns", "checkpoint_id"))
        path = [] if thread is None else [str(thread)] if namespace is None else [str(thread), namespace]
        end = get_checkpoint_id(before) if before else None
        found = (
            self.get_tuple(_config(entry.path, entry.key))
            for entry in self._listed(path)
            if namespace in (None, entry.path[1]) and (only or entry.key) == entry.key and (not end or entry.key < end)
        )
        wanted = (filter or {}).items()
        return islice((each for each in found if each and all(each.metadata.get(k) == v for k, v in wanted)), limit)

    def _listed(self, path: Sequence[str]) -> builtins.list[Entry]:
        """The latest first, without their payloads."""
        entries = self._memory.read_entries("checkpoint", path, deep=True, payloads=False)
        return sorted(entries, key=lambda entry: entry.key, reverse=True)

    def delete_thread(self, thread_id: str) -> None:
        self._erase([Address((str(thread_id),))])

    def delete_for_runs(self, run_ids: Sequence[str]) -> None:
        if runs := {str(run) for run in run_ids} - {""}:
            self._erase([entry.address for entry in self._listed(()) if entry.tag in runs])

    def _erase(self, addresses: Sequence[Address]) -> None:
        self._memory.erase_entries("checkpoint", addresses)

    def copy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        for listed in reversed(self._listed([str(source_thread_id)])):
            path = (str(target_thread_id), listed.path[1])
            found = self._memory.read_entries("checkpoint", listed.path, key=listed.key)
            puts = [Put(path, e.key, e.text, e.payload, e.tag, e.origin, part_of=e.part_of) for e in found]
            self._memory.put_entries("write", puts[1:])
            self._memory.put_entries("checkpoint", puts[:1])

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        checks.one_of(strategy, ("keep_latest", "delete"), "`strategy`")
        for thread in map(str, thread_ids):
            if strategy == "delete":
                self.delete_thread(thread)
                continue
            entries = self._listed([thread])
            latest = {tuple(entry.path): entry.key for entry in reversed(entries)}
            kept = {(path, id) for path, key in latest.items() for id in self._needed_for(_config(path, key))}
            self._erase([entry.address for entry in entries if (tuple(entry.path), entry.key) not in kept])

    def _needed_for(self, config: RunnableConfig) -> Iterator[str]:
        """A checkpoint, and the ancestors whose writes its delta channels are rebuilt from."""
        found = self.get_tuple(config)
        channels = set(found.metadata.get("counters_since_delta_snapshot") or ()) if found else set()
        while found:
            yield found.checkpoint["id"]
            channels -= found.checkpoint["channel_values"].keys()
            found = self.get_tuple(found.parent_config) if channels and found.parent_config else None

    def get_next_version(self, current: str | None, channel: None) -> str:
        """In the form of LangGraph's own savers, so that threads can be moved from them and to them."""
        return f"{int(str(current or 0).partition('.')[0]) + 1:032}.{random.random():016}"

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        found = await asyncio.to_thread(self.list, config, filter=filter, before=before, limit=limit)
        while each := await asyncio.to_thread(next, found, None):
            yield each

    aget_tuple = awaited(get_tuple)
    aput = awaited(put)
    aput_writes = awaited(put_writes)
    adelete_thread = awaited(delete_thread)
    adelete_for_runs = awaited(delete_for_runs)
    acopy_thread = awaited(copy_thread)
    aprune = awaited(prune)
