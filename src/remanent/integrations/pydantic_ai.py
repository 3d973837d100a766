"""Memory for Pydantic AI's agents."""

import asyncio
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from remanent.errors import MissingExtra
from remanent.integrations.adapter import MemoryOf, Settings
from remanent.working import apis, thinking
from remanent.working.model_call import ModelCall, never_failing
from remanent.working.values import Message

try:
    from pydantic_ai import RunContext
    from pydantic_ai.capabilities import AbstractCapability, WrapModelRequestHandler
    from pydantic_ai.messages import (
        CachePoint,
        ModelMessage,
        ModelResponse,
        RetryPromptPart,
        TextPart,
        ThinkingPart,
        ToolCallPart,
        ToolReturnPart,
        UserPromptPart,
    )
    from pydantic_ai.models import ModelRequestContext
except ImportError as error:
    raise MissingExtra.named("pydantic-ai") from error

_call: ContextVar[ModelCall] = ContextVar("call")


class MemoryCapability(AbstractCapability[Any]):
    """Recalls before each call to the model, and records the turn after it. The run's history isn't changed.

    `memory` may be a function of the `RunContext`. `thread` is by default the run's `conversation_id`.
    """

    def __init__(
        self, memory: MemoryOf, *, thread: str | None = None, budget: int = 1000, also: Sequence[str] | None = None
    ) -> None:
        super().__init__()
        self._settings = Settings(memory, thread, budget, also)

    @classmethod
    def get_serialization_name(cls) -> None:
        """An open store can't be written in an agent's spec."""

    async def wrap_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, handler: WrapModelRequestHandler
    ) -> ModelResponse:
        token = _call.set(call := self._settings.call(ctx, ctx.conversation_id, apis.Chat()))
        try:
            response = await handler(request_context)
        finally:
            _call.reset(token)
        await asyncio.to_thread(call.record, lambda: [_reply(response)])
        return response

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        with never_failing("The model is called without memories."):
            return replace(request_context, messages=await asyncio.to_thread(_prepared, _call.get(), request_context))
        return request_context


def _prepared(call: ModelCall, request: ModelRequestContext) -> list[ModelMessage]:
    sources, plain = zip(*_plain(request.messages), strict=True)
    valid = {"", *thinking.signatures(call.prepare({"messages": plain})["messages"])}
    prompts = [sources[turn] for turn in call.turns]
    settings: dict[str, Any] = dict(request.model_settings or {})
    is_automatic = call.context and (settings.get("anthropic_cache") or settings.get("anthropic_cache_messages"))
    marked = prompts if apis.takes_breakpoints(request.model.model_name) else prompts[-1:] if is_automatic else []
    point = CachePoint(ttl="1h" if is_automatic == "1h" else "5m")

    def sent(part: Any) -> Any:
        added: list[Any] = [point] * any(part is each for each in marked)
        added += [call.context] if call.context and part is prompts[-1] else []
        if not added:
            return part
        return replace(part, content=[*([part.content] if isinstance(part.content, str) else part.content), *added])

    history: list[Any] = request.messages
    return [replace(each, parts=[sent(part) for part in each.parts if _signature(part) in valid]) for each in history]


def _plain(history: Sequence[ModelMessage]) -> Iterator[tuple[object, Message]]:
    """In OpenAI's shape, each with the part or the response that it stands for."""
    for message in history:
        if isinstance(message, ModelResponse):
            yield message, _reply(message)
            continue
        for part in message.parts:
            if isinstance(part, UserPromptPart):
                yield part, {"role": "user", "content": _text(part)}
            elif isinstance(part, ToolReturnPart):
                yield part, {"role": "tool", "tool_call_id": part.tool_call_id, "content": part.model_response_str()}
            elif isinstance(part, RetryPromptPart):
                yield part, {"role": "tool", "tool_call_id": part.tool_call_id, "content": part.model_response()}


def _text(prompt: UserPromptPart) -> str:
    items = [prompt.content] if isinstance(prompt.content, str) else prompt.content
    texts = (
        each if isinstance(each, str) else getattr(each, "content", f"[{each.kind}]")
        for each in items
        if not isinstance(each, CachePoint)
    )
    return "\n".join(texts)


def _reply(response: ModelResponse) -> Message:
    content: Any = "".join(part.content for part in response.parts if isinstance(part, TextPart))
    thoughts = [
        {"type": "thinking", "thinking": part.content, "signature": signature}
        for part in response.parts
        if isinstance(part, ThinkingPart) and (signature := _signature(part))
    ]
    if thoughts:
        content = thoughts + [{"type": "text", "text": content}] * bool(content)
    calls = [
        {
            "id": part.tool_call_id,
            "type": "function",
            "function": {"name": part.tool_name, "arguments": part.args_as_json_str()},
        }
        for part in response.parts
        if isinstance(part, ToolCallPart)
    ]
    return {"role": "assistant", "content": content} | ({"tool_calls": calls} if calls else {})


def _signature(part: object) -> str:
    """Only Claude's thinking is bound to what precedes it."""
    return (
        (part.signature or "")
        if isinstance(part, ThinkingPart) and part.provider_name in ("anthropic", "bedrock")
        else ""
    )
