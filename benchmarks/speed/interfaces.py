"""Time every operation through every way in, on both engines, at three sizes. Prints medians, in milliseconds.

    python -m benchmarks speed interfaces [--sizes 100 10000 100000] [--engines sqlite postgres]

The text is nothing that was tuned to: long turns and code from Python's standard library, and other scripts. Past
2,000 turns, it and its vectors repeat.
"""

import argparse
import asyncio
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.base import empty_checkpoint
from openai import OpenAI
from pydantic_ai import Agent
from support import providers
from support.cluster import Cluster
from support.samples import WordEmbedder
from support.scripted import scripted_server
from support.serving import server_process

from benchmarks.common import workload
from benchmarks.common.workload import DISTINCT, query
from benchmarks.speed.scale import copy_space
from benchmarks.speed.serving import mcp_over_http, mcp_over_stdio
from remanent import AsyncMemory, Memory
from remanent.api.operations import OPERATIONS
from remanent.integrations import anthropic, langgraph, openai_agents
from remanent.integrations.langchain import with_memory
from remanent.integrations.pydantic_ai import MemoryCapability

SPACE, CALLS, SECONDS = "timed", 11, 0.5
WAYS = ("Python", "async", "HTTP", "MCP HTTP", "MCP stdio", "command")
NUMBERS = itertools.count(1_000_000)


def run(*arguments, **options):
    subprocess.run(
        [sys.executable, "-m", "remanent", *arguments], check=True, stdout=subprocess.DEVNULL, text=True, **options
    )


def command(location, name, arguments):
    words, piped = [], None
    for parameter in (each for each in OPERATIONS[name].parameters if each.name in arguments):
        value, flag = arguments[parameter.name], parameter.name.replace("_", "-")
        if parameter.name == "messages":
            words, piped = ["-"], json.dumps(value)
        elif parameter.kind is not parameter.KEYWORD_ONLY:
            words += value if isinstance(value, list) else [value]
        else:
            words.append({"True": f"--{flag}", "False": f"--no-{flag}"}.get(str(value), f"--{flag}={value}"))
    run(name.replace("_", "-"), *words, "--store", location, "--space", SPACE, input=piped)


def method_of(memory):
    def call(name, arguments):
        return getattr(getattr(memory, "sync", memory)._transport if OPERATIONS[name].is_transport else memory, name)(
            **arguments
        )

    return call


def tool_of(client):
    async def call(name, arguments):
        if (result := await client.call_tool(name, arguments)).is_error:
            raise RuntimeError(result.content)

    return call


async def timed(call, prepare=lambda number: number, times=CALLS):
    """Fewer calls of what is slow."""
    taken = []
    while len(taken) < times and (len(taken) < 3 or sum(taken) < SECONDS):
        given = prepare(next(NUMBERS))
        start = time.perf_counter()
        if asyncio.iscoroutine(result := call(given)):
            await result
        taken.append(time.perf_counter() - start)
    return median(taken) * 1000


@asynccontextmanager
async def opened(way, location, memory):
    """What makes a call this way, and the operations that it offers."""
    async with AsyncExitStack() as stack:
        if "HTTP" in way:
            server = stack.enter_context(server_process(location, "--no-worker"))
        if way == "async":
            memory = await stack.enter_async_context(AsyncMemory(location, space=SPACE, background=False))
        elif way == "HTTP":
            memory = stack.enter_context(Memory(server.url, token=server.token, space=SPACE))
        if "MCP" in way:
            session = mcp_over_http(server, SPACE) if "HTTP" in way else mcp_over_stdio(location, SPACE)
            client = await stack.enter_async_context(session)
            yield tool_of(client), [tool.name for tool in (await client.list_tools()).tools]
        elif way == "command":
            yield partial(command, location), [name for name, each in OPERATIONS.items() if each.on_command_line]
        else:
            yield method_of(memory), OPERATIONS


def integrations(memory, location, project):
    store, saver, session, tool = (
        langgraph.Store(memory),
        langgraph.Checkpointer(memory),
        openai_agents.Session(memory, "s"),
        anthropic.MemoryTool(memory),
    )
    config = {"configurable": {"thread_id": "t", "checkpoint_ns": ""}}

    def hook(event, *flags, **fields):
        sent = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": project, **fields})
        run("hook", "claude-code", "--store", location, "--space", SPACE, *flags, input=sent)

    return {
        ("LangGraph", "store put"): lambda n: store.put(("user",), str(n), {"text": query(n)}),
        ("LangGraph", "store search"): lambda n: store.search(("user",), query=query(n)),
        ("LangGraph", "checkpoint put"): lambda _: saver.put(config, empty_checkpoint(), {}, {}),
        ("LangGraph", "checkpoint get"): lambda _: saver.get_tuple(config),
        ("Agents SDK", "add_items"): lambda n: session.add_items([{"role": "user", "content": f"Hello {n}"}]),
        ("Agents SDK", "get_items"): lambda _: session.get_items(),
        ("memory tool", "create"): lambda n: tool.call(
            {"command": "create", "path": f"/memories/{n}.md", "file_text": "x"}
        ),
        ("memory tool", "view"): lambda _: tool.call({"command": "view", "path": "/memories"}),
        ("hook", "capture"): lambda n: hook("Stop", last_assistant_message=f"Done with {n}."),
        ("hook", "briefing"): lambda _: hook("SessionStart", "--briefing", source="startup"),
        ("hook", "recall"): lambda n: hook("UserPromptSubmit", "--recall", prompt=query(n)),
    }


