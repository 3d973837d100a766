"""A real server on loopback: in a thread, or as the command runs it."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace


@contextmanager
def serving(memory, owner="owner", **options):
    import uvicorn

    from remanent.server.app import make_app
    from remanent.server.connections import Protocol

    token = memory.grant(owner, all_spaces=True, access=["own"]).token
    server = uvicorn.Server(
        uvicorn.Config(make_app(memory, **options), log_level="error", interface="asgi3", ws="none", http=Protocol)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{listener.getsockname()[1]}", token=token)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def server_process(location, *arguments, port=0):
    command = [
        sys.executable,
        "-m",
        "remanent",
        "serve",
        "--store",
        str(location),
        "--port",
        str(port),
        "--json",
        *arguments,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield SimpleNamespace(**json.loads(process.stdout.readline()), process=process)
        finally:
            process.terminate()
