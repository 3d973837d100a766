"""Time the operations through every way in, on both engines, at three sizes. Prints medians, in milliseconds.

    python benchmarks/interfaces.py [--sizes 100 10000 100000] [--engines sqlite postgres]

The text is nothing that was tuned to: long turns and code from Python's standard library, and other scripts. Past
2,000 records, it and its vectors repeat.
"""

import argparse
import ast
import asyncio
import itertools
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from statistics import median

from scale import copy_space
from serving import mcp_over_http, mcp_over_stdio

from remanent import AsyncMemory, Memory
from remanent.integrations import anthropic, langgraph, openai_agents

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.cluster import Cluster
from support.serving import server_process

SPACE, DISTINCT = "timed", 2000
OTHER_SCRIPTS = [
    "周五去图书馆还书，然后买菜",
    "明日は歯医者に行きます",
    "Завтра встреча с командой в десять",
    "Am Montag ziehe ich nach Köln um",
    "I collect stamps from Peru",
]
QUERIES = [
    "How do I parse a date?",
    "socket timeout",
    "还书",
    "What closes the file?",
    "встреча",
    "thread safety of the queue",
    "decode bytes",
]


def texts():
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    functions = (
        node
        for file in files
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node)
    )
    for number, node in enumerate(itertools.islice(functions, DISTINCT)):
        yield [
            ast.get_docstring(node),
            ast.unparse(node),
            f"{OTHER_SCRIPTS[number % 5]} {number}",
            ast.get_docstring(node),
        ][number % 4][:780]


def operations(ids):
    """For each, its arguments in the nth call."""
    return {
        "add": lambda n: {"messages": [{"role": "user", "content": f"Please look at ticket {n}"}]},
        "remember": lambda n: {"text": f"The timeout of job J{n} is {n} seconds"},
        "analyze": lambda n: {"text": f"I adopted a cat called Miso{n}."},
        "update": lambda n: {"id": next(ids), "text": f"Corrected {n}"},
        "flush": lambda _: {},
        "recall": lambda n: {"query": QUERIES[n % 7]},
        "context": lambda n: {"query": QUERIES[n % 7]},
        "ask": lambda n: {"question": QUERIES[n % 7]},
        "facts": lambda _: {"limit": 20},
        "entities": lambda _: {},
        "get": lambda _: {"id": next(ids)},
        "history": lambda _: {"id": next(ids)},
        "records": lambda _: {"limit": 20},
        "status": lambda _: {},
        "verify": lambda _: {},
        "forget": lambda _: {"id": next(ids)},
    }


def run(*arguments, **options):
    subprocess.run(
        [sys.executable, "-m", "remanent", *arguments], check=True, stdout=subprocess.DEVNULL, text=True, **options
    )


def command(location, name, arguments):
    positional = [arguments.pop(key) for key in ("id", "text", "query") if key in arguments]
    flags = [f"--{key}={value}" for key, value in arguments.items()]
    run(name, *positional, *flags, "--store", location, "--space", SPACE)


async def timed(call, times):
    """Fewer calls of what is slow."""
    taken = []
    while len(taken) < times and sum(taken) < 0.5:
        start = time.perf_counter()
        if asyncio.iscoroutine(result := call(len(taken))):
            await result
        taken.append(time.perf_counter() - start)
    return median(taken) * 1000


def integrations(memory, location, project):
    store, saver, session, tool = (
        langgraph.Store(memory),
        langgraph.Checkpointer(memory),
        openai_agents.Session(memory, "s"),
        anthropic.MemoryTool(memory),
    )
    config = {"configurable": {"thread_id": "t", "checkpoint_ns": ""}}
    event = {"hook_event_name": "Stop", "session_id": "s", "cwd": project, "last_assistant_message": "Done."}
    from langgraph.checkpoint.base import empty_checkpoint

    return {
        ("LangGraph", "store put"): lambda n: store.put(("user",), str(n), {"text": QUERIES[n % 7]}),
        ("LangGraph", "store search"): lambda n: store.search(("user",), query=QUERIES[n % 7]),
        ("LangGraph", "checkpoint put"): lambda _: saver.put(config, empty_checkpoint(), {}, {}),
        ("LangGraph", "checkpoint get"): lambda _: saver.get_tuple(config),
        ("Agents SDK", "add_items"): lambda n: session.add_items([{"role": "user", "content": f"Hello {n}"}]),
        ("Agents SDK", "get_items"): lambda _: session.get_items(),
        ("memory tool", "create"): lambda n: tool.call(
            {"command": "create", "path": f"/memories/{n}.md", "file_text": "x"}
        ),
        ("memory tool", "view"): lambda _: tool.call({"command": "view", "path": "/memories"}),
        ("Python", "window"): lambda _: memory.thread("s").window(500),
        ("hook", "capture"): lambda _: run("hook", "claude-code", "--store", location, input=json.dumps(event)),
    }


