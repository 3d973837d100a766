import asyncio
import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import aiohttp
import openai
import pytest
import urllib3
from aiohttp import web
from support import providers
from support.samples import said, texts
from support.scripted import scripted_server
from support.serving import server_process, serving

from remanent.api.transport import Transport
from remanent.server import guard
from remanent.server.proxy import Upstream

KEY, QUESTION = "sk-of-the-operator", "What is my cat called?"
CHAT = {"model": "m", "messages": said(QUESTION)}


@contextmanager
def proxy(memory, answer, key=KEY):
    with scripted_server(answer) as upstream, serving(memory, upstream=Upstream.at(upstream.url, key)) as server:
        server.app, server.requests = memory.grant("app", access=["read", "write"]).token, upstream.requests

        def post(body=CHAT, path="/openai/v1/chat/completions", token=server.app, method="POST", **headers):
            headers = {name.replace("_", "-"): value for name, value in headers.items()} | {
                "Authorization": f"Bearer {token}"
            }
            return urllib3.request(method, server.url + path, json=body, headers=headers, retries=False)

        server.post = post
        yield server


def test_the_official_node_clients_get_memory_from_the_command(memory, location, monkeypatch):
    if not Path(__file__).with_name("node").joinpath("node_modules").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("scripts/test installs the clients, if there is `npm`.")
    memory.remember("My cat is called Biscuit")
    monkeypatch.setenv("REMANENT_UPSTREAM_KEY", KEY)
    token = memory.grant("app", access=["read", "write"]).token
    with (
        scripted_server(providers.says("A cat.")) as upstream,
        server_process(location, "--upstream", upstream.url, "--log-requests") as server,
    ):
        script = Path(__file__).with_name("node") / "client.mjs"
        done = subprocess.run(["node", script, server.url, token], capture_output=True, text=True)
        server.process.terminate()
        log = server.process.stderr.read()
    assert ["A cat." in line for line in done.stdout.splitlines()] == [True] * 6, done.stderr
    for request in upstream.requests:
        assert (
            "Biscuit" in json.dumps(request.body) and KEY in str(request.headers) and token not in str(request.headers)
        )
    assert texts(memory.records(thread="chat"))[1::2] == ["A cat."] * 6 and KEY not in log


def test_unknown_fields_and_errors_pass_through_without_the_key(memory):
    refusal = {"error": {"message": f"Incorrect API key provided: {KEY}", "code": "new_code"}}
    with proxy(
        memory, lambda request: (429, refusal) if "fail" in request.body else providers.chat(request, "Hi") | {"new": 1}
    ) as server:
        assert server.post(CHAT | {"novel": [1]}, X_Beta="on", OpenAI_Project="other").json()["new"] == 1
        failed = server.post({"messages": said("Never stored"), "fail": True})
    first = server.requests[0]
    assert (first.body["novel"], first.headers["x-beta"], first.headers["openai-project"]) == ([1], "on", None)
    assert failed.status == 429 and failed.json()["error"]["code"] == "new_code" and KEY.encode() not in failed.data
    assert texts(memory.records()) == [QUESTION, "Hi"]


def test_a_placeholder_key_takes_nothing_out_of_a_reply(memory):
    with proxy(memory, providers.says("Hi"), key="a") as server:
        reply = server.post()
    assert reply.headers["content-type"] == "application/json" and reply.json()["choices"][0]["message"]["content"]


def test_the_space_is_the_tokens_or_a_headers_and_no_other_route_is_passed_on(memory):
    memory.space("users/zoë").remember("My cat is called Biscuit")
    with proxy(memory, providers.says("Hi")) as server:
        theirs = {"Remanent_Space": "users/zo%C3%AB", "Remanent_Thread": "t"}
        refused = [server.post(**theirs), server.post(token="rmnt_0"), server.post(token=server.token)]
        refused += [
            server.post(None, path, method="GET") for path in ("/openai/v1/files", "/openai/v1/responses/resp_1")
        ]
        assert [each.status for each in refused] == [403, 401, 400, 404, 404] and not server.requests
        assert server.post(token=server.token, **theirs).status == server.post().status == 200
    assert ["Biscuit" in json.dumps(each.body) for each in server.requests] == [True, False]
    assert texts(memory.space("users/zoë").records(thread="t")) == [QUESTION, "Hi"]


