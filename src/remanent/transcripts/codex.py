"""The lines of a Codex rollout. Speech comes from its events: its `response_item` messages hold injected context."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from remanent.text.fence import without_harness
from remanent.transcripts.turns import Call, Role, Task, Turn, mapping, mappings, moment, string, texts

_SPEAKERS: dict[str, Role] = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"
_SCRIPTED_COMMAND = r"""exec_command\(\{\s*"?cmd"?:\s*("(?:[^"\\]|\\.)*")"""
_EXIT_CODE = r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)$"


def recognises(line: dict[str, Any]) -> bool:
    return "payload" in line and line.get("type") in ("session_meta", "event_msg", "response_item", "turn_context")


def session_of(line: dict[str, Any]) -> str:
    return string(mapping(line["payload"]).get("id")) if line["type"] == "session_meta" else ""


def folder_of(line: dict[str, Any]) -> str:
    return string(mapping(line["payload"]).get("cwd")) if line["type"] in ("session_meta", "turn_context") else ""


def turns(line: dict[str, Any], session: str) -> Iterator[Turn]:
    payload, at = mapping(line["payload"]), moment(line.get("timestamp"))
    kind, call = string(payload.get("type")), string(payload.get("call_id"))
    if line["type"] == "event_msg":
        item = mapping(payload.get("item")) if kind == "item_completed" else payload
        role = _SPEAKERS.get(string(item.get("type")))
        if role and (text := without_harness("\n".join(texts(item.get("message", item.get("content")))))):
            yield Turn(session, role, text, at)
    elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
        yield Turn(session, "assistant", "", at, (_call(call, payload),))
    elif kind in ("function_call_output", "custom_tool_call_output"):
        output, failed = _result("\n".join(texts(payload.get("output"))))
        yield Turn(session, "tool", output, at, answers=call, failed=failed)


def _decoded(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)


def _call(id: str, payload: dict[str, Any]) -> Call:
    name = string(payload.get("name")) or "shell"
    given = mapping(payload.get("action")) or mapping(_decoded(string(payload.get("arguments"))))
    free_form = string(payload.get("input") or given.get("input"))
    command = given.get("cmd", given.get("command"))
    if isinstance(command, list):
        words = [string(word) for word in command]
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc", "-Command") else " ".join(words)
    elif scripted := re.search(_SCRIPTED_COMMAND, free_form):
        command = _decoded(scripted[1])
    if files := re.findall(_PATCHED, free_form + string(command)):
        return Call(id, name, files=tuple(file.strip() for file in files))
    tasks = (Task(string(step.get("step")), string(step.get("status"))) for step in mappings(given.get("plan")))
    return Call(id, name, command=string(command), tasks=tuple(tasks))


def _result(output: str) -> tuple[str, bool]:
    if "metadata" in (wrapped := mapping(_decoded(output))):
        return string(wrapped.get("output")), bool(mapping(wrapped["metadata"]).get("exit_code"))
    if code := re.search(_EXIT_CODE, output[:300]):  # the first: a command may print such a line itself
        return output[code.end() :].partition("Output:\n")[2], code[1] != "0"
    return output, bool(re.match(r"Script failed|\w+ (?:verification )?failed|aborted by user", output))
