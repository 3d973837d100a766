"""A session for the OpenAI Agents SDK."""

import asyncio
from typing import Any

from remanent import inputs
from remanent.api.async_memory import AsyncMemory
from remanent.api.memory import Memory
from remanent.api.transport import Transport
from remanent.errors import MissingExtra
from remanent.working import structure
from remanent.working.port import synchronous
from remanent.working.thread import Thread
from remanent.working.values import Message

try:
    from agents.items import TResponseInputItem
    from agents.memory import SessionABC, SessionSettings
    from agents.memory.session_settings import resolve_session_limit
except ImportError as error:
    raise MissingExtra.named("openai-agents") from error


class Session(SessionABC):
    """A thread of `memory`, named `session_id`, as the history of an agent's runs."""

    def __init__(
        self,
        memory: Memory | AsyncMemory,
        session_id: str = "default",
        *,
        session_settings: SessionSettings | dict[str, Any] | None = None,
    ) -> None:
        self._memory: Transport = synchronous(memory)
        self.thread = Thread(self._memory, inputs.label(session_id, "A thread"))
        self.session_id = self.thread.name
        self.session_settings = SessionSettings().resolve(session_settings)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        limit = resolve_session_limit(limit, self.session_settings)
        # As in the SDK's own session, a negative limit is none.
        items: Any = await asyncio.to_thread(self._items, None if limit and limit < 0 else limit)
        return list(items)

    def _items(self, limit: int | None) -> list[Message]:
        items = self.thread.messages(limit=limit)
        kept = _without_stray_results(items)
        if limit and len(kept) < len(items) == limit:  # their calls may lie before the limit
            return _without_stray_results(self._memory.read_thread(self.session_id).messages)[-limit:]
        return kept

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        if items:  # the SDK gives one made-up id to all the items of a model that has none
            await asyncio.to_thread(self._memory.add_to_thread, self.session_id, items, by_id=False)

    async def pop_item(self) -> TResponseInputItem | None:
        item: Any = await asyncio.to_thread(self.thread.pop)
        return item or None

    async def clear_session(self) -> None:
        await asyncio.to_thread(self.thread.clear)


def _without_stray_results(items: list[Message]) -> list[Message]:
    """Providers refuse a result whose call is gone. A call with no result may be waiting, and is left to the SDK."""
    kept: list[Message] = []
    made = set()
    for item in items:
        if not str(item.get("type")).endswith("_output"):
            made.add(str(item.get("call_id")))
        elif not structure.results(item) <= made:
            while kept and kept[-1].get("type") == "reasoning":  # it led to the call, and is refused without it
                kept.pop()
            continue
        kept.append(item)
    return kept
