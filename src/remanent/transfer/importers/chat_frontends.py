"""The JSON exports of LibreChat and Open WebUI, which front any model."""

import re
from collections.abc import Iterator
from typing import Any

from remanent.transcripts.turns import mapping, mappings, string
from remanent.transfer.importers import branches
from remanent.transfer.importers.citations import without_markers
from remanent.transfer.importers.items import Found, Skip, filled, label, turn
from remanent.transfer.importers.rows import Rows
from remanent.transfer.importers.times import Times

LIBRECHAT_LISTS = ("messages", "messagesTree")
# Both keep a model's reasoning and tool calls inside its reply, and fold them away on screen.
_FOLDED = re.compile(
    r'<details\s+type="(?:reasoning|tool_calls|code_interpreter)".*?(?:</details>|\Z)'
    r"|\A\s*<think>.*?(?:</think>|\Z)|\A\s*:::thinking.*?(?::::|\Z)",
    re.DOTALL,
)


def is_librechat(value: dict[str, Any]) -> bool:
    return any("isCreatedByUser" in each for name in LIBRECHAT_LISTS for each in mappings(value.get(name))[:1])


def librechat(conversation: dict[str, Any], times: Times) -> Found:
    thread, title = label(conversation.get("conversationId")), string(conversation.get("title"))
    rows = Rows(times, None, conversation)

    def read(_: str, message: dict[str, Any], at: str | None) -> Found:
        if message.get("error"):
            yield Skip("error message")
            return
        is_users = str(message.get("isCreatedByUser")).lower() == "true"
        text = _text(message.get("content")) or string(message.get("text"))
        about = filled(title=title, model=None if is_users else label(message.get("model") or message.get("sender")))
        item = turn(
            text if is_users else _FOLDED.sub("", text).strip(),
            "user" if is_users else "assistant",
            thread or title or None,
            at,
            metadata=about,
            id=thread and label(message.get("messageId")),
            key=f"{thread or title}\n{is_users}",
        )
        yield without_markers(item._replace(former=rows.identity(message)))
        yield from [Skip("attachment")] * len(mappings(message.get("files")))

    listed = list(_flattened([each for name in LIBRECHAT_LISTS for each in _listed(conversation.get(name))]))
    nodes = branches.nodes_of(
        listed, "messageId", "parentMessageId", lambda each: times.read_or_none(each.get("createdAt"))
    )
    # A message has no time if it was sent since the page was loaded, and so is the newest.
    leaf = next((id for id in branches.leaves(nodes) if nodes[id].at is None), None)
    return branches.read(nodes, leaf, read, None, thread)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _flattened(messages: list[Any]) -> Iterator[Any]:
    """A recursive export nests each message in the one before."""
    waiting = messages[::-1]
    while waiting:
        yield (message := waiting.pop())
        waiting += reversed(mappings(mapping(message).get("children")))


def _text(content: object) -> str:
    parts = (part.get("text") for part in mappings(content) if part.get("type") == "text")
    return string(content) or "\n\n".join(filter(None, (string(mapping(part).get("value", part)) for part in parts)))


def is_open_webui(value: dict[str, Any]) -> bool:
    chat = mapping(value.get("chat"))
    is_tree = isinstance(mapping((chat or value).get("history")).get("messages"), dict)
    return is_tree or ("models" in chat and isinstance(chat.get("messages"), list))


def open_webui(value: dict[str, Any], times: Times) -> Found:
    chat = mapping(value.get("chat")) or value
    history, title = mapping(chat.get("history")), string(value.get("title") or chat.get("title"))
    thread = label(value.get("id")) or label(chat.get("id"))

    def read(_: str, message: dict[str, Any], at: str | None) -> Found:
        role, text = string(message.get("role")).strip().lower(), _text(message.get("content"))
        if role not in ("user", "assistant"):
            yield Skip("system or tool message")
            return
        about = filled(title=title, model=label(message.get("model")))
        text = text if role == "user" else _FOLDED.sub("", text).strip()
        # Importing a chat into Open WebUI gives it a new id, but its messages keep theirs.
        key = f"{label(message.get('id')) or thread}\n{role}\n{at}"
        yield without_markers(turn(text, role, thread or title or None, at, metadata=about, key=key))
        yield from [Skip("attachment")] * len(mappings(message.get("files")))

    tree = [{"id": id} | mapping(message) for id, message in mapping(history.get("messages")).items()]
    nodes = branches.nodes_of(
        tree or chat.get("messages"), "id", "parentId", lambda each: times.read_or_none(each.get("timestamp"))
    )
    started = times.read_or_none(value.get("created_at") or chat.get("timestamp"))
    return branches.read(nodes, history.get("currentId"), read, started, thread)
