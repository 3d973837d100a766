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
_SCRIPTED_STEP = r"""\bstep"?:\s*("(?:[^"\\]|\\.)*"),\s*"?status"?:\s*"(\w+)\""""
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
        elif call_made := _outcome(item):
            failed = item.get("status") != "completed" or bool(item.get("exit_code"))
            yield Turn(session, "assistant", "", at, (call_made,))
            if item.get("status") != "declined":
                yield Turn(session, "tool", string(item.get("aggregated_output")), at, (), call_made.id, failed)
    elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
        yield Turn(session, "assistant", "", at, (_call(call, payload),))
    elif kind in ("function_call_output", "custom_tool_call_output"):
        output, failed = _result("\n".join(texts(payload.get("output"))))
        yield Turn(session, "tool", output, at, answers=call, failed=failed)


def _decoded(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)


def _outcome(item: dict[str, Any]) -> Call | None:
    """Where tools are called from a script, only these events say what ran, and how it ended."""
    if item.get("type") == "CommandExecution":
        return Call(string(item.get("id")), "shell", command=_command(item.get("command")))
    is_change = item.get("type") == "FileChange"
    return Call(string(item.get("id")), "apply_patch", files=tuple(mapping(item.get("changes")))) if is_change else None


def _command(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc", "-Command") else " ".join(words)


def _call(id: str, payload: dict[str, Any]) -> Call:
    name = string(payload.get("name")) or "shell"
    given = mapping(payload.get("action")) or mapping(_decoded(string(payload.get("arguments"))))
    free_form = string(payload.get("input") or given.get("input"))
    if name == "exec":
        steps = re.findall(_SCRIPTED_STEP, free_form) if "update_plan" in free_form else ()
        return Call(id, name, tasks=tuple(Task(string(_decoded(step)), status) for step, status in steps))
    command = _command(given.get("cmd", given.get("command")))
    if files := re.findall(_PATCHED, free_form + command):
        return Call(id, name, files=tuple(file.strip() for file in files))
    tasks = (Task(string(step.get("step")), string(step.get("status"))) for step in mappings(given.get("plan")))
    return Call(id, name, command=command, tasks=tuple(tasks))


def _result(output: str) -> tuple[str, bool]:
    if "metadata" in (wrapped := mapping(_decoded(output))):
        return string(wrapped.get("output")), bool(mapping(wrapped["metadata"]).get("exit_code"))
    if code := re.search(_EXIT_CODE, output[:300]):  # the first: a command may print such a line itself
        return output[code.end() :].partition("Output:\n")[2], code[1] != "0"
    return output, bool(re.match(r"Script failed|\w+ (?:verification )?failed|aborted by user", output))
