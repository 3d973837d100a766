"""Recall and a session for the OpenAI Agents SDK."""

import asyncio
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import replace
from inspect import isawaitable
from typing import Any

from remanent import inputs
from remanent.api.async_memory import AsyncMemory
from remanent.api.memory import Memory
from remanent.api.transport import Transport
from remanent.errors import MissingExtra
from remanent.integrations.adapter import MemoryOf, Settings
from remanent.working import apis, structure
from remanent.working.model_call import ModelCall
from remanent.working.port import synchronous
from remanent.working.thread import Thread
from remanent.working.values import Message

try:
    from agents import Agent, ModelResponse, RunConfig, RunContextWrapper, RunHooks
    from agents.items import TResponseInputItem
    from agents.memory import SessionABC, SessionSettings
    from agents.memory.session_settings import resolve_session_limit
    from agents.models import get_default_model
    from agents.run_config import CallModelData, ModelInputData
except ImportError as error:
    raise MissingExtra.named("openai-agents") from error

_call: ContextVar[ModelCall | None] = ContextVar("call", default=None)


class MemoryHooks(RunHooks[Any]):
    """Records each turn. Its `run_config` recalls before each call to the model. Subclass it to add hooks of your own.

    `memory` may be a function of the run's `context`.
    """

    def __init__(
        self, memory: MemoryOf, *, thread: str | None = None, budget: int = 1000, also: Sequence[str] | None = None
    ) -> None:
        self._settings = Settings(memory, thread, budget, also)

    def run_config(self, given: RunConfig | None = None) -> RunConfig:
        """A copy of `given`. Its own filter of the model's input runs first."""
        config = given or RunConfig()

        async def recall(data: CallModelData[Any]) -> ModelInputData:
            own = config.call_model_input_filter(data) if config.call_model_input_filter else data.model_data
            sent = await own if isawaitable(own) else own
            model = config.model or data.agent.model or get_default_model()
            _call.set(call := self._settings.call(data.context, config.group_id, apis.Responses()))
            body = await asyncio.to_thread(call.prepare, {"model": getattr(model, "model", model), "input": sent.input})
            return replace(sent, input=body["input"])

        return replace(config, call_model_input_filter=recall)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        if call := _call.get():
            await asyncio.to_thread(call.record, lambda: structure.plain(response.to_input_items()))


def with_memory(
    memory: MemoryOf,
    *,
    thread: str | None = None,
    budget: int = 1000,
    also: Sequence[str] | None = None,
    run_config: RunConfig | None = None,
) -> dict[str, Any]:
    """Arguments for `Runner.run` and its kin: `Runner.run(agent, text, **with_memory(memory))`."""
    hooks = MemoryHooks(memory, thread=thread, budget=budget, also=also)
    return {"hooks": hooks, "run_config": hooks.run_config(run_config)}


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
