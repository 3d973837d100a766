"""Replies in the shapes of OpenAI's and Anthropic's servers, whole or streamed, for `scripted_server`."""

import json
import os


def _stream(events, named=True):
    lines = [(f"event: {event['type']}\n" if named else "") + f"data: {json.dumps(event)}\n\n" for event in events]
    return 200, "".join(lines).encode(), "text/event-stream"


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _id(prefix):
    return f"{prefix}_{os.urandom(6).hex()}"


def chat(request, text=None, call=None):
    """`call` is a tool's name and arguments."""
    head = {"id": "chatcmpl-1", "created": 1, "model": "m"}
    end = "tool_calls" if call else "stop"
    made = call and {"id": _id("call"), "type": "function", "function": {"name": call[0], "arguments": ""}}
    if not request.body.get("stream"):
        message = {"role": "assistant", "content": text}
        if call:
            message["tool_calls"] = [made | {"function": {"name": call[0], "arguments": json.dumps(call[1])}}]
        return {
            **head,
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": end}],
        }
    deltas = [{"role": "assistant"}, *({"content": half} for half in (_halves(text) if text else ()))]
    if call:
        pieces = [made, *({"function": {"arguments": half}} for half in _halves(json.dumps(call[1])))]
        deltas += [{"tool_calls": [{"index": 0, **piece}]} for piece in pieces]
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": end}]
    return _stream(
        [{**head, "object": "chat.completion.chunk", "choices": [{"index": 0, **each}]} for each in choices], False
    )


def responses(request, text=None, call=None):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"id": _id("msg"), "type": "message", "role": "assistant", "status": "completed", "content": content}
    if call:
        item = {
            "id": _id("fc"),
            "type": "function_call",
            "call_id": _id("call"),
            "name": call[0],
            "arguments": json.dumps(call[1]),
        }
    response = {"id": _id("resp"), "object": "response", "created_at": 1, "model": "m", "output": [item]}
    response |= {"status": "completed", "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    if not request.body.get("stream"):
        return response
    return _stream(
        [
            {"type": "response.created", "sequence_number": 0, "response": response | {"output": []}},
            *(
                {"sequence_number": number, "output_index": 0} | each
                for number, each in enumerate(_item_events(item), 1)
            ),
            {"type": "response.completed", "sequence_number": 9, "response": response},
        ]
    )


def _item_events(item):
    yield {"type": "response.output_item.added", "item": item | ({"content": []} if "content" in item else {})}
    for part in item.get("content", ()):
        place = {"item_id": item["id"], "content_index": 0}
        yield {"type": "response.content_part.added", "part": part | {"text": ""}, **place}
        yield {"type": "response.output_text.delta", "delta": part["text"], "logprobs": [], **place}
    yield {"type": "response.output_item.done", "item": item}


def tool_use(name, arguments):
    return {"type": "tool_use", "id": _id("toolu"), "name": name, "input": arguments}


def claude(request, *blocks, **more):
    blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    end = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "m", "usage": usage}
    if not request.body.get("stream"):
        return {**message, "content": blocks, "stop_reason": end, **more}
    events = [{"type": "message_start", "message": {**message, "content": []}}]
    for index, block in enumerate(blocks):
        start, deltas = _in_pieces(block)
        events.append({"type": "content_block_start", "index": index, "content_block": block | start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    return _stream(
        [*events, {"type": "message_delta", "delta": {"stop_reason": end}, "usage": usage}, {"type": "message_stop"}]
    )


def _in_pieces(block):
    kind = block["type"]
    if kind == "tool_use":
        halves = _halves(json.dumps(block["input"]))
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": half} for half in halves]
    if kind == "compaction":
        return {"content": None}, [{"type": "compaction_delta", "content": block["content"]}]
    deltas = [{"type": f"{kind}_delta", kind: half} for half in _halves(block[kind])]
    if kind == "thinking":
        return {kind: "", "signature": ""}, [*deltas, {"type": "signature_delta", "signature": block["signature"]}]
    return {kind: ""}, deltas


def says(text):
    """Gives the same text through whichever API is called."""

    def answer(request):
        if "/messages" in request.path:
            return claude(request, text)
        return (responses if "/responses" in request.path else chat)(request, text)

    return answer
