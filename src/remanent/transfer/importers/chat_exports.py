"""The data exports of ChatGPT and Claude.ai. Both are lists of conversations, in a file of the same name."""

from collections.abc import Iterator
from typing import Any

from remanent.transcripts.turns import mapping, mappings, string, texts
from remanent.transfer.importers import branches, notes, titles
from remanent.transfer.importers.citations import without_markers, without_widgets
from remanent.transfer.importers.items import Found, Item, Skip, accounted, filled, label, turn
from remanent.transfer.importers.times import Times

CLAUDE_LISTS = ("chat_messages", "memory_files", "docs")
_NOT_SPOKEN = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
_OF_CLAUDE = ("chat_messages", "conversations_memory", "project_memories", "prompt_template")


def is_chatgpt(value: dict[str, Any]) -> bool:
    return isinstance(value.get("mapping"), dict) and not value.keys().isdisjoint(
        ("current_node", "create_time", "title")
    )


def chatgpt(conversation: dict[str, Any], times: Times) -> Found:
    thread = label(conversation.get("conversation_id") or conversation.get("id"))
    title = string(conversation.get("title"))
    about = filled(title=title)

    def node(fields: dict[str, Any]) -> branches.Node:
        message = fields.get("message")
        return branches.Node(
            label(fields.get("parent")), times.read_or_none(mapping(message).get("create_time")), message
        )

    def read(id: str, message: dict[str, Any], at: str | None) -> Found:
        role = string(mapping(message.get("author")).get("role")).strip().lower()
        content = mapping(message.get("content"))
        recipient, text = message.get("recipient") or "all", _chatgpt_text(content)
        if conversation.get("is_do_not_remember"):
            yield Skip("marked not to be remembered")
        elif recipient == "bio" and role == "assistant":
            yield Item(text, at=at, id=id, metadata=about)
        elif role not in ("user", "assistant") or recipient != "all":
            yield Skip("system or tool message")
        elif content.get("content_type") in _NOT_SPOKEN or _is_hidden(message):
            yield Skip("reasoning or hidden context")
        else:
            yield without_markers(turn(text, role, thread or title or None, at, id=thread and id, metadata=about))

    nodes = {id: node(mapping(fields)) for id, fields in conversation["mapping"].items()}
    started = times.read_or_none(conversation.get("create_time"))
    return branches.read(nodes, conversation.get("current_node"), read, started, thread)


def _is_hidden(message: dict[str, Any]) -> bool:
    return bool(mapping(message.get("metadata")).get("is_visually_hidden_from_conversation"))


def _chatgpt_text(content: dict[str, Any]) -> str:
    parts = content["parts"] if isinstance(content.get("parts"), list) else [content]
    return without_widgets(
        "\n".join(filter(None, (string(part) or string(mapping(part).get("text")) for part in parts)))
    )


def is_claude(value: dict[str, Any]) -> bool:
    return not value.keys().isdisjoint(_OF_CLAUDE) or bool(mappings(value.get("memory_files")))


def claude(value: dict[str, Any], times: Times) -> Found:
    """A conversation, a project, or what Claude remembers."""
    thread, title = label(value.get("uuid")), string(value.get("name"))
    about = filled(title=title)

    def read(_: str, message: dict[str, Any], at: str | None) -> Found:
        sender = string(message.get("sender")).strip().lower()
        # Where there are blocks, `text` also holds the reasoning, and stand-ins for tool calls.
        blocks = mappings(message.get("content"))
        text = "\n\n".join(filter(None, texts(blocks))) if blocks else string(message.get("text"))
        speaker, id = "user" if sender == "human" else sender or None, label(message.get("uuid"))
        yield turn(text, speaker, thread or title or None, at, id=thread and id, metadata=about)
        # A file that was read as text is in both lists.
        attached = max(len(mappings(message.get(name))) for name in ("attachments", "files"))
        yield from [Skip("attachment")] * attached

    for found, written in _claude_documents(value, times):
        at = times.read_or_none(written)
        for each in found:
            yield each if isinstance(each, Skip) else each._replace(at=each.at or at, metadata=each.metadata or about)
    nodes = branches.nodes_of(
        value.get("chat_messages"),
        "uuid",
        "parent_message_uuid",
        lambda each: times.read_or_none(each.get("created_at")),
    )
    started = times.read_or_none(value.get("created_at"))
    yield from branches.read(nodes, value.get("current_leaf_message_uuid"), read, started, thread)


def _claude_documents(value: dict[str, Any], times: Times) -> Iterator[tuple[Found, object]]:
    def lines(text: object) -> Iterator[str]:
        return iter(string(text).splitlines())

    for memory in (value.get("conversations_memory"), *mapping(value.get("project_memories")).values()):
        yield notes.read(lines(memory), times), value.get("updated_at")
    for field in ("description", "prompt_template"):
        yield notes.read(lines(value.get(field)), times), value.get("created_at")
    for document in mappings(value.get("docs")):
        name = string(document.get("filename"))
        found = notes.read(lines(document.get("content")), times, title=titles.title_of(name, {}))
        yield accounted(found, name), document.get("created_at")
    for file in mappings(value.get("memory_files")):
        name = string(file.get("path")).strip("/") or "memory"
        found = notes.read_page(lines(file.get("content")), name, times)
        yield accounted(found, name), file.get("updated_at") or file.get("created_at")
