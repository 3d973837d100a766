"""LangGraph's long-term store, ranked by Remanent."""

import asyncio
import json
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice, takewhile
from typing import Any

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.store.base import (
    BaseStore,
    GetOp,
    IndexConfig,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    get_text_at_path,
    validate_op_namespace,
)

from remanent import inputs
from remanent.api.async_memory import AsyncMemory
from remanent.api.memory import Memory
from remanent.api.transport import Transport
from remanent.errors import InvalidInput
from remanent.security.masking import mask_data
from remanent.working.port import renew, synchronous
from remanent.working.state_cuts import PLAIN
from remanent.working.values import Address, Entry, Put

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
_GROWTH = 8
_LARGEST_PAGE = 2048


def passes(value: dict[str, Any], conditions: dict[str, Any] | None) -> bool:
    return all(_matches(value.get(key), wanted) for key, wanted in (conditions or {}).items())


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        if any(str(key).startswith("$") for key in wanted):
            return all(_compares(value, name, operand) for name, operand in wanted.items())
        return isinstance(value, dict) and passes(value, wanted)
    if isinstance(wanted, list | tuple):
        return isinstance(value, list | tuple) and len(value) == len(wanted) and all(map(_matches, value, wanted))
    return bool(value == wanted)


def _compares(value: Any, name: str, operand: Any) -> bool:
    """Order is that of numbers, or else of strings, such as ISO dates. What has no order doesn't match."""
    if name not in _OPERATORS:
        raise InvalidInput(f"A filter can't use {name!r}. The operators are {', '.join(_OPERATORS)}.")
    if name in ("$eq", "$ne"):
        return _OPERATORS[name](value, operand)
    try:
        return _OPERATORS[name](float(value), float(operand))
    except (TypeError, ValueError, OverflowError):
        return isinstance(value, str) and isinstance(operand, str) and _OPERATORS[name](value, operand)


def fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return len(namespace) >= size and all(
        wanted in ("*", label) for label, wanted in zip(part, condition.path, strict=True)
    )


class Store(BaseStore):
    """Items live in the space of `memory`. Of `index`, only `fields` is used: the embedder is the memory's own."""

    supports_ttl = True

    def __init__(
        self, memory: Memory | AsyncMemory, *, index: IndexConfig | None = None, ttl: TTLConfig | None = None
    ) -> None:
        self._memory: Transport = synchronous(memory)
        self._fields = (index or {}).get("fields") or ["$"]
        self._serde = JsonPlusSerializer()
        self.ttl_config = ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """In order, so a read sees the writes before it. Neighbouring puts are stored together."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results: list[Result] = []
        for action, same in groupby(ops, key=_action):
            run: list[Any] = list(same)
            if action == "put":
                self._memory.put_entries("item", list(map(self._put, run)))
            elif action == "delete":
                self._memory.erase_entries("item", [Address(op.namespace, op.key) for op in run])
            results += [self._read(op) if action == "read" else None for op in run]
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _read(self, op: GetOp | SearchOp | ListNamespacesOp) -> Result:
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        if isinstance(op, GetOp):
            entries = self._memory.read_entries("item", op.namespace, key=op.key)
            result: Result = next((Item(**self._fields_of(entry)) for entry in entries), None)
        else:
            inputs.limit(op.limit)
            inputs.limit(op.offset, "`offset`")
            matching = (each for each in self._candidates(op) if not op.filter or self._passes(each, op.filter))
            entries = list(islice(matching, op.offset, op.offset + op.limit))
            result = [SearchItem(**self._fields_of(entry), score=entry.score) for entry in entries]
        if op.refresh_ttl:
            renew(self._memory, "item", entries)
        return result

    def _passes(self, entry: Entry, conditions: dict[str, Any]) -> bool:
        return passes(self._value(entry), conditions)

    def _candidates(self, op: SearchOp) -> Iterator[Entry]:
        """Those that the query ranks, best first; then the rest, newest first. No more is read than is used."""
        wanted = max((op.offset + op.limit) * (4 if op.filter else 1), 1)
        seen: set[str] = set()
        k = min(wanted, inputs.MAX_RESULTS) if op.query else 0
        while k:
            ranked = self._memory.search_items(op.namespace_prefix, op.query or "", k=k)
            yield from (entry for entry in ranked if entry.id not in seen)
            seen.update(entry.id for entry in ranked)
            k = min(k * _GROWTH, inputs.MAX_RESULTS) if len(ranked) == k < inputs.MAX_RESULTS else 0
        before, size = None, min(wanted + len(seen), _LARGEST_PAGE)
        while True:
            page = self._memory.read_entries("item", op.namespace_prefix, deep=True, limit=size, before=before)
            yield from (entry for entry in page if entry.id not in seen)
            if len(page) < size:
                return
            before, size = page[-1].position, min(size * _GROWTH, _LARGEST_PAGE)

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        conditions = op.match_conditions or ()
        prefix = next((each.path for each in conditions if each.match_type == "prefix"), ())
        found = map(tuple, self._memory.list_folders("item", list(takewhile(lambda label: label != "*", prefix))))
        fitting = {each[: op.max_depth] for each in found if all(fits(each, one) for one in conditions)}
        return sorted(fitting)[op.offset : op.offset + op.limit]

    def _put(self, op: PutOp) -> Put:
        if not isinstance(op.value, Mapping):
            raise InvalidInput(f"An item's value must be a dict, not a {type(op.value).__name__}.")
        value = dict(op.value)
        try:
            tag, payload = self._serialised(value)
            text = "" if op.index is False else _text(value, self._fields if op.index is None else op.index)
        except (TypeError, ValueError, RecursionError) as error:
            raise InvalidInput(f"The item {op.key!r} can't be stored ({error}). Use plain values.") from error
        ttl = None if op.ttl is None else op.ttl * 60
        return Put(op.namespace, op.key, text[: inputs.MAX_TEXT], payload, tag, ttl=ttl)

    def _serialised(self, value: dict[str, Any]) -> tuple[str, bytes]:
        with suppress(TypeError, ValueError):
            if json.loads(written := json.dumps(value)) == value:
                return PLAIN, written.encode()
        return self._serde.dumps_typed(value)

    def _value(self, entry: Entry) -> Any:
        if entry.tag == PLAIN:
            return json.loads(entry.payload.decode())
        return self._serde.loads_typed((entry.tag, entry.payload))

    def _fields_of(self, entry: Entry) -> dict[str, Any]:
        times = {"created_at": entry.created, "updated_at": entry.updated}
        return {"namespace": tuple(entry.path), "key": entry.key, "value": self._value(entry), **times}


def _action(op: Op) -> str:
    if isinstance(op, PutOp):
        return "delete" if op.value is None else "put"
    return "read"


def _text(value: dict[str, Any], fields: list[str]) -> str:
    """What is searched. Masking comes first, while each value still stands under its name."""
    safe = mask_data(json.loads(json.dumps(value, default=_readable, skipkeys=True)))
    lines = [_lines(safe) if field == "$" else get_text_at_path(safe, field) for field in fields]
    return "\n".join(line for each in lines for line in each)


def _readable(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump()
    return None if isinstance(value, bytes) else str(value)


def _lines(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _lines(inner, name if key in ("text", "content", "data", "memory", "value") else key)
    elif isinstance(value, list):
        for inner in value:
            yield from _lines(inner, name)
    elif value is not None and not str(value).startswith("data:"):
        yield f"{name}: {value}" if name else str(value)
