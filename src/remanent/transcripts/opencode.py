"""OpenCode's tool calls, as our plugin sends them. It keeps its sessions in a database, and has no transcript."""

from collections.abc import Iterator

from remanent.transcripts.turns import Call, Task, Turn, mapping, mappings, string


def turns(parts: object, session: str) -> Iterator[Turn]:
    for part in mappings(parts):
        id, name, state = string(part.get("callID")), string(part.get("tool")), mapping(part.get("state"))
        given, code = mapping(state.get("input")), mapping(state.get("metadata")).get("exit")
        patched = [string(file.get("filePath")) for file in mappings(mapping(state.get("metadata")).get("files"))]
        files = [string(given.get("filePath"))] if name in ("write", "edit", "multiedit") else patched
        tasks = (Task(string(todo.get("content")), string(todo.get("status"))) for todo in mappings(given.get("todos")))
        command = string(given.get("command")) if name == "bash" else ""
        yield Turn(session, "assistant", "", None, (Call(id, name, command, tuple(filter(None, files)), tuple(tasks)),))
        output = string(state.get("error") or state.get("output"))
        yield Turn(session, "tool", output, None, answers=id, failed=state.get("status") == "error" or bool(code))
