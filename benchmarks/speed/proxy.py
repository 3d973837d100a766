"""What the proxy adds to the time to first token, and how much of a prompt stays cached, at 5,000 turns.

python -m benchmarks speed proxy DATA_FOLDER
"""

import json
import multiprocessing
import shutil
import socket
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, product
from pathlib import Path
from statistics import median

import anthropic
import openai
import urllib3
from aiohttp import web
from support import chatting
from support.scripted import scripted_server
from support.serving import server_process
from support.strict_provider import StrictProvider

from benchmarks.common.timing import corpus, figure, ratio, seconds
from benchmarks.speed.scale import SPACE, opened
from remanent import Memory


def provider(listener):
    async def stream(request):
        await request.read()
        await (reply := web.StreamResponse(headers={"content-type": "text/event-stream"})).prepare(request)
        await reply.write(b'data: {"choices": [{"delta": {"content": "Well"}}]}\n\n')
        time.sleep(0.02)
        await reply.write(b'data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}\n\n')
        return reply

    (app := web.Application()).router.add_post("/v1/chat/completions", stream)
    web.run_app(app, sock=listener, print=None)


def first_token(url, token, messages):
    start = time.perf_counter()
    body, headers = {"model": "m", "stream": True, "messages": messages}, {"Authorization": f"Bearer {token}"}
    reply = urllib3.request("POST", f"{url}/v1/chat/completions", json=body, headers=headers, preload_content=False)
    chunks = reply.read_chunked()
    assert json.loads(next(chunks)[5:])["choices"]
    waited = time.perf_counter() - start
    list(chunks)
    return waited


def latency(memory, folder, history, questions):
    """The proxy's space and the library's are copies, and hear the same turns."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (upstream := multiprocessing.Process(target=provider, args=[listener], daemon=True)).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with Memory(folder, space=SPACE) as served:
        token = served.grant("app", access=["read", "write"]).token
    times = []
    with server_process(folder, "--upstream", url) as server:
        for question in questions:
            messages = [*history, {"role": "user", "content": question}]
            through, direct = (first_token(each, token, messages) for each in (f"{server.url}/openai", url))
            time.sleep(0.05)
            context = seconds(memory.context, question, besides=[each["content"] for each in messages])
            memory.add([messages[-1], {"role": "assistant", "content": "Well"}], thread="chat")
            memory.flush()
            time.sleep(0.05)
            times.append((through, direct, context))
    upstream.terminate()
    through, direct, context = (median(each) * 1000 for each in zip(*times[20:], strict=True))
    figure("First token: through the proxy; direct; `context`", f"{through:.2f}; {direct:.2f}; {context:.2f} ms")
    figure("The proxy adds, beyond `context`", f"{through - direct - context:.2f} ms", "<= 3")


def cached_share(ask, wrap, turns):
    replies = cycle(turns[1::2])
    with scripted_server(rules := StrictProvider(replies.__next__)) as server:
        client = (anthropic.Anthropic if ask is chatting.claude else openai.OpenAI)(base_url=server.url, api_key="k")
        chatting.converse(ask, wrap(client), turns[::2])
    return 100 * rules.cached_share


def main(data):
    turns, questions = corpus(data, 5200)
    with opened(5000, turns) as filled, tempfile.TemporaryDirectory() as scratch:
        folders = [shutil.copytree(filled.status().location, Path(scratch, name)) for name in "ab"]
        history = [
            {"role": ("user", "assistant")[n % 2], "content": each["text"]} for n, each in enumerate(turns[5000:5020])
        ]
        with Memory(folders[0], space=SPACE) as memory:
            latency(memory, folders[1], history, questions[:120])
            rules, asks = chatting.SYSTEM, (chatting.claude, chatting.chat, chatting.responses)
            for times, (number, ask) in product((1, 3), enumerate(asks, 1)):
                chatting.SYSTEM, texts = rules * times, [each["text"] for each in turns[5000 + 40 * number :][:40]]
                wrapped = partial(memory.wrap, thread=f"{times} {number}")
                shares = (cached_share(ask, wrap, texts) for wrap in (wrapped, lambda client: client))
                label = f"Cached: wrapped / plain, {ask.__name__}, system {len(chatting.SYSTEM) // 4:,} tokens"
                ratio(label, *shares, ">= 0.9", "%")


if __name__ == "__main__":
    main(sys.argv[1])