async def measure(location, memory, project):
    async with AsyncExitStack() as stack:
        server = stack.enter_context(server_process(location, "--no-worker"))
        remote = stack.enter_context(Memory(server.url, token=server.token, space=SPACE))
        awaited = await stack.enter_async_context(AsyncMemory(location, space=SPACE, background=False))
        mcp = {"MCP stdio": mcp_over_stdio(location, SPACE), "MCP HTTP": mcp_over_http(server, SPACE)}
        mcp = {way: await stack.enter_async_context(client) for way, client in mcp.items()}
        ways = {
            way: lambda name, arguments, each=each: getattr(each, name)(**arguments)
            for way, each in {"Python": memory, "async": awaited, "HTTP": remote}.items()
        }
        ways |= {way: client.call_tool for way, client in mcp.items()}
        ways["command"] = lambda name, arguments: command(location, name, arguments)
        offered = {
            "command": ("remember", "recall", "context", "facts", "get", "status"),
            **dict.fromkeys(mcp, ("remember", "recall", "context", "facts", "update", "forget")),
        }
        spare = memory.add([{"role": "assistant", "content": f"Spare {number}"} for number in range(300)])
        for call in ways.values():
            await timed(lambda _, call=call: call("recall", {"query": "warm"}), 2)
        results = {}
        for name, arguments in operations(iter(record.id for record in spare)).items():
            for way, call in ways.items():
                if name in offered.get(way, [name]):
                    results[way, name] = await timed(
                        lambda n, call=call, name=name, arguments=arguments: call(name, arguments(n)), 11
                    )
    memory.flush()
    for key, call in integrations(memory, location, project).items():
        results[key] = await timed(call, 11)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 10_000, 100_000])
    parser.add_argument("--engines", nargs="+", default=["sqlite", "postgres"])
    options, columns = parser.parse_args(), {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        os.environ |= {
            "REMANENT_KEY": os.urandom(32).hex(),
            "XDG_STATE_HOME": str(folder),
            "XDG_CONFIG_HOME": str(folder),
        }
        subprocess.run(["git", "init", "-q", folder / "project"], check=True)
        cluster = stack.enter_context(Cluster.running(durable=True)) if "postgres" in options.engines else None
        seeds, everything = stack.enter_context(Memory(folder / "seed")), list(texts())
        for size, engine in itertools.product(options.sizes, options.engines):
            seed = seeds.space(str(min(size, DISTINCT)))
            if not seed.status().records:
                seed.add(
                    [
                        {"role": ("user", "assistant")[number % 2], "content": text}
                        for number, text in enumerate(everything[:size])
                    ],
                    thread="t",
                )
                seed.flush()
            location = stack.enter_context(cluster.database()) if engine == "postgres" else str(folder / str(size))
            with Memory(location, space=SPACE, background=False) as memory:
                copy_space(seed, memory, max(size // DISTINCT, 1))
                if engine == "postgres":
                    cluster.execute("ANALYZE", location.rpartition("/")[2])
                columns[f"{engine} {size:,}"] = asyncio.run(measure(location, memory, str(folder / "project")))
    print(f"| Way in | Operation | {' | '.join(columns)} |\n|---|---|{'--:|' * len(columns)}")
    for way, name in sorted(next(iter(columns.values())), key=lambda key: key[0].lower()):
        print(f"| {way} | {name} | {' | '.join(f'{column[way, name]:,.1f}' for column in columns.values())} |")


if __name__ == "__main__":
    main()
