"""Leave out the thinking blocks that Claude would refuse.

A block is bound to its prefix: the system prompt, the tools and the messages that were sent when it was written. So a
digest of that prefix is noted for each block, and the block is sent again only after the same prefix.
"""

import json
from collections.abc import Hashable, Iterable, Sequence
from hashlib import blake2b
from typing import Any

from remanent.working.recent import Recent
from remanent.working.structure import blocks
from remanent.working.values import Message

_prefixes = Recent[bytes](50_000)
_IN_PLACE_OF_THINKING = {"type": "text", "text": "(No reply.)"}  # a message may not be empty


def signature(block: Any) -> str:
    """Empty for anything but a thinking block, in Anthropic's shape or in one of LangChain's."""
    kind = block.get("type") if isinstance(block, dict) else None
    if kind in ("thinking", "redacted_thinking"):
        return str(block.get("signature") or block.get("data") or "")
    holder = (
        block.get("extras" if kind == "reasoning" else kind) if kind in ("reasoning", "reasoning_content") else None
    )
    return str(holder.get("signature") or "") if isinstance(holder, dict) else ""


def signatures(messages: Iterable[Message]) -> list[str]:
    return [found for message in messages for block in blocks(message, "content") if (found := signature(block))]


def opening(*preamble: object) -> bytes:
    """The prefix of a request with this system prompt and these tools, before any message."""
    return _extended(b"", preamble)


def bind(owner: Hashable, prefix: bytes, messages: Sequence[Message]) -> None:
    """Note that these messages were written after `prefix`."""
    for message in messages:
        for each in signatures([message]):
            _prefixes.put(_key(owner, each), prefix)
        prefix = _extended(prefix, message)


def valid(
    owner: Hashable, prefix: bytes, messages: Sequence[Message], *, keep_unknown: bool = False
) -> tuple[list[Message], bytes]:
    """The messages without the blocks whose prefix has changed, and the prefix that they make for the next reply."""
    kept = []
    for message in messages:
        allowed = (prefix, None) if keep_unknown else (prefix,)
        if stale := {each for each in signatures([message]) if _prefixes.get(_key(owner, each)) not in allowed}:
            content = [block for block in message["content"] if signature(block) not in stale]
            message, keep_unknown = {**message, "content": content or [dict(_IN_PLACE_OF_THINKING)]}, False
        kept.append(message)
        prefix = _extended(prefix, message)
    return kept, prefix


def _key(owner: Hashable, signed: str) -> Hashable:
    return owner, blake2b(signed.encode(errors="replace"), digest_size=16).digest()  # it holds the whole thought


def _extended(prefix: bytes, value: object) -> bytes:
    text = json.dumps(_without_cache_marks(value, depth=4), sort_keys=True, default=str)
    return blake2b(prefix + text.encode(), digest_size=16).digest()


def _without_cache_marks(value: Any, depth: int) -> Any:
    """Callers move them from one request to the next, and they are no part of the prefix."""
    if depth and isinstance(value, dict):
        return {key: _without_cache_marks(inner, depth - 1) for key, inner in value.items() if key != "cache_control"}
    return (
        [_without_cache_marks(each, depth - 1) for each in value]
        if depth and isinstance(value, list | tuple)
        else value
    )
