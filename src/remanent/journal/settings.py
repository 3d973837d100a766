"""Put our part into an agent's settings, or take it out, and leave the rest as it is."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from remanent.errors import InvalidInput
from remanent.journal.agents import AGENTS

OUR_HOOK = rf"""remanent(?:\.exe)?['"]? hook (?:{"|".join(AGENTS)})\b"""
_SERVER = "remanent"
_OUR_TABLE = r"(?m)(?:(?<=\n)\r?\n)?^\[mcp_servers\.remanent(?:\.\w+)?\].*\n?(?:[^\[#\r\n].*\n?)*"

Settings = dict[str, Any]


def read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        raise InvalidInput(f"{path} can't be read: {error}. Make it a readable file, in UTF-8.") from error


@contextmanager
def understood(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InvalidInput(
            f"{path} isn't laid out as expected: {error}. Correct it, taking out any comments in JSON."
        ) from error


def in_json(change: Callable[[Settings], None]) -> Callable[[str], str]:
    def changed(text: str) -> str:
        settings = json.loads(text.strip() or "{}")
        change(settings)
        if settings == json.loads(text.strip() or "{}"):
            return text
        indent = re.search(r"\n([ \t]+)", text)
        laid_out = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        return laid_out.replace("\n", _line_end(text)) if settings else ""

    return changed


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def set_server(settings: Settings, server: list[str] | None) -> None:
    if server:
        settings.setdefault("mcpServers", {}).setdefault(_SERVER, {}).update(command=server[0], args=server[1:])
    elif settings.get("mcpServers", {}).pop(_SERVER, None) is not None and not settings["mcpServers"]:
        del settings["mcpServers"]


def our_server(settings: Settings) -> str:
    """The program that starts it, or "" if it isn't registered."""
    servers = settings.get("mcpServers") or settings.get("mcp_servers", {})
    return str(servers.get(_SERVER, {}).get("command", ""))


def our_commands(settings: Settings) -> set[str]:
    groups = [group for groups in settings.get("hooks", {}).values() for group in groups]
    commands = (str(handler.get("command")) for group in groups for handler in group.get("hooks") or [group])
    return {command for command in commands if re.search(OUR_HOOK, command)}


def _without_ours(groups: list[Settings]) -> list[Settings]:
    """A group is a handler or, for most agents, holds a list of them."""
    kept = []
    for group in groups:
        if inner := group.get("hooks"):
            kept += [{**group, "hooks": others}] if (others := _without_ours(inner)) else []
        elif not re.search(OUR_HOOK, str(group.get("command"))):
            kept.append(group)
    return kept


def set_hooks(settings: Settings, name: str, wanted: dict[str, Settings]) -> None:
    """`wanted` has our handler for each event."""
    hooks = dict(settings.get("hooks", {}).items())
    for event in AGENTS[name].events:
        groups, ours = hooks.get(event, []), [wanted[event]] if event in wanted else []
        others = _without_ours(groups)
        if [group for group in groups if group not in others] != ours:
            hooks[event] = others + ours
            if not hooks[event]:
                del hooks[event]
    if hooks:
        if name == "cursor":
            settings.setdefault("version", 1)
        settings["hooks"] = hooks
    elif settings.get("hooks"):
        del settings["hooks"]
        if settings == {"version": 1}:
            settings.clear()


def with_block(text: str, ours: str, block: str) -> str:
    """With this block at the end in place of our last one, unless it is there already."""
    end = _line_end(text)
    block = block.replace("\n", end)
    if block and block in text:
        return text
    rest = re.sub(ours, "", text)
    return rest + (end * (2 - rest.endswith("\n")) if rest and block else "") + block


def with_server_table(text: str, server: list[str] | None) -> str:
    """In TOML, which `tomllib` can check but not write."""
    table = ""
    if server:
        command, arguments = (json.dumps(each, ensure_ascii=False) for each in (server[0], server[1:]))
        table = f"[mcp_servers.{_SERVER}]\ncommand = {command}\nargs = {arguments}\n"
    changed = with_block(text, _OUR_TABLE, table)
    tomllib.loads(changed)
    return changed
