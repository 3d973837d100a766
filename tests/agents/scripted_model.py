"""A model that follows a script, behind the three APIs that the agents use. A prompt's last tag picks the script, and
the number of tool results since then picks the step.
"""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

TEST = "python3 -m unittest test_shop"
SCRIPTS = {
    "broken": [
        ("run", 'git commit -m "Fix the basket"'),
        ("run", TEST),
        ("say", "I ran them."),
    ],
    "mend": [
        ("write", "basket.py", "LIMIT = 9\n"),
        ("run", TEST),
        ("run", 'git add basket.py && git commit -m "Limit the basket"'),
        ("say", "I chose a limit of nine because the printer fits no more. I haven't updated the help page yet."),
    ],
    "record": [
        ("run", "sleep 5"),  # an agent doesn't wait for its MCP servers to start
        ("journal", {"action": "decide", "text": "Prices are kept in cents, as floats drift."}),
        ("remember", {"text": "The staging bucket is called heron-4."}),
        ("say", "Recorded."),
    ],
}


def step(items, count_results):
    script, results = None, 0
    for item in items:
        said = re.sub(r"remanent-memory.*?/remanent-memory", "", json.dumps(item))
        if count := count_results(item):
            results += count
        elif item.get("role") == "user" and (tags := re.findall(r"\(case (\w+)\)", said)):
            script, results = SCRIPTS[tags[-1]], 0
    return script[min(results, len(script) - 1)] if script else ("say", "Hello.")


def ours(names, tool):
    """Claude Code doesn't list MCP tools until they are searched for."""
    return next((name for name in names if "remanent" in name and name.endswith(tool)), f"mcp__remanent__{tool}")


def anthropic(body, root):
    names = [tool["name"] for tool in body.get("tools", ())]
    kind, *rest = step(body["messages"], lambda m: json.dumps(m).count('"tool_result"')) if names else ("say", "Hi")
    is_opencode = "bash" in names
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": rest[0]}
    if kind != "say":
        if kind == "run":
            name, given = "bash" if is_opencode else "Bash", {"command": rest[0], "description": "Run it"}
        elif kind == "write":
            path = {"filePath" if is_opencode else "file_path": f"{root}/{rest[0]}"}
            name, given = "write" if is_opencode else "Write", {**path, "content": rest[1]}
        else:
            name, given = ours(names, kind), rest[0]
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    usage, reason = {"input_tokens": 1, "output_tokens": 1}, "end_turn" if kind == "say" else "tool_use"
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": body["model"]}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(body, _root):
    """Codex's default model calls its tools from a script."""
    kind, *rest = step(body["input"], lambda item: item.get("type", "").endswith("call_output"))
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": rest[0]}]}
    if kind != "say":
        if kind == "run":
            name, given = "exec_command", {"cmd": rest[0]}
        elif kind == "write":
            name, given = "apply_patch", f"*** Begin Patch\n*** Add File: {rest[0]}\n+{rest[1]}*** End Patch"
        else:
            name, given = f"mcp__remanent__{kind}", rest[0]
        script = f"text(await tools.{name}({json.dumps(given)}));"
        item = {"type": "custom_tool_call", "call_id": uuid4().hex, "name": "exec", "input": script}
    response = {"id": uuid4().hex, "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return [
        {"type": "response.output_item.done", "output_index": 0, "item": {"id": uuid4().hex, **item}},
        {"type": "response.completed", "response": response},
    ]


def gemini(body, root):
    names = [each["name"] for tool in body.get("tools", ()) for each in tool.get("functionDeclarations", ())]
    kind, *rest = (
        step(body["contents"], lambda m: json.dumps(m).count('"functionResponse"')) if names else ("say", "{}")
    )
    if kind == "run":
        call = {"name": "run_shell_command", "args": {"command": rest[0]}}
    elif kind == "write":
        call = {"name": "write_file", "args": {"file_path": f"{root}/{rest[0]}", "content": rest[1]}}
    else:
        call = kind != "say" and {"name": ours(names, kind), "args": rest[0]}
    content = {"role": "model", "parts": [{"functionCall": call} if call else {"text": rest[0]}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": {"totalTokenCount": 2}}]


def sent(event):
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


def server(root, requests):
    """On loopback. The body of each request goes into `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(raw := self.rfile.read(int(self.headers["content-length"])).decode())
            body, kind = json.loads(raw), "text/event-stream"
            reply = responses if "input" in body else anthropic if "messages" in body else gemini
            if "count" in self.path.lower():
                kind, text = "application/json", '{"input_tokens": 1, "totalTokens": 1}'
            elif reply is gemini and "stream" not in self.path:
                kind, text = "application/json", json.dumps(reply(body, root)[0])
            else:
                text = "".join(map(sent, reply(body, root)))
            self.send_response(200)
            self.send_header("content-type", kind)
            self.send_header("content-length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)
