"""A scripted provider that applies the real ones' rules on thinking blocks and on the prompt cache."""

import json
import re
from hashlib import sha256
from itertools import accumulate

from support import providers

MARKS = ("cache_control", "prompt_cache_breakpoint")


def _refusal(message):
    return 400, {"type": "error", "error": {"type": "invalid_request_error", "message": message}}


def _blocks(body):
    """For each block of the prompt: its text, whether it is marked, and whether it ends a message."""
    given = body.get("messages") or body["input"]
    system = body.get("system") or body.get("instructions") or []
    found = [(json.dumps(body.get("tools") or [], sort_keys=True), False, True)]
    for message in [{"content": system}, *([{"content": given}] if isinstance(given, str) else given)]:
        content = message.get("content") or []
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
        blocks += message.get("tool_calls") or ([] if "content" in message else [message])
        for block in blocks:
            text = block.get("text") or json.dumps({k: v for k, v in block.items() if k not in MARKS}, sort_keys=True)
            found.append((text, any(map(block.get, MARKS)), block is blocks[-1]))
    return found


def _prefixes(blocks):
    return list(accumulate(blocks, lambda prefix, block: sha256((prefix + block[0]).encode()).hexdigest(), initial=""))


class StrictProvider:
    """With tools, it calls the first for each prompt, and then answers. Sizes are in characters."""

    def __init__(self, reply=lambda: "Noted."):
        self.reply, self.cache = reply, set()
        self.read = self.sent = self.thoughts_received = 0

    @property
    def cached_share(self):
        return self.read / self.sent

    def __call__(self, request):
        body, is_claude = request.body, "/messages" in request.path
        blocks = _blocks(body)
        prefixes = _prefixes(blocks)
        marked = [number for number, (_, is_marked, _) in enumerate(blocks, 1) if is_marked]
        if is_claude:
            for (text, *_), prefix in zip(blocks, prefixes, strict=False):
                if signed := re.search(r'"signature": "(\w+)-', text):
                    self.thoughts_received += 1
                    if signed[1] != prefix:
                        return _refusal("Invalid `signature`. The block is bound to a different conversation.")
            marked += [len(blocks)] * ("cache_control" in body)
            if len(marked) > 4:
                return _refusal("A maximum of 4 blocks with cache_control may be provided.")
            readable = {number for mark in marked for number in range(max(mark - 20, 0), mark + 1)}
        elif marked and body["model"] != "gpt-5.6":
            return _refusal("Unknown parameter: prompt_cache_breakpoint.")
        else:
            readable = {*marked[-80:], *(number for number, (*_, ends) in enumerate(blocks, 1) if ends)}
            marked = [*marked[-3:], len(blocks)]
        cached = max((number for number in readable if prefixes[number] in self.cache), default=0)
        self.read += sum(len(text) for text, *_ in blocks[:cached])
        self.sent += sum(len(text) for text, *_ in blocks)
        self.cache.update(prefixes[number] for number in marked)
        return self._answer(request, prefixes[-1])

    def _answer(self, request, prefix):
        body = request.body
        last = json.dumps((body.get("messages") or body["input"])[-1])
        tools = [] if re.search(r'"(tool_result|tool|function_call_output)"', last) else body.get("tools") or []
        call = tools and (tools[0].get("function", tools[0])["name"], {})
        if "/messages" in request.path:
            thought = {"type": "thinking", "thinking": "Let me see.", "signature": f"{prefix}-{self.sent}"}
            return providers.claude(request, thought, providers.tool_use(*call) if call else self.reply())
        answer = providers.responses if "/responses" in request.path else providers.chat
        return answer(request, call=call) if call else answer(request, self.reply())
