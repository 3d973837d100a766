"""Memory for LangChain's `create_agent`, and for a chat model in a hand-built LangGraph graph."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from remanent import messages
from remanent.errors import MissingExtra
from remanent.integrations.adapter import MemoryOf, Settings
from remanent.working import apis, structure
from remanent.working.model_call import never_failing
from remanent.working.port import synchronous
from remanent.working.values import Message

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.messages import BaseMessage, convert_to_messages
    from langchain_core.prompt_values import PromptValue
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
    from langgraph.config import get_config
    from langgraph.runtime import get_runtime

    from remanent.integrations.langgraph.indexing import RECORDED_ELSEWHERE
except ImportError as error:
    raise MissingExtra.named("langchain") from error


class MemoryMiddleware(AgentMiddleware[Any, Any]):
    """Recalls before each call to the model, and records the turn after it. The graph's state isn't changed.

    `memory` may be a function of the run's `Runtime`. `thread` is by default the run's `thread_id`.
    """

    def __init__(
        self, memory: MemoryOf, *, thread: str | None = None, budget: int = 1000, also: Sequence[str] | None = None
    ) -> None:
        super().__init__()
        self._settings = Settings(memory, thread, budget, also)
        if not callable(memory):
            RECORDED_ELSEWHERE[self._settings] = synchronous(memory).address

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        call = self._call(request)
        response = handler(request.override(messages=call.prepare()))
        call.record(response.result)
        return response

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        call = self._call(request)
        response = await handler(request.override(messages=await asyncio.to_thread(call.prepare)))
        await asyncio.to_thread(call.record, response.result)
        return response

    def _call(self, request: ModelRequest[Any]) -> "_Call":
        config: RunnableConfig = {}
        with suppress(RuntimeError):  # outside a graph
            config = get_config()
        options = {**request.model_settings, "system": request.system_prompt}
        return _Call(self._settings, request.runtime, config, request.model, request.messages, options)


def with_memory(
    model: Runnable[Any, Any],
    memory: MemoryOf,
    *,
    thread: str | None = None,
    budget: int = 1000,
    also: Sequence[str] | None = None,
) -> Runnable[Any, Any]:
    """A chat model that recalls and records as `MemoryMiddleware` does. Bind its tools first."""
    settings = MemoryMiddleware(memory, thread=thread, budget=budget, also=also)._settings

    def call_of(given: Any, config: RunnableConfig) -> _Call:
        sent = given.to_messages() if isinstance(given, PromptValue) else [given] if isinstance(given, str) else given
        runtime = get_runtime() if callable(memory) else None
        return _Call(settings, runtime, config, model, convert_to_messages(sent), getattr(model, "kwargs", {}))

    def invoke(given: Any, config: RunnableConfig) -> Any:
        call = call_of(given, config)
        call.record([reply := model.invoke(call.prepare(), config)])
        return reply

    async def ainvoke(given: Any, config: RunnableConfig) -> Any:
        call = call_of(given, config)
        reply = await model.ainvoke(await asyncio.to_thread(call.prepare), config)
        await asyncio.to_thread(call.record, [reply])
        return reply

    return RunnableLambda(invoke, ainvoke, name="with_memory")


class _Call:
    def __init__(
        self,
        settings: Settings,
        runtime: object,
        config: RunnableConfig,
        model: Any,
        sent: Sequence[BaseMessage],
        options: Mapping[str, Any],
    ) -> None:
        model = getattr(model, "bound", model)
        api = apis.Messages() if "anthropic" in getattr(model, "_llm_type", "") else apis.Chat()
        self._call = settings.call(runtime, config.get("configurable", {}).get("thread_id"), api)
        self._sent, self._body = sent, {**options, "model": getattr(model, "model_name", None)}

    def prepare(self) -> list[Any]:
        with never_failing("The model is called without memories."):
            plain = _plain(self._sent)
            prepared = self._call.prepare({**self._body, "messages": plain})["messages"]
            return [
                message if new["content"] == old["content"] else message.model_copy(update={"content": new["content"]})
                for message, old, new in zip(self._sent, plain, prepared, strict=True)
            ]
        return list(self._sent)

    def record(self, replies: Sequence[object]) -> None:
        self._call.record(lambda: _plain([each for each in replies if isinstance(each, BaseMessage)]))


def _plain(given: Sequence[BaseMessage]) -> list[Message]:
    """Without ids, which LangGraph gives a message only once it is in the state."""
    plain: list[Message] = structure.plain([messages.from_langchain(each) for each in given])
    return [{key: value for key, value in each.items() if key != "id"} for each in plain]
