"""Put our part into an agent's settings, or take it out, and leave the rest as it is."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from remanent.errors import InvalidInput
from remanent.journal.install.agents import AGENTS
from remanent.journal.install.hook_commands import is_ours, with_call, without_call

_SERVER = "remanent"
_OPENCODE_START_MILLISECONDS = 30_000
_GEMINI_CONTEXT = ["GEMINI.md", "AGENTS.md"]
# Codex gives a server only the variables that are named. Without these, it could open another store than the hooks.
_VARIABLES = [
    *(f"XDG_{name}_HOME" for name in ("DATA", "CONFIG", "CACHE", "STATE")),
    *(f"REMANENT_{name}" for name in ("STORE", "SPACE", "TOKEN", "PASSPHRASE", "KEY", "KEY_FILE", "MASK")),
    *(f"REMANENT_{name}" for name in ("MODEL_DIR", "EMBEDDER_KEY")),
]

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


def set_opencode_server(settings: Settings, server: list[str] | None) -> None:
    if server:
        entry = settings.setdefault("mcp", {}).setdefault(_SERVER, {"timeout": _OPENCODE_START_MILLISECONDS})
        entry.update(type="local", command=server)
    elif settings.get("mcp", {}).pop(_SERVER, None) is not None and not settings["mcp"]:
        del settings["mcp"]


def add_gemini_context(settings: Settings, wanted: bool) -> None:
    """Gemini reads AGENTS.md only if it is named. A list that the user has is left to them, once it names that."""
    names = settings.get("context", {}).get("fileName", _GEMINI_CONTEXT[0])
    if wanted and _GEMINI_CONTEXT[1] not in (names := [names] if isinstance(names, str) else names):
        settings.setdefault("context", {})["fileName"] = [*names, _GEMINI_CONTEXT[1]]
    elif not wanted and settings.get("context") == {"fileName": _GEMINI_CONTEXT}:
        del settings["context"]


def our_server(settings: Settings) -> str:
    """The program that starts it, or "" if it isn't registered."""
    servers = settings.get("mcpServers") or settings.get("mcp_servers", {})
    return str(
        servers.get(_SERVER, {}).get("command") or settings.get("mcp", {}).get(_SERVER, {}).get("command", [""])[0]
    )


def our_commands(settings: Settings) -> set[str]:
    groups = [group for groups in settings.get("hooks", {}).values() for group in groups]
    commands = (str(handler.get("command")) for group in groups for handler in group.get("hooks") or [group])
    return {command for command in commands if is_ours(command)}


def _edited(groups: list[Settings], change: Callable[[str], str]) -> list[Settings]:
    """With our commands changed, and gone if empty. A group is a handler or, for most agents, holds a list of them."""
    kept = []
    for group in groups:
        if inner := group.get("hooks"):
            kept += [{**group, "hooks": handlers}] if (handlers := _edited(inner, change)) else []
        elif not is_ours(group.get("command")):
            kept.append(group)
        elif command := change(group["command"]):
            kept.append({**group, "command": command})
    return kept


def set_hooks(settings: Settings, name: str, wanted: dict[str, Settings]) -> None:
    """`wanted` has our handler for each event. One that is there keeps all that the user gave it."""
    hooks = dict(settings.get("hooks", {}).items())
    for event in AGENTS[name].events:
        groups = hooks.get(event, [])
        if event not in wanted:
            new = _edited(groups, without_call)
        elif our_commands({"hooks": {event: groups}}):
            [command] = our_commands({"hooks": {event: [wanted[event]]}})
            new = _edited(groups, partial(with_call, new=command))
        else:
            new = [*groups, wanted[event]]
        if new:
            hooks[event] = new
        elif groups:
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
    block = block.replace("\n", _line_end(text))
    if block and block in text:
        return text
    rest = re.sub(ours, "", text)
    return rest + _gap_after(rest) + block if block else rest


def _gap_after(text: str) -> str:
    return _line_end(text) * (2 - text.endswith("\n")) if text else ""


def _statements(text: str) -> Iterator[tuple[str, Settings]]:
    """Each header, pair, comment or blank line of valid TOML, with what it says. A value may take several lines."""
    statement = ""
    for line in re.findall(r".*\n|.+", text):
        statement += line
        with suppress(tomllib.TOMLDecodeError):
            yield statement, tomllib.loads(statement)
            statement = ""


def with_server_table(text: str, server: list[str] | None) -> str:
    """In TOML, which `tomllib` can check but not write. Of a table that is there, only three keys are ours to set."""
    there = tomllib.loads(text).get("mcp_servers", {}).get(_SERVER)
    variables = [*(theirs := (there or {}).get("env_vars", [])), *(name for name in _VARIABLES if name not in theirs)]
    ours = {"command": server[0], "args": server[1:], "env_vars": variables} if server else {}
    pairs = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in ours.items())
    if there is None:
        changed = text + _gap_after(text) + f"[mcp_servers.{_SERVER}]\n{pairs}".replace("\n", _line_end(text))
        changed = changed if server else text
    elif server and ours.items() <= there.items():
        changed = text
    else:
        changed = _with_pairs(text, pairs.replace("\n", _line_end(text)))
    after = tomllib.loads(changed).get("mcp_servers", {}).get(_SERVER)
    if after != ((there or {}) | ours if server else None):
        raise ValueError(f"the server needs a table of its own, headed [mcp_servers.{_SERVER}]")
    return changed


def _with_pairs(text: str, pairs: str) -> str:
    """With these at the top of our table, in place of its command; with none, without the table and those within it."""
    kept: list[str] = []
    table = None
    for statement, said in _statements(text):
        if is_header := statement.lstrip().startswith("["):
            table = said.get("mcp_servers", {}).get(_SERVER)  # empty for ours; it has a key for one within it
        if table is None or not said or (pairs and table):
            kept.append(statement)
        elif pairs and is_header:
            kept.append(statement.rstrip() + _line_end(text) + pairs)
        elif pairs and said.keys().isdisjoint(("command", "args", "env_vars")):
            kept.append(statement)
        elif not pairs and kept and not kept[-1].strip():
            kept.pop()
    return "".join(kept)
