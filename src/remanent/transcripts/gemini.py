"""The lines of a Gemini CLI session. A message is written again each time that it changes."""

import re
from collections.abc import Iterator
from typing import Any

from remanent.text.fence import without_harness
from remanent.transcripts.turns import Call, Task, Turn, mapping, mappings, moment, string

_OUTPUT = re.compile(
    r"(?s)(?:<untrusted_context>\n)?(?:Output: )?(.*?)(?:\nExit Code: (-?\d+))?(?:\nProcess Group.*)?$"
)


def recognises(line: dict[str, Any]) -> bool:
    is_message = line.get("type") in ("user", "gemini") and {"id", "timestamp", "content"} <= line.keys()
    return "projectHash" in line or (is_message and "sessionId" not in line)


def session_of(line: dict[str, Any]) -> str:
    return string(line.get("sessionId"))


def folder_of(_line: dict[str, Any]) -> str:
    return ""


def turns(line: dict[str, Any], session: str) -> Iterator[Turn]:
    at, content = moment(line.get("timestamp")), line.get("displayContent") or line.get("content")
    parts = [content] if isinstance(content, str) else [string(part.get("text")) for part in mappings(content)]
    if calls := mappings(line.get("toolCalls")):
        for call in (each for each in calls if each.get("status") in ("success", "error")):
            yield Turn(session, "assistant", "", at, (made := _call(call),))
            response = mapping(mapping([*mappings(call.get("result")), {}][0].get("functionResponse")).get("response"))
            shown = _OUTPUT.match(string(response.get("output") or response.get("error")))
            output, code = shown.groups("0") if shown and made.command else ("", "0")
            yield Turn(session, "tool", output, at, answers=made.id, failed=call["status"] == "error" or code != "0")
    elif text := "\n".join(filter(None, map(without_harness, parts))):
        yield Turn(session, "user" if line["type"] == "user" else "assistant", text, at)


def _call(call: dict[str, Any]) -> Call:
    id, name, given = string(call.get("id")), string(call.get("name")), mapping(call.get("args"))
    if name in ("write_file", "replace") and (path := string(given.get("file_path"))):
        return Call(id, name, files=(path,))
    tasks = (Task(string(todo.get("description")), string(todo.get("status"))) for todo in mappings(given.get("todos")))
    return Call(id, name, string(given.get("command")) if name == "run_shell_command" else "", tasks=tuple(tasks))
