"""What HTTP and MCP add to a recall, and a server's throughput under 32 clients beside the library's own.

python -m benchmarks speed serving DATA_FOLDER [SECONDS]
"""

import asyncio
import itertools
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from statistics import median

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from support.serving import server_process

from benchmarks.common.timing import corpus, figure, ratio
from benchmarks.speed.scale import SPACE, opened
from remanent import Memory


@asynccontextmanager
async def mcp_over_http(server, space):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {server.token}"}) as http,
        Client(streamable_http_client(f"{server.url}/mcp?space={space}", http_client=http)) as client,
    ):
        yield client


def mcp_over_stdio(location, space):
    arguments = ["-m", "remanent", "mcp", "--store", str(location), "--space", space]
    return Client(stdio_client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))))


async def overheads(memory, server, folder, questions):
    with Memory(server.url, token=server.token, space=SPACE) as remote:
        async with mcp_over_http(server, SPACE) as by_http, mcp_over_stdio(folder, SPACE) as by_stdio:
            ways = {
                "library": memory.recall,
                "HTTP": remote.recall,
                "MCP over stdio": lambda query: by_stdio.call_tool("recall", {"query": query}),
                "MCP over HTTP": lambda query: by_http.call_tool("recall", {"query": query}),
            }
            # A request that does no work shows what the SDK's client and server take by themselves.
            idle = {
                "an empty MCP request over stdio": lambda _: by_stdio.list_resources(),
                "an empty MCP request over HTTP": lambda _: by_http.list_resources(),
            }
            times = {name: [] for name in ways | idle}
            for start, (name, call) in itertools.product(range(0, len(questions), 20), (ways | idle).items()):
                for question in questions[start : start + 20]:
                    began = time.perf_counter()
                    if asyncio.iscoroutine(result := call(question)):
                        assert not getattr(await result, "is_error", False)
                    times[name].append(time.perf_counter() - began)
    base = median(times.pop("library"))
    for name, each in times.items():
        if name in idle:
            figure(name, f"{median(each) * 1000:.2f} ms")
        else:
            figure(f"{name} adds to a recall of {base * 1000:.2f} ms", f"{(median(each) - base) * 1000:.2f} ms", "≤ 3")


def throughput(memory, turns, questions, duration):
    """Each client writes once for every four recalls. Any error ends the run."""

    def client(number):
        for step in itertools.count(number):
            if time.monotonic() > end:
                return step - number
            memory.recall(questions[step * 7 % len(questions)]) if step % 5 else memory.add(
                turns[(step + number * 150) % len(turns)]["text"]
            )
        return None

    end = time.monotonic() + duration
    with ThreadPoolExecutor(32) as pool:
        return sum(pool.map(client, range(32))) / duration


def main(data, duration=60):
    turns, questions = corpus(data, 5000)
    with opened(5000, turns) as seed:
        location = seed.status().location
    with ExitStack() as stack:
        own, served = (
            shutil.copytree(location, stack.enter_context(tempfile.TemporaryDirectory()), dirs_exist_ok=True)
            for _ in range(2)
        )
        server = stack.enter_context(server_process(served))
        with Memory(own, space=SPACE) as memory:
            asyncio.run(overheads(memory, server, served, questions))
            library = throughput(memory, turns, questions, float(duration))
        with Memory(server.url, token=server.token, space=SPACE) as remote:
            ratio(
                "32 clients: through the server / the library",
                throughput(remote, turns, questions, float(duration)),
                library,
                "≥ 0.7",
                "calls/s",
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
