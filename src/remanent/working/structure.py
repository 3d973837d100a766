"""The structure of chat messages: what in them is text, what is opaque, and which calls they make and answer."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from typing import Any

from remanent import inputs, messages
from remanent.errors import InvalidInput
from remanent.text.fence import without_fenced
from remanent.text.tokens import clip, count_tokens
from remanent.working.values import Message

SYSTEM_ROLES = ("system", "developer")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
_NAMES = frozenset({"type", "role", "id", "call_id", "tool_call_id", "tool_use_id", "file_id", "status"})
_SEALS = frozenset({"signature", "thought_signature", "encrypted_content", "encrypted_index"})
_FORMATS = frozenset({"name", "at", "media_type", "mimeType", "format", "detail"})
_ARGUMENTS = ("input", "arguments")
_TOKENS_PER_MESSAGE = 4
_TOKENS_PER_ATTACHMENT = 1600  # about the most that providers charge for an image
_CUT = " [cut to fit]"


def plain(value: Any, depth: int = 2 * inputs.MAX_DEPTH) -> Any:
    """A copy that JSON can hold. SDK objects become what their SDK would send."""
    if value is None or isinstance(value, str | int | float):
        return value
    if not depth:
        raise InvalidInput(f"It is nested deeper than {2 * inputs.MAX_DEPTH}. Flatten it.")
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: plain(inner, depth - 1) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner, depth - 1) for inner in value]
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "model_dump"):
        unsent = getattr(value, "__api_exclude__", None)
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=unsent, warnings=False)
    raise InvalidInput(f"It holds a {type(value).__name__} that JSON can't. Use strings, numbers, lists and dicts.")


def read(message: Any) -> messages.Message:
    """Who said it, and its text without what only repeats other messages: our blocks, and a provider's summary."""
    if isinstance(message, dict) and isinstance(content := message.get("content"), list):
        message = {**message, "content": [block for block in content if _type(block) != "compaction"]}
    try:
        said = messages.read(message)
    except InvalidInput:
        # The Responses API has many kinds of item, and gains more. One without text that we can find is still kept.
        if not isinstance(message, dict) or "role" in message or not message.keys() & {"type", "id"}:
            raise
        said = messages.read({"role": "tool" if results(message) else "assistant", "content": ""})
    return said._replace(text=without_fenced(said.text), fields=message)


def _type(block: Any) -> str:
    return str(block.get("type", "")) if isinstance(block, dict) else ""


def _is_signed(block: Message) -> bool:
    return _type(block) in _THOUGHTS or (_type(block) == "compaction" and any(map(block.get, _SEALS)))


def _is_attachment(block: Message, key: str) -> bool:
    if not isinstance(value := block[key], str):
        return False
    if key == "data":
        return _type(block) == "base64" or bool(block.keys() & {"format", "transcript", "mimeType"})
    if key == "result":
        return _type(block) == "image_generation_call"
    return key == "file_data" or (key in ("url", "image_url") and value.startswith("data:"))


def masked(value: Any, mask_data: Callable[[Any], Any]) -> Any:
    """Secrets are masked, except in what a provider would refuse if it were altered."""
    if isinstance(value, list):
        return [masked(inner, mask_data) for inner in value]
    if not isinstance(value, dict):
        return mask_data(value)
    if _is_signed(value):
        return value
    copy = {}
    for key, inner in value.items():
        if isinstance(inner, str) and (key in _NAMES or key in _SEALS or _is_attachment(value, key)):
            copy[key] = inner
        elif key in _ARGUMENTS:
            copy[key] = _masked_arguments(inner, mask_data)
        elif key in ("content", "text") or (isinstance(inner, list | dict) and key != "metadata"):
            copy[key] = masked(inner, mask_data)
        else:
            copy |= mask_data({key: inner})
    return copy


def _masked_arguments(arguments: Any, mask_data: Callable[[Any], Any]) -> Any:
    if not isinstance(arguments, str):
        return mask_data(arguments)
    try:
        parsed = plain(json.loads(arguments))
    except (ValueError, RecursionError):
        return mask_data(arguments)
    return arguments if (safe := mask_data(parsed)) == parsed else json.dumps(safe, ensure_ascii=False)


