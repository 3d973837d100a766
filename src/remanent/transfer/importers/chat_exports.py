"""The data exports of ChatGPT and Claude.ai. Both are lists of conversations, in a file of the same name."""

import re
from collections.abc import Iterator
from typing import Any

from remanent.transcripts.turns import mapping, mappings, string, texts
from remanent.transfer.importers import notes
from remanent.transfer.importers.items import Found, Item, Skip, filled, label, turn
from remanent.transfer.importers.times import Times

_NOT_SPOKEN = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
_CITATION = re.compile("\ue200([^\ue200\ue201]*)\ue201")
_ENTITY = re.compile(r'entity\ue202\["[^"]*", ?"([^"]*)"')


def is_chatgpt(value: dict[str, Any]) -> bool:
    return isinstance(value.get("mapping"), dict) and not value.keys().isdisjoint(
        ("current_node", "create_time", "title")
    )


def chatgpt(conversation: dict[str, Any], times: Times) -> Found:
    thread = label(conversation.get("conversation_id") or conversation.get("id"))
    title = string(conversation.get("title"))
    where = f"conversation {thread or 'without an id'}"
    nodes = {id: mapping(node) for id, node in conversation["mapping"].items()}
    shown = _shown_branch(nodes, label(conversation.get("current_node")), times)
    for id in nodes.keys() - shown:
        if nodes[id].get("message"):
            yield Skip("edited or regenerated since", where)
    at = times.read_or_none(conversation.get("create_time"))
    for id in shown:
        if not (message := mapping(nodes[id].get("message"))):
            continue
        at = times.read_or_none(message.get("create_time")) or at
        role = string(mapping(message.get("author")).get("role")).strip().lower()
        content = mapping(message.get("content"))
        recipient, text = message.get("recipient") or "all", _chatgpt_text(content)
        if conversation.get("is_do_not_remember"):
            yield Skip("marked not to be remembered", where)
        elif recipient == "bio" and role == "assistant":
            yield Item(text, at=at, id=id, metadata=filled(title=title))
        elif role not in ("user", "assistant") or recipient != "all":
            yield Skip("system or tool message", where)
        elif content.get("content_type") in _NOT_SPOKEN or _is_hidden(message):
            yield Skip("reasoning or hidden context", where)
        else:
            yield turn(text, role, thread or title or None, at, id=id if thread else None, metadata=filled(title=title))


def _is_hidden(message: dict[str, Any]) -> bool:
    return bool(mapping(message.get("metadata")).get("is_visually_hidden_from_conversation"))


def _shown_branch(nodes: dict[str, dict[str, Any]], last: str | None, times: Times) -> list[str]:
    """The ids from the root to the node on screen, or else to the newest leaf. Recent exports have no `children`."""
    if last not in nodes:
        parents = {label(node.get("parent")) for node in nodes.values()}
        leaves = [id for id in reversed(nodes) if id not in parents]
        said = {id: times.read_or_none(mapping(nodes[id].get("message")).get("create_time")) or "" for id in leaves}
        last = max(said, key=said.__getitem__, default=None)
    branch: dict[str, None] = {}
    while last is not None and last in nodes and last not in branch:
        branch[last] = None
        last = label(nodes[last].get("parent"))
    return list(reversed(branch))


def _chatgpt_text(content: dict[str, Any]) -> str:
    parts = content["parts"] if isinstance(content.get("parts"), list) else [content]
    text = "\n".join(filter(None, (string(part) or string(mapping(part).get("text")) for part in parts)))
    # Private-use characters enclose what the web page draws as a citation, or as a linked name.
    return _CITATION.sub(lambda cited: named[1] if (named := _ENTITY.match(cited[1])) else "", text)


def is_claude(value: dict[str, Any]) -> bool:
    return not value.keys().isdisjoint(("chat_messages", "conversations_memory", "project_memories", "prompt_template"))


def claude(value: dict[str, Any], times: Times) -> Found:
    """A conversation, a project, or what Claude remembers."""
    thread, title = label(value.get("uuid")), string(value.get("name"))
    at = times.read_or_none(value.get("created_at"))
    for document, written in _claude_documents(value):
        for note in notes.read(iter(document.splitlines()), times):
            yield note._replace(at=note.at or times.read_or_none(written), metadata=filled(title=title))
    for message in mappings(value.get("chat_messages")):
        at = times.read_or_none(message.get("created_at")) or at
        sender = string(message.get("sender")).strip().lower()
        # Where there are blocks, `text` also holds the reasoning, and stand-ins for tool calls.
        blocks = mappings(message.get("content"))
        text = "\n\n".join(filter(None, texts(blocks))) if blocks else string(message.get("text"))
        speaker, id = "user" if sender == "human" else sender or None, label(message.get("uuid"))
        yield turn(text, speaker, thread or title or None, at, id=thread and id, metadata=filled(title=title))
        for _ in mappings(message.get("attachments")):
            yield Skip("attachment", f"conversation {thread}")


def _claude_documents(value: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for memory in (value.get("conversations_memory"), *mapping(value.get("project_memories")).values()):
        yield string(memory), value.get("updated_at")
    yield string(value.get("prompt_template")), value.get("created_at")
    for document in mappings(value.get("docs")):
        yield string(document.get("content")), document.get("created_at")