@contextmanager
def turn_makers(memory, location):
    """A whole turn with a model that answers at once, and so mostly our own part in it."""
    with (
        scripted_server(providers.says("Noted.")) as model,
        server_process(location, "--no-worker", "--upstream", model.url) as server,
    ):
        clients = {
            "no memory": OpenAI(base_url=model.url, api_key="k"),
            "wrap": memory.wrap(OpenAI(base_url=model.url, api_key="k")),
            "proxy": OpenAI(
                base_url=f"{server.url}/openai/v1", api_key=server.token, default_headers={"Remanent-Space": SPACE}
            ),
        }
        ways = {
            name: lambda text, client=client: client.chat.completions.create(model="m", messages=workload.turns([text]))
            for name, client in clients.items()
        }
        ways["LangChain"] = with_memory(FakeListChatModel(responses=["Noted."]), memory).invoke
        ways["Pydantic AI"] = Agent("test", capabilities=[MemoryCapability(memory)]).run
        yield {(name, "a turn"): lambda n, call=call: call(f"{query(n)} ({n})") for name, call in ways.items()}


def whole_store(memory, folder):
    """Timed once, and in this order: each changes the whole store, or reads it all."""
    return {
        "export": lambda _: memory.export(folder / "all.remanent", unencrypted=True),
        "rotate_key": lambda _: memory.rotate_key(),
        "reindex": lambda _: memory.reindex(WordEmbedder()),
        "clear": lambda _: memory.clear(),
        "import_from": lambda _: memory.space("copy").import_from(folder / "all.remanent"),
    }


@contextmanager
def copy_of(location, cluster):
    """Timing adds records, so each way in starts from the same store afresh."""
    with ExitStack() as stack:
        if location.startswith("postgresql:"):
            copy = stack.enter_context(cluster.database(location.rpartition("/")[2]))
        else:
            copy = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            shutil.copytree(location, copy, dirs_exist_ok=True)
            os.sync()
        memory = stack.enter_context(Memory(copy, space=SPACE, background=False))
        yield copy, memory
        memory.flush()


async def measure(fresh, folder):
    results = {}
    for way in WAYS:
        with fresh() as (location, memory):
            async with opened(way, location, memory) as (call, offered):
                for name, prepare in workload.arguments(memory).items():
                    if way == "command" and name == "recall":  # as when it was used in the last few minutes
                        call(name, prepare(0))
                        time.sleep(3)
                    if name in offered:
                        results[way, name] = await timed(partial(call, name), prepare)
    with fresh() as (location, memory):
        for key, call in integrations(memory, location, str(folder / "project")).items():
            if key == ("hook", "recall"):
                call(0)
                time.sleep(3)
            results[key] = await timed(call)
    with fresh() as (location, memory), turn_makers(memory, location) as calls:
        for key, call in calls.items():
            results[key] = await timed(call)
    with fresh() as (_, memory):
        for name, call in whole_store(memory, folder).items():
            results["Python", name] = await timed(call, times=1)
    if untimed := OPERATIONS.keys() - {name for _, name in results}:
        sys.exit(f"workload.py has no call of {', '.join(sorted(untimed))}.")
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 10_000, 100_000])
    parser.add_argument("--engines", nargs="+", default=["sqlite", "postgres"])
    options, columns = parser.parse_args(), {}
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        os.environ |= {"XDG_STATE_HOME": str(root), "XDG_CONFIG_HOME": str(root), "XDG_RUNTIME_DIR": str(root)}
        os.environ["REMANENT_LINGER"] = "10"
        cluster = stack.enter_context(Cluster.running(durable=True)) if "postgres" in options.engines else None
        seeds, everything = stack.enter_context(Memory(root / "seed")), list(workload.texts())
        for size, engine in itertools.product(options.sizes, options.engines):
            seed, folder = seeds.space(str(min(size, DISTINCT))), root / f"{engine}-{size}"
            if not seed.status().records:
                seed.add(workload.turns(everything[:size]), thread="t")
                seed.flush()
            subprocess.run(["git", "init", "-q", folder / "project"], check=True)
            location = stack.enter_context(cluster.database()) if engine == "postgres" else str(folder / "store")
            with Memory(location, space=SPACE, background=False) as memory:
                copy_space(seed, memory, max(size // DISTINCT, 1))
                workload.furnish(memory, size // 20)
            if engine == "postgres":
                cluster.execute("ANALYZE", location.rpartition("/")[2])
            columns[f"{engine} {size:,}"] = asyncio.run(measure(partial(copy_of, location, cluster), folder))
    print(f"| Way in | Operation | {' | '.join(columns)} |\n|---|---|{'--:|' * len(columns)}")
    for way, name in sorted(next(iter(columns.values())), key=lambda key: key[0].lower()):
        print(f"| {way} | {name} | {' | '.join(f'{column[way, name]:,.1f}' for column in columns.values())} |")


if __name__ == "__main__":
    main()