def blocks(message: Message, field: str) -> list[Message]:
    found = message.get(field)
    return [block for block in found if isinstance(block, dict)] if isinstance(found, list) else []


def calls(message: Message) -> set[str]:
    """The ids of the tool calls that a message makes."""
    uses = [block for block in blocks(message, "content") if _type(block).endswith("tool_use")]
    ids = [block.get("id") for block in (*blocks(message, "tool_calls"), *uses)]
    return {str(id) for id in (*ids, _type(message).endswith("_call") and message.get("call_id")) if id}


def results(message: Message) -> set[str]:
    """The ids of the tool calls that a message answers."""
    ids = [message.get("tool_call_id"), *(block.get("tool_use_id") for block in blocks(message, "content"))]
    return {str(id) for id in (*ids, _type(message).endswith("_output") and message.get("call_id")) if id}


def belong_together(earlier: Message, later: Message) -> bool:
    """Whether a window must not begin between two neighbours."""
    answers = later.get("role") in ("tool", "function") or bool(results(later) - calls(later))
    return answers or _type(earlier) == "reasoning" or bool(calls(earlier) and "role" not in earlier and calls(later))


def sendable(message: Message) -> Message:
    """Without the fields that are for Remanent, or that only a reply has."""
    if "role" not in message:
        return message
    if "stop_reason" in message:
        return {"role": message["role"], "content": message.get("content")}
    ours = ("at", "metadata") if "type" in message else ("at", "metadata", "id")
    return {key: value for key, value in message.items() if key not in ours}


def _strings(value: Any, signed: bool = False) -> Iterator[tuple[Any, Any, bool]]:
    """Each string's holder and key, and whether it is in a signed block."""
    signed = signed or (isinstance(value, dict) and _is_signed(value))
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(inner, dict | list):
            yield from _strings(inner, signed)
        elif inner is not None:
            yield value, key, signed


def free_strings(message: Message) -> Iterator[tuple[Any, Any]]:
    """The holder and key of each string that may have anyone's words: no id, kind, seal or attachment."""
    for holder, key, _ in _strings(message):
        if isinstance(holder[key], str) and key not in _NAMES | _SEALS | _FORMATS and not _is_attached(holder, key):
            yield holder, key


def attachments(message: Message) -> list[str]:
    return [holder[key] for holder, key, _ in _strings(message) if _is_attached(holder, key)]


def _is_attached(holder: Any, key: Any) -> bool:
    """Whether this is an image or a file, given inline or by its address."""
    if not isinstance(holder, dict) or not isinstance(holder[key], str):
        return False
    is_image_url = key == "url" and holder.keys() <= {"type", "url", "detail"}
    return is_image_url or key in ("image_url", "file_id") or _is_attachment(holder, key)


def tokens(message: Message) -> int:
    total = _TOKENS_PER_MESSAGE
    for holder, key, _ in _strings(message):
        if _is_attached(holder, key):
            total += _TOKENS_PER_ATTACHMENT
        elif key not in _SEALS and key != "role":
            total += count_tokens(str(holder[key])) + (0 if key in ("content", "text") else 2)
    return total


def shorten(group: list[Message], budget: int) -> None:
    """Cut the longest texts, in place, until the messages fit or there is nothing more to cut."""
    texts = [
        (count_tokens(holder[key]), holder, key)
        for holder, key, signed in _strings(group)
        if not signed and key in ("content", "text", "output") and isinstance(holder[key], str)
    ]
    room = budget - sum(map(tokens, group)) + sum(size for size, _, _ in texts)
    for done, (size, holder, key) in enumerate(sorted(texts, key=lambda text: text[0])):
        if size > (share := room // (len(texts) - done)):
            holder[key] = clip(holder[key], share - count_tokens(_CUT)) + _CUT
        room -= count_tokens(holder[key])
