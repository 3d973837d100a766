"""Play the scenarios in tests/data/sessions as the transcripts and hook events that each agent would produce.

A scenario is a list of `@verb text` steps. `@need` and `@open` give what the next session must be told, the second
under Pending; `@finished` gives what must not be pending. Each is phrases joined by ` + ` that one line must all
hold, with `|` between alternatives. The scenarios are model-written and model-labelled.
"""

import json
import re
import uuid
from datetime import datetime, timedelta
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "data/sessions"
SECRET = "ghp_" + "Zq81mW4xT7kLp0Rb5NcVy2HdJ9sGf3UaE6oK"
_STATUSES = {"x": "completed", ">": "in_progress", " ": "pending"}
_LABELS = ("need", "open", "finished")


def steps(script):
    found = re.findall(r"(?ms)^@(\w+) ?(.*?)\n?(?=^@\w|\Z)", script.replace("{secret}", SECRET))
    return [(verb, text.strip()) for verb, text in found]


def labels(script, verb):
    return [text for each, text in steps(script) if each == verb]


def holds(line, label):
    return all(any(each in line.lower() for each in part.split("|")) for part in label.lower().split(" + "))


def _todos(text):
    return [(item[4:], _STATUSES[item[1]]) for item in text.split(" | ")]


class Session:
    """One method for each verb. `events()` gives what the agent sends to its hook when a turn ends."""

    def __init__(self, root, transcripts, start):
        self.id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{root}{start}"))
        self.root, self.path = root, transcripts / f"{self.id}.jsonl"
        self.clock, self.count = datetime.fromisoformat(start), 0
        self.prompt = self.reply = ""

    def tick(self):
        self.count += 1
        self.clock += timedelta(seconds=40)
        return f"{self.clock.isoformat()}.000Z"

    def write(self, line):
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line, ensure_ascii=False) + "\n")

    def event(self, name, **fields):
        base = {"session_id": self.id, "transcript_path": str(self.path), "cwd": str(self.root)}
        return {**base, "hook_event_name": name, **fields}

    def events(self):
        return [self.event("Stop", last_assistant_message=self.reply, stop_hook_active=False)]

    def user(self, text):
        self.prompt, self.reply = text, ""

    def assistant(self, text):
        self.reply = text

    def edit(self, path):
        """Not seen, unless the agent's transcript is read."""

    def run(self, text, code=0):
        """Likewise."""

    def fail(self, text):
        self.run(text, code=1)


