"""The process that a hook leaves behind. It captures the turn, and any that earlier ones could not, and exits."""

import json
import sys
import threading
import warnings
from pathlib import Path
from typing import Any

from remanent.journal.capture.catching_up import Capture
from remanent.journal.capture.spool import Note
from remanent.journal.install.agents import PROMPT, READABLE, START
from remanent.journal.project import Project
from remanent.journal.state import log_error
from remanent.text.fence import without_harness
from remanent.transcripts.privacy import private
from remanent.transcripts.turns import Role, string

_HEAD_START_SECONDS = 4
_SPEECH: dict[str, Role] = {
    "prompt": "user",
    "last_assistant_message": "assistant",
    "prompt_response": "assistant",
    "text": "assistant",
}


def note_of(agent: str, event: dict[str, Any], moment: str, root: Path, at: float) -> Note:
    path = string(event.get("transcript_path")) if agent in READABLE else ""
    if agent == "gemini" and not (path.endswith(".jsonl") and Path(path).is_file()):  # older ones rewrite one JSON file
        path = ""
    transcript = str(Path(string(event.get("cwd")), Path(path).expanduser()).absolute()) if path else ""
    session = private(string(event.get("session_id") or event.get("conversation_id")) or Path(path).stem)[:200]
    said = [(role, private(without_harness(string(event.get(field))), root)) for field, role in _SPEECH.items()]
    tools = _private(event.get("tools"), root) if isinstance(event.get("tools"), list) else []
    return Note(agent, session, str(root), at, moment, transcript, [each for each in said if each[1]], tools)


def _private(value: Any, root: Path) -> Any:
    if isinstance(value, dict):
        return {key: _private(inner, root) for key, inner in value.items()}
    if isinstance(value, list):
        return [_private(inner, root) for inner in value]
    return private(value, root) if isinstance(value, str) else value


def run(options: dict[str, str], event: dict[str, Any], moment: str, root: str, at: float) -> None:
    project = Project(Path(root))
    capture = Capture(project, options.get("--store"), options.get("--space"), headless="--headless" in options)
    if moment != START:
        capture.put(note_of(options["agent"], event, moment, project.root, at))
    if moment == PROMPT:
        return
    journal = threading.Thread(target=capture.write_journal)
    journal.start()
    journal.join(_HEAD_START_SECONDS)  # a model may be slow, and recall needn't wait for it
    from remanent.api.memory import Memory

    try:
        capture.write_store(Memory)
    finally:
        journal.join()  # once the main thread ends, no thread pool takes work


if __name__ == "__main__":
    warnings.showwarning = lambda message, *_, **__: log_error(str(message))
    threading.excepthook = lambda failure: log_error(failure.exc_value or "")
    try:
        run(**json.load(sys.stdin.buffer))
    except Exception as error:  # nobody is there to see a traceback
        log_error(error)
