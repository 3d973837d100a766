"""The three chat APIs of providers: where a request takes the context, and how a reply is put together."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from remanent.working.values import Message

_MOST_BREAKPOINTS = 4
_LOOKBACK = 18  # Anthropic looks for a cached prefix within 20 blocks of a breakpoint
_GPT = re.compile(r"(?:^|[/:])gpt-(\d)(?:\.(\d+))?(?!\d)")


def takes_breakpoints(model: object) -> bool:
    """From GPT-5.6 on, OpenAI matches its cache only at breakpoints. Older models and other servers know none."""
    found = _GPT.search(str(model))
    return bool(found and (int(found[1]), int(found[2] or 0)) >= (5, 6))


class Api:
    """One instance serves one call. Requests, replies and events are plain JSON."""

    field = "messages"
    text_type = "text"
    now_held_as = ""
    """After the reply: the id under which the provider holds the conversation, if it does."""

    def with_context(
        self, sent: Sequence[Message], turns: Sequence[int], context: str, request: Mapping[str, Any]
    ) -> list[Message]:
        """The context follows all that the caller wrote in the last of the user's `turns`, so that can be cached.

        A provider's own breakpoint would follow the context, which isn't sent again. So the caller's block gets one.
        """
        changed = list(sent)
        for turn, mark in self.breakpoints(sent, turns, context, request).items():
            *first, last = self._blocks_of(changed[turn])
            changed[turn] = {**changed[turn], "content": [*first, mark | last]}
        if context:
            changed[turns[-1]] = self._extended(changed[turns[-1]], context)
        return changed

    def breakpoints(
        self, sent: Sequence[Message], turns: Sequence[int], context: str, request: Mapping[str, Any]
    ) -> dict[int, Message]:
        """The earlier turn's is read, and the newest turn's is written."""
        is_implicit = (request.get("prompt_cache_options") or {}).get("mode") != "explicit"
        marked = turns if is_implicit and takes_breakpoints(request.get("model")) else ()
        return {turn: {"prompt_cache_breakpoint": {"mode": "explicit"}} for turn in marked}

    def _blocks_of(self, message: Message) -> list[Message]:
        content = message["content"]
        return [{"type": self.text_type, "text": content}] if isinstance(content, str) else content

    def _extended(self, message: Message, context: str) -> Message:
        if isinstance(message["content"], str) and not isinstance(self, Messages):  # some servers take only strings
            return {**message, "content": f"{message['content']}\n\n{context}"}
        return {**message, "content": [*self._blocks_of(message), {"type": self.text_type, "text": context}]}

    def held_as(self, request: Mapping[str, Any]) -> str:
        """Where the provider holds the history, the id of the conversation or reply that the request continues."""
        return ""

    def follows(self, request: Mapping[str, Any]) -> str:
        """What tells the request from an earlier one with the same messages."""
        return self.held_as(request)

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

    def held_as(self, request: Mapping[str, Any]) -> str:
        conversation = request.get("conversation") or ""
        self.now_held_as = str(conversation.get("id") if isinstance(conversation, Mapping) else conversation)
        return self.now_held_as or str(request.get("previous_response_id") or "")

    def follows(self, request: Mapping[str, Any]) -> str:
        # A conversation's id never changes, and the provider appends each request to it: none is a retry.
        return os.urandom(8).hex() if request.get("conversation") else self.held_as(request)

    def replies(self, response: Message) -> list[Message]:
        self.now_held_as = self.now_held_as or str(response.get("id") or "")
        return list(response.get("output") or [])

    def hear(self, event: Message) -> list[Message] | None:
        is_last = event.get("type") in ("response.completed", "response.incomplete")
        return self.replies(event["response"]) if is_last else None


class Messages(Api):
    """Anthropic's."""

    def __init__(self) -> None:
        self._blocks: dict[int, Message] = {}

    def held_as(self, request: Mapping[str, Any]) -> str:
        return str((request.get("thread") or {}).get("previous_message_id") or "")

    def breakpoints(
        self, sent: Sequence[Message], turns: Sequence[int], context: str, request: Mapping[str, Any]
    ) -> dict[int, Message]:
        """Only for automatic caching: a caller's own breakpoints come before the context already."""
        if not (context and (control := request.get("cache_control"))):
            return {}
        since = sum(len(each["content"]) if isinstance(each["content"], list) else 1 for each in sent[turns[0] :])
        wanted = turns[::-1] if since > _LOOKBACK else turns[-1:]
        return {
            turn: {"cache_control": control} for turn in wanted[: max(_MOST_BREAKPOINTS - _breakpoints(request), 0)]
        }

    def replies(self, response: Message) -> list[Message]:
        self.now_held_as = self.now_held_as or str(response.get("id") or "")
        return [{"role": "assistant", "content": response["content"]}] if response["content"] else []

    def hear(self, event: Message) -> list[Message] | None:
        if event["type"] == "message_start":
            self.now_held_as = str(event["message"].get("id") or "")
        elif event["type"] == "content_block_start":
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
    if isinstance(value, Mapping):
        return bool(value.get("cache_control")) + sum(map(_breakpoints, value.values()))
    return sum(map(_breakpoints, value)) if isinstance(value, list | tuple) else 0


BY_PATH: dict[str, type[Api]] = {"/chat/completions": Chat, "/responses": Responses, "/v1/messages": Messages}
