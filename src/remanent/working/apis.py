"""The three chat APIs that the wrapper knows: where a request keeps its messages, and how a reply is put together."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from remanent.working.values import Message

_MOST_BREAKPOINTS = 4


class Api:
    """One instance serves one call. Requests, replies and events are plain JSON."""

    field = "messages"
    text_type = "text"

    def with_context(self, message: Message, context: str, request: Message) -> Message:
        """After all that the caller wrote, so that everything before it can be cached."""
        content = message["content"]
        if isinstance(content, str):
            return {**message, "content": f"{content}\n\n{context}"}
        return {**message, "content": [*content, {"type": self.text_type, "text": context}]}

    def follows(self, request: Mapping[str, Any]) -> str:
        """Where the provider holds the history, the id of the reply that the request continues."""
        return ""

    def replies(self, response: Message) -> list[Message]:
        raise NotImplementedError

    def hear(self, event: Message) -> list[Message] | None:
        """Take an event of a stream. Returns the replies, once they are complete."""
        raise NotImplementedError

    def unfinished(self) -> list[Message]:
        """The replies of a stream that ended without saying so."""
        return []


class Chat(Api):
    def __init__(self) -> None:
        self._message: Message = {"role": "assistant", "content": None}
        self._calls: dict[Any, Message] = {}

    def replies(self, response: Message) -> list[Message]:
        return [choice["message"] for choice in response["choices"][:1]]

    def hear(self, event: Message) -> list[Message] | None:
        for choice in event.get("choices") or []:
            if not choice.get("index"):
                delta = dict(choice.get("delta") or {})
                for call in delta.pop("tool_calls", None) or []:
                    _extend(self._calls.setdefault(call.pop("index", None), {}), call)
                _extend(self._message, delta)
                if choice.get("finish_reason"):
                    return self.unfinished()
        return None

    def unfinished(self) -> list[Message]:
        message = self._message | ({"tool_calls": list(self._calls.values())} if self._calls else {})
        return [message] if any(value for key, value in message.items() if key != "role") else []


def _extend(whole: Message, delta: Message) -> None:
    for key, value in delta.items():
        if isinstance(value, dict):
            _extend(whole.setdefault(key, {}), value)
        elif isinstance(value, str) and key not in ("role", "type", "id", "name"):
            whole[key] = (whole.get(key) or "") + value
        elif value:
            whole[key] = value


class Responses(Api):
    field = "input"
    text_type = "input_text"

    def follows(self, request: Mapping[str, Any]) -> str:
        return str(request.get("previous_response_id") or "")

    def replies(self, response: Message) -> list[Message]:
        return list(response.get("output") or [])

    def hear(self, event: Message) -> list[Message] | None:
        is_last = event.get("type") in ("response.completed", "response.incomplete")
        return self.replies(event["response"]) if is_last else None


class Messages(Api):
    """Anthropic's."""

    def __init__(self) -> None:
        self._blocks: dict[int, Message] = {}

    def follows(self, request: Mapping[str, Any]) -> str:
        return str((request.get("thread") or {}).get("previous_message_id") or "")

    def with_context(self, message: Message, context: str, request: Message) -> Message:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
        # Automatic caching marks the last block, which is now ours and won't be sent again. So mark the caller's.
        if (control := request.get("cache_control")) and _breakpoints(request) < _MOST_BREAKPOINTS:
            blocks[-1] = {"cache_control": control, **blocks[-1]}
        return super().with_context({**message, "content": blocks}, context, request)

    def replies(self, response: Message) -> list[Message]:
        return [{"role": "assistant", "content": response["content"]}] if response["content"] else []

    def hear(self, event: Message) -> list[Message] | None:
        if event["type"] == "content_block_start":
            self._blocks[event["index"]] = event["content_block"]
        elif event["type"] == "content_block_delta":
            block, delta = self._blocks[event["index"]], event["delta"]
            if delta.pop("type") == "citations_delta":
                block["citations"] = [*(block.get("citations") or []), delta["citation"]]
            else:
                _extend(block, delta)
        elif event["type"] == "message_stop":
            for block in self._blocks.values():
                with suppress(KeyError, ValueError):  # no input, or one that the limit on tokens cut short
                    block["input"] = json.loads(block.pop("partial_json"))
            return self.replies({"content": list(self._blocks.values())})
        return None


def _breakpoints(value: Any) -> int:
    if isinstance(value, dict):
        return bool(value.get("cache_control")) + sum(map(_breakpoints, value.values()))
    return sum(map(_breakpoints, value)) if isinstance(value, list | tuple) else 0


BY_PATH: dict[str, type[Api]] = {"/chat/completions": Chat, "/responses": Responses, "/v1/messages": Messages}
