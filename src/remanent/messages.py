"""Read chat messages, in OpenAI's, Anthropic's and LangChain's shapes, as plain text and who said it."""

import json
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple

from remanent.errors import InvalidInput
from remanent.records import Origin

MAX_BATCH = 250_000
_ORIGINS: dict[str, Origin] = {
    "user": "user",
    "assistant": "assistant",
    "system": "assistant",
    "developer": "assistant",
    "tool": "tool",
    "function": "tool",
}
_SHAPE = 'A message is a dict such as {"role": "user", "content": "Hello"}, or an SDK\'s message object.'
_MAX_NESTING = 4
_CALL_BLOCKS = ("tool_use", "function_call", "tool_call")
_LANGCHAIN_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "function"}


class Message(NamedTuple):
    role: str
    origin: Origin
    text: str
    fields: Mapping[str, Any]


def listed(messages: object) -> list[Any]:
    """One message, or a plain string, stands for a list of one; and a whole response for its messages."""
    if isinstance(messages, str):
        return [{"role": "user", "content": messages}]
    if isinstance(messages, Mapping | bytes) or hasattr(messages, "model_dump") or not isinstance(messages, Iterable):
        messages = [messages]
    batch = [message for each in islice(messages, MAX_BATCH + 1) for message in _unwrapped(each)]
    if len(batch) > MAX_BATCH:
        raise InvalidInput(f"One call takes at most {MAX_BATCH:,} messages. Add them in several.")
    return batch


def _unwrapped(given: object) -> list[Any]:
    """OpenAI's responses hold their messages. Anthropic's is one."""
    kind = _field(given, "object")
    if kind == "chat.completion" and isinstance(choices := _field(given, "choices"), list):
        return [_field(choice, "message") for choice in choices[:1]]
    if kind == "response" and isinstance(output := _field(given, "output"), list):
        return output
    return [from_langchain(given) or given]


def from_langchain(given: object) -> dict[str, Any] | None:
    """A LangChain message, as an object or as any of its dicts, in OpenAI's shape. None for anything else."""
    kind = _field(given, "type")
    if kind == "constructor" or (isinstance(kind, str) and _field(given, "content") is None):
        given = _field(given, "kwargs") or _field(given, "data") or given
        kind = _field(given, "type") or kind
    kind = kind.lower().removesuffix("messagechunk") if isinstance(kind, str) else ""
    role, content = _field(given, "role"), _field(given, "content")
    if content is None or not (kind == "chat" or (role is None and kind in _LANGCHAIN_ROLES)):
        return None
    message = {"role": _LANGCHAIN_ROLES.get(str(role or kind), role), "content": content}
    message |= {
        name: value for name in ("name", "id", "tool_call_id", "at", "metadata") if (value := _field(given, name))
    }
    calls = _field(given, "tool_calls")
    has_them = isinstance(content, list) and any(_field(block, "type") in _CALL_BLOCKS for block in content)
    if calls and isinstance(calls, list) and not has_them:
        message["tool_calls"] = [
            {
                "id": _field(call, "id"),
                "type": "function",
                "function": {"name": _field(call, "name"), "arguments": _arguments(_field(call, "args"))},
            }
            for call in calls
        ]
    return message


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else getattr(value, name, None)


def read(message: object) -> Message:
    fields = _plain(message)
    if not isinstance(fields, Mapping):
        raise InvalidInput(f"It is a {type(message).__name__}. {_SHAPE}")
    role = fields.get("role")
    if role is None and isinstance(fields.get("type"), str):  # an item of OpenAI's Responses API
        role = "tool" if _is_result(fields) else "assistant"
        return Message(role, _ORIGINS[role], _block_text(fields, _MAX_NESTING), fields)
    if not isinstance(role, str) or role not in _ORIGINS:
        raise InvalidInput(f"Its role is {role!r}, not one of {', '.join(_ORIGINS)}. A person's name goes in `name`.")
    if not fields.keys() & {"content", "tool_calls", "function_call", "refusal"}:
        raise InvalidInput(f"It has no `content`. {_SHAPE}")
    content = fields.get("content")
    calls = fields.get("tool_calls") or [fields.get("function_call")]
    if not isinstance(calls, list | tuple):
        raise InvalidInput("Its `tool_calls` must be a list.")
    parts = [_text(content, _MAX_NESTING), _text(fields.get("refusal"), 0), *(_call(call) for call in calls if call)]
    # Anthropic returns what tools said in the user's turn.
    if isinstance(content, list | tuple) and role == "user" and any(_is_result(_plain(block)) for block in content):
        role = "tool"
    return Message(role, _ORIGINS[role], "\n".join(filter(None, parts)), fields)


def _plain(value: Any) -> Any:
    return value.model_dump() if hasattr(value, "model_dump") else value


def _is_result(block: object) -> bool:
    return isinstance(block, Mapping) and str(block.get("type")).endswith(("tool_result", "_call_output"))


def _text(content: object, depth: int) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if depth and isinstance(block := _plain(content), Mapping):
        return _block_text(block, depth - 1)
    if depth and isinstance(content, list | tuple):
        return "\n".join(filter(None, (_text(block, depth - 1) for block in content)))
    raise InvalidInput(f"Its content holds a {type(content).__name__}. Content is a string, or a list of blocks.")


def _block_text(block: Mapping[str, Any], depth: int) -> str:
    kind = str(block.get("type", ""))
    if kind.endswith(("thinking", "reasoning")):
        return ""
    if kind.endswith(_CALL_BLOCKS):
        return _call(block)
    for field in ("text", "refusal", "output", "content"):
        if block.get(field) is not None:
            return _text(block[field], depth + 1) if depth else ""
    source = block.get("source")
    if isinstance(source, Mapping) and source.get("type") == "text":
        return _text(source.get("data"), 0)
    if not kind:
        raise InvalidInput("A block of its content has no `type` and no `text`.")
    return f"[{kind.removeprefix('input_').removesuffix('_url')}]"


def _call(call: object) -> str:
    fields = _plain(call)
    if isinstance(fields, Mapping):
        fields = _plain(fields.get("function") or fields.get("custom") or fields)
    if not isinstance(fields, Mapping):
        raise InvalidInput("A tool call must be a dict with a `name`.")
    arguments = fields.get("arguments", fields.get("input", fields.get("args", "")))
    return f"{fields.get('name') or 'tool'}({_arguments(arguments)})"


def _arguments(arguments: object) -> str:
    try:
        return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput("A tool call's arguments must be JSON.") from error