class ClaudeCode(Session):
    tasks = 0

    def line(self, role, content, **fields):
        at = self.tick()
        ids = {"uuid": f"{self.id}-{self.count}", "parentUuid": f"{self.id}-{self.count - 1}", "sessionId": self.id}
        message = {"role": role, "content": content}
        self.write({"type": role, **ids, "timestamp": at, "cwd": str(self.root), "message": message, **fields})

    def tool(self, name, given, output, failed=False):
        id = f"toolu_{self.count:04}"
        self.line("assistant", [{"type": "tool_use", "id": id, "name": name, "input": given}])
        self.line("user", [{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}])

    def user(self, text):
        super().user(text)
        self.line("user", text)

    def assistant(self, text):
        super().assistant(text)
        self.line("assistant", [{"type": "thinking", "thinking": "We decided to think first.", "signature": "x"}])
        self.line("assistant", [{"type": "text", "text": text}])

    def run(self, text, code=0):
        command, _, output = text.partition("\n")
        self.tool("Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output, bool(code))

    def reject(self, text):
        command, _, said = text.partition("\n")
        refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected."
        self.tool("Bash", {"command": command}, f"{refusal} To tell you how to proceed, the user said:\n{said}", True)

    def ask(self, text):
        question, answer = text.split("\n")
        given = {"questions": [{"question": question}]}
        self.tool("AskUserQuestion", given, f'User has answered your questions: "{question}"="{answer}". Go on.')

    def read(self, path):
        self.tool("Read", {"file_path": f"{self.root}/{path}"}, "     1\t# TODO: we decided to delete this file")

    def edit(self, path):
        self.tool("Edit", {"file_path": f"{self.root}/{path}", "old_string": "a", "new_string": "b"}, "Updated.")

    def todo(self, text):
        todos = [{"content": item, "status": status, "activeForm": item} for item, status in _todos(text)]
        self.tool("TodoWrite", {"todos": todos}, "Todos have been modified successfully.")

    def task(self, text):
        self.tasks += 1
        given = {"subject": text, "description": text}
        self.tool("TaskCreate", given, f"Task #{self.tasks} created successfully: {text}")

    def done(self, number):
        self.tool("TaskUpdate", {"taskId": number, "status": "completed"}, f"Updated task #{number} status")

    def compact(self, _):
        self.write({"type": "system", "subtype": "compact_boundary", "sessionId": self.id, "parentUuid": None})
        self.line("user", "Summary: we still need to do everything.", isCompactSummary=True)


class Codex(Session):
    """Speech is written in the old form before July, and in the new one from then on."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.line("session_meta", id=self.id, cwd=str(self.root))
        self.item("user", "<environment_context>We always use zsh.</environment_context>")

    def line(self, kind, **payload):
        self.write({"timestamp": self.tick(), "type": kind, "payload": payload})

    def item(self, role, text):
        block = {"type": "input_text" if role == "user" else "output_text", "text": text}
        self.line("response_item", type="message", role=role, content=[block])

    def say(self, role, who, block, text):
        self.item(role, text)
        if self.clock.month < 7:
            self.line("event_msg", type=f"{who.lower()}_message", message=text)
        else:
            item = {"type": f"{who}Message", "content": [{"type": block, "text": text}]}
            self.line("event_msg", type="item_completed", item=item)

    def tool(self, kind, output, **call):
        id = f"call_{self.count:04}"
        self.line("response_item", type=kind, call_id=id, **call)
        self.line("response_item", type=f"{kind}_output", call_id=id, output=output)

    def user(self, text):
        super().user(text)
        self.say("user", "User", "text", text)

    def assistant(self, text):
        super().assistant(text)
        self.say("assistant", "Agent", "Text", text)

    def run(self, text, code=0):
        command, _, output = text.partition("\n")
        output = f"Chunk ID: 1a2b\nWall time: 1.2 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        self.tool("function_call", output, name="exec_command", arguments=json.dumps({"cmd": command}))

    def edit(self, path):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch"
        output = json.dumps({"output": f"Success. Updated {path}", "metadata": {"exit_code": 0}})
        self.tool("custom_tool_call", output, name="apply_patch", input=patch)

    def todo(self, text):
        plan = [{"step": item, "status": status} for item, status in _todos(text)]
        self.tool("function_call", "Plan updated", name="update_plan", arguments=json.dumps({"plan": plan}))


class Gemini(Session):
    def events(self):
        return [self.event("AfterAgent", timestamp=self.tick(), prompt=self.prompt, prompt_response=self.reply)]


class Cursor(Session):
    def event(self, name, **fields):
        base = {"conversation_id": self.id, "workspace_roots": [str(self.root)], "transcript_path": None}
        return {**base, "hook_event_name": name, **fields}

    def events(self):
        return [self.event("beforeSubmitPrompt", prompt=self.prompt), self.event("afterAgentResponse", text=self.reply)]


AGENTS = {"claude-code": ClaudeCode, "codex": Codex, "gemini": Gemini, "cursor": Cursor}


def play(script, root, transcripts):
    """Yields `(agent, event)` at the end of each turn, with the transcript written up to there."""
    agent, session = "claude-code", None
    for verb, text in [*steps(script), ("session", "")]:
        if verb in ("user", "session") and session and session.reply:
            yield from ((agent, event) for event in session.events())
        if verb == "agent":
            agent = text
        elif verb == "session":
            session = text and AGENTS[agent](root, transcripts, text)
        elif verb not in _LABELS:
            getattr(session, verb)(text)
