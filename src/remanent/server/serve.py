"""`remanent serve` and `remanent mcp`."""

import argparse
import json
import logging
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

from remanent.api.memory import Memory
from remanent.commands import new_parser, open_memory, reporting
from remanent.core import grants
from remanent.errors import Conflict, InvalidInput, MissingExtra, RemanentError
from remanent.journal.project import find_project
from remanent.journal.state import has_opted_in
from remanent.store import spaces

_OWNER = "owner"
_GRACE_SECONDS = 20


@reporting
def main(name: str, arguments: list[str]) -> int:
    try:
        return _serve(arguments) if name == "serve" else _mcp(arguments)
    except ModuleNotFoundError as error:
        raise MissingExtra.named("server") from error


def _mcp(arguments: list[str]) -> int:
    parser = new_parser("mcp", "Serve one space to an agent over MCP, on standard input and output.")
    parser.add_argument(
        "--user", action="store_true", help="Pass over a repository's journal unless `init` was run there"
    )
    options, project = parser.parse_args(arguments), find_project()
    if options.user and project and not has_opted_in(project):
        project = None
        os.chdir(Path.home().anchor)  # so that nothing takes it for the project
    import anyio
    from mcp.server.stdio import stdio_server

    from remanent.server.mcp_tools import mcp_server

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    with open_memory(options, background=True) as memory:
        server = mcp_server(lambda _: memory, project)
        _warm_up(memory)
        anyio.run(run, backend_options={"use_uvloop": sys.platform != "win32"})
    return 0


def _serve(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    import uvicorn

    from remanent.server.app import make_app
    from remanent.server.connections import Protocol
    from remanent.server.proxy import KEY_VARIABLE, Upstream

    upstream = Upstream.at(options.upstream, os.environ.get(KEY_VARIABLE, "")) if options.upstream else None
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # it quotes the requests that it can't read
    logging.getLogger("remanent.server").setLevel(logging.DEBUG if options.log_requests else logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises it again once it has drained
    with (
        _listening(options.host, options.port) as listener,
        open_memory(options, background=not options.no_worker) as memory,
    ):
        _check_key(memory)
        app = make_app(
            memory,
            hosts=[options.host, *options.allow_host],
            max_body=options.max_body,
            rate=options.rate,
            upstream=upstream,
        )
        _announce(options, listener.getsockname()[1], _first_token(memory, again=options.new_token))
        _warm_up(memory, keep_working=not options.no_worker)
        config = uvicorn.Config(
            app,
            access_log=False,
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            timeout_keep_alive=75,
            interface="asgi3",
            ws="none",
            http=Protocol,
        )
        uvicorn.Server(config).run([listener])
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("serve", "Serve the store over HTTP and MCP, with a page to look inside it.")
    parser.add_argument("--host", default="127.0.0.1", help="The address to listen on; by default this machine only")
    parser.add_argument("--port", type=int, default=8720, help="0 takes any that is free")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="A name by which clients reach it"
    )
    parser.add_argument(
        "--upstream",
        metavar="URL",
        help="Be a proxy to this provider that adds memory; its key is in REMANENT_UPSTREAM_KEY",
    )
    parser.add_argument("--max-body", type=_positive, default=32_000_000, metavar="BYTES", help="The largest request")
    parser.add_argument("--rate", type=_positive, default=2000, help="Requests a second, for each credential")
    parser.add_argument("--new-token", action="store_true", help="Replace the owner's token, and print the new one")
    parser.add_argument("--no-worker", action="store_true", help="Leave background jobs to `remanent worker`")
    parser.add_argument("--log-requests", action="store_true", help="Log each request's route, status and time")
    return parser


def _positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        raise InvalidInput(f"Can't listen on {host}:{port} ({error}). Choose another --port.") from error


def _check_key(memory: Memory) -> None:
    """With another key, a node would refuse most writes, and make new spaces that no other node can write to."""
    store = memory._scope.engine.store
    with store.database.read(fresh=True) as transaction:
        has_grants = spaces.state(transaction, grants.SPACE) is not spaces.UNWRITTEN
        for space in [grants.SPACE] if has_grants else spaces.names(transaction)[:1]:
            store.keys.matching(spaces.state(transaction, space).owner, space)


def _first_token(memory: Memory, *, again: bool) -> str | None:
    if any(grant.name == _OWNER for grant in memory.grants()):
        if not again:
            return None
        memory.revoke(_OWNER)
    with suppress(Conflict):  # another server of the same store was first
        return memory.grant(_OWNER, all_spaces=True, access=["own"]).token
    return None


def _announce(options: argparse.Namespace, port: int, token: str | None) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if options.json:
        print(json.dumps({"url": url, "token": token}), flush=True)
    elif token:
        print(
            f"Open {url}/#token={token}\n"
            "That token is the owner's, and is shown only now. For apps, use `remanent grant`.",
            flush=True,
        )
    else:
        print(f"Serving at {url}/\nIf the owner's token is lost, start with --new-token.", flush=True)


def _warm_up(memory: Memory, *, keep_working: bool = True) -> None:
    """Load the model before the first request needs it, and take up the jobs that are waiting."""
    if memory._local is None:
        return
    engine = memory._local.engine

    def load() -> None:
        with suppress(RemanentError):
            engine.searcher.get()
            engine.encoder(engine.embedder_name()).embed(["ready"])

    threading.Thread(target=load, name="remanent-warm-up").start()
    if keep_working:
        engine.pool.get().stay()