def test_the_call_goes_ahead_if_memory_fails_and_a_provider_that_is_down_is_named(memory, monkeypatch):
    with proxy(memory, providers.says("Still here.")) as server, monkeypatch.context() as patch:
        patch.setattr(type(memory), "context", None)
        patch.setattr(Transport, "add_turn", None)
        assert b"Still here." in server.post().data and b"here." in server.post(CHAT | {"stream": True}).data
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with serving(
            memory.space("x"), upstream=Upstream.at(f"http://127.0.0.1:{unused.getsockname()[1]}", KEY), owner="second"
        ) as server:
            client = openai.OpenAI(base_url=f"{server.url}/openai/v1", api_key=memory.grant("b").token, max_retries=0)
            with pytest.raises(openai.InternalServerError, match="provider gave no answer"):
                client.chat.completions.create(**CHAT)


def test_two_hundred_streams_are_open_at_once_and_one_that_is_dropped_is_dropped_upstream(memory):
    count, all_open, dropped = 200, asyncio.Barrier(200), asyncio.Event()

    def event(**choice):
        return f"data: {json.dumps({'choices': [{'index': 0, **choice}]})}\n\n".encode()

    async def stream(request):
        is_dropped = "Dropped" in (await request.json())["messages"][0]["content"][:7]
        await (reply := web.StreamResponse(headers={"content-type": "text/event-stream"})).prepare(request)
        await reply.write(event(delta={"content": "Hel"}))
        try:
            await (asyncio.sleep(60) if is_dropped else all_open.wait())
        except asyncio.CancelledError:
            dropped.set()
            raise
        await reply.write(event(delta={"content": "lo"}, finish_reason="stop"))
        return reply

    async def run():
        (app := web.Application()).router.add_post("/v1/chat/completions", stream)
        await (runner := web.AppRunner(app, handler_cancellation=True)).setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        headers = {"Authorization": f"Bearer {memory.grant('app', access=['read', 'write']).token}"}
        with serving(memory, upstream=Upstream.at(f"http://127.0.0.1:{runner.addresses[0][1]}", KEY)) as server:
            async with aiohttp.ClientSession(
                server.url, headers=headers, connector=aiohttp.TCPConnector(limit=0)
            ) as http:

                async def ask(text):
                    async with http.post(
                        "/openai/v1/chat/completions", json={"messages": said(text), "stream": True}
                    ) as reply:
                        return await (reply.content.readline() if text == "Dropped" else reply.read())

                replies = await asyncio.gather(*(ask(f"Question {number}") for number in range(count)))
                await ask("Dropped")
                await asyncio.wait_for(dropped.wait(), 20)
        await runner.cleanup()
        return replies

    assert all(b'"lo"' in each for each in asyncio.run(run()))
    stored = texts(memory.records(form="message"))
    assert len(stored) == 2 * count + 1 and stored.count("Hello") == count and stored[-1] == "Dropped"


def stalled(server, text):
    """What the server says to a request that never ends, up to its hanging up."""
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), timeout=20) as connection:
        connection.sendall(text.encode())
        return connection.makefile("rb").read()


def test_no_route_waits_for_a_strangers_body_and_a_stalled_request_times_out(memory, monkeypatch):
    monkeypatch.setattr(guard, "_DRAIN_SECONDS", 0.05)
    start = "POST {} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 30000000\r\n{}\r\n" + "x" * 20_000
    unknown_key = f"x-public-key: {'ab' * 32}\r\nx-signature: ab\r\nx-nonce: 1\r\nx-timestamp: {int(time.time())}\r\n"
    with proxy(memory, providers.says("Hi")) as server:
        for path in ("/v1/add", "/mcp", "/api/remember", "/openai/v1/responses", "/anthropic/v1/messages", "/consent"):
            for credential in ("", "Authorization: Bearer rmnt_0\r\n", unknown_key):
                assert stalled(server, start.format(path, credential)).startswith(b"HTTP/1.1 401")
        for path in ("/register", "/token", "/authorize", "/revoke"):
            assert stalled(server, start.format(path, "")).startswith(b"HTTP/1.1 413")
        monkeypatch.setattr(guard, "STALL_SECONDS", 0.2)
        assert stalled(server, start.format("/v1/add", f"Authorization: Bearer {server.app}\r\n")).startswith(
            b"HTTP/1.1 408"
        )
        assert stalled(server, "POST /v1/add HTTP/1.1\r\nHo") == stalled(server, "") == b""
