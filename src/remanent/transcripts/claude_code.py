"""The lines of a Claude Code transcript."""

from collections.abc import Iterator
from typing import Any

from remanent.text.fence import without_harness
from remanent.transcripts.turns import Call, Task, Turn, mapping, mappings, moment, string, texts

_NOT_SPEECH = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def recognises(line: dict[str, Any]) -> bool:
    return "type" in line and ("sessionId" in line or "leafUuid" in line or "parentUuid" in line)


def session_of(line: dict[str, Any]) -> str:
    return string(line.get("sessionId"))


def folder_of(line: dict[str, Any]) -> str:
    return string(line.get("cwd"))


def turns(line: dict[str, Any], session: str) -> Iterator[Turn]:
    role, message = line.get("type"), mapping(line.get("message"))
    if role not in ("user", "assistant") or any(map(line.get, _NOT_SPEECH)) or message.get("model") == "<synthetic>":
        return
    content, at = message.get("content"), moment(line.get("timestamp"))
    calls = []
    for block in mappings(content):
        if block.get("type") == "tool_use":
            calls.append(_call(string(block.get("id")), string(block.get("name")), mapping(block.get("input"))))
        elif block.get("type") == "tool_result":
            call, output = string(block.get("tool_use_id")), "\n".join(texts(block.get("content")))
            yield Turn(session, "tool", output, at, answers=call, failed=bool(block.get("is_error")))
    text = "\n".join(filter(None, map(without_harness, texts(content))))
    if text or calls:
        yield Turn(session, role, text, at, tuple(calls))


def _call(id: str, name: str, given: dict[str, Any]) -> Call:
    if name in _EDITORS and (path := string(given.get("file_path") or given.get("notebook_path"))):
        return Call(id, name, files=(path,))
    if name == "TodoWrite":
        tasks = (Task(string(todo.get("content")), string(todo.get("status"))) for todo in mappings(given.get("todos")))
        return Call(id, name, tasks=tuple(tasks))
    if name in ("TaskCreate", "TaskUpdate"):
        status = "pending" if name == "TaskCreate" else string(given.get("status"))
        return Call(id, name, tasks=(Task(string(given.get("subject")), status, str(given.get("taskId", ""))),))
    return Call(id, name, command=string(given.get("command")) if name in ("Bash", "PowerShell") else "")
