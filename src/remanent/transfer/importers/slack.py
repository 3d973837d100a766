"""Slack's export: a folder for each channel with a file for each day, beside lists of the users and the channels."""

import html
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from remanent.transcripts.turns import mapping, mappings, string
from remanent.transfer.importers import json_stream
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Found, Skip, filled, label, person, turn
from remanent.transfer.importers.times import Times

_USERS = ("users.json", "org_users.json")
_CHANNELS = ("channels.json", "groups.json")
_DIRECT = ("dms.json", "mpims.json")
_OTHER_LISTS = ("integration_logs.json", "canvases.json", "file_conversations.json", "lists.json")
_SPOKEN = (None, "", "bot_message", "me_message", "thread_broadcast", "reply_broadcast", "file_share", "file_comment")
_TIMESTAMP = re.compile(r"\d{9,10}\.\d+")
_MARKUP = re.compile(r"<([@#!]?)([^<>|\s]+)(?:\|([^<>]*))?>")
_ESCAPE = re.compile(r"&(?:amp|lt|gt);")


def is_slack(value: dict[str, Any]) -> bool:
    is_message = value.get("type") == "message" or not value.keys().isdisjoint(("user_profile", "client_msg_id"))
    is_sent = not value.keys().isdisjoint(("user", "bot_id", "subtype"))
    return is_message and is_sent and bool(_TIMESTAMP.fullmatch(str(value.get("ts")).strip()))


def is_list(file: File, files: Mapping[str, File]) -> bool:
    """Whether it is one of the files beside an export's channels, which hold no messages."""
    root = file.name[: -len(file.path.name)]
    is_export = all(any(root + name in files for name in names) for names in (_USERS, _CHANNELS + _DIRECT))
    return is_export and file.path.name in (*_USERS, *_CHANNELS, *_DIRECT, *_OTHER_LISTS)


def root_of(file: File) -> str:
    """The folder that holds a day's channel."""
    return "".join(f"{part}/" for part in file.name.split("/")[:-2])


class Workspace:
    """The names that ids stand for."""

    def __init__(self, files: Mapping[str, File], root: str) -> None:
        def listed(names: tuple[str, ...]) -> list[dict[str, Any]]:
            found = (entry for name in names if root + name in files for entry in json_stream.read(files[root + name]))
            return mappings([entry.value for entry in found if isinstance(entry, json_stream.Entry)])

        users = listed(_USERS)
        namesakes = Counter(map(_name, users))
        self._bots = {label(user.get("id")) for user in users if user.get("is_bot")} | {"USLACKBOT"}
        self._names = {
            label(user.get("id")): name if namesakes[name] == 1 else f"{name} ({user.get('name') or user.get('id')})"
            for user in users
            if (name := _name(user))
        }
        self._names |= {label(each.get("id")): string(each.get("name")) for each in listed(_CHANNELS)}
        self._direct = {
            label(each.get("name") or each.get("id")): ", ".join(
                self._names.get(label(id)) or str(id) for id in members
            )
            for each in listed(_DIRECT)
            if isinstance(members := each.get("members"), list)
        }

    def read(self, message: dict[str, Any], folder: str, times: Times) -> Found:
        text = string(message.get("text")).strip() or "\n".join(
            string(each.get("text") or each.get("fallback")) for each in mappings(message.get("attachments"))
        )
        if message.get("subtype") not in _SPOKEN:
            yield Skip("system message")
            return
        if not text.strip() and message.get("files"):
            yield Skip("media")
            return
        user, sent = label(message.get("user")), str(message["ts"]).strip()
        name = (
            self._names.get(user)
            or _name({"profile": message.get("user_profile")})
            or message.get("username")
            or mapping(message.get("bot_profile")).get("name")
        )
        # An app that posts for a person gives its `bot_id` too.
        is_bot = user in self._bots or message.get("subtype") == "bot_message" or not user
        is_bot = is_bot or (bool(message.get("bot_id")) and user not in self._names)
        parent, channel = label(message.get("thread_ts")), label(message.get("channel"))  # only the API gives a channel
        item = turn(
            text,
            "assistant" if is_bot else person(name or user),
            channel or self._direct.get(folder) or f"#{folder}",
            times.read_or_none(sent),
            metadata=filled(name=label(name) if is_bot else None, thread_ts=parent),
            key=f"slack\n{user}\n{sent}",
        )
        yield item.reworded(_ESCAPE.sub(lambda escape: html.unescape(escape[0]), _MARKUP.sub(self._shown, text)))

    def _shown(self, markup: re.Match[str]) -> str:
        sign, target, shown = markup.groups()
        if sign == "!":  # @here, a group, or a date
            return shown or f"@{target}"
        if sign:
            return sign + (self._names.get(target) or shown or target)
        return target if not shown else shown if shown in target else f"{shown} ({target})"


def _name(user: dict[str, Any]) -> str:
    profile = mapping(user.get("profile"))
    names = profile.get("real_name"), user.get("real_name"), profile.get("display_name"), user.get("name")
    return next(filter(None, map(label, names)), "")
