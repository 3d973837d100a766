"""Telegram Desktop's JSON export, of one chat or of a whole account."""

from typing import Any

from remanent.transcripts.turns import mapping, string
from remanent.transfer.importers.items import Found, Skip, filled, label, person, turn
from remanent.transfer.importers.times import Times

_MEDIA = ("photo", "file", "media_type", "poll", "location_information", "contact_information")


def is_telegram(value: dict[str, Any]) -> bool:
    is_typed = value.get("type") in ("message", "service", "unsupported") and value.keys() >= {"id", "text"}
    return is_typed and not value.keys().isdisjoint(("from_id", "actor_id", "text_entities", "date_unixtime"))


def read(message: dict[str, Any], chat: dict[str, Any], times: Times) -> Found:
    given = message.get("text")
    parts = given if isinstance(given, list) else [given]
    text = "".join(string(part) or _entity(mapping(part)) for part in parts).strip()
    # `date` is in the zone of the computer that made the export, which the file doesn't name.
    at = times.read_or_none(message.get("date_unixtime")) or times.read_or_none(message.get("date"))
    if message["type"] != "message" or chat.get("type") == "verification_codes":
        yield Skip("system message")
    elif not text and any(name in message for name in _MEDIA):
        yield Skip("media")
    else:
        name, id = label(chat.get("name")), label(chat.get("id"))
        name = name or ("Saved Messages" if chat.get("type") == "saved_messages" else "Telegram")
        speaker, about = _speaker(message, chat)
        thread = f"{name} ({id})" if id else name  # two chats may have one name
        yield turn(text, speaker, thread, at, metadata=about, key=f"telegram\n{id}\n{message['id']}")


def _entity(part: dict[str, Any]) -> str:
    text, link = string(part.get("text")), string(part.get("href"))
    return f"{text} ({link})" if link and link != text else text


def _speaker(message: dict[str, Any], chat: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    sender = person(message.get("from") or message.get("from_id"))  # a deleted account has no name
    if "forwarded_from" in message:
        return person(message["forwarded_from"]), {"forwarded_by": sender}
    if chat.get("type") == "bot_chat" and message.get("from_id") == f"user{chat.get('id')}":
        return "assistant", filled(name=sender)
    return sender, {}
