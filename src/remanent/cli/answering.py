"""`remanent worker --answer`: keep a store open and its model loaded for a while, and search for commands and hooks."""

import json
import os
import socketserver
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from remanent import worker_socket
from remanent.api.memory import Memory
from remanent.cli import operations
from remanent.commands import no_store_at
from remanent.errors import RemanentError, RemanentWarning
from remanent.journal.capture.indexing import index_if_free
from remanent.store import encryption, spaces
from remanent.store.sqlite import FILE_NAME

_POLL_SECONDS = 1.0
_MOST_WORKERS = 3  # of one user: each holds a model
_MAX_REQUEST = 64_000_000


def answer_until_idle() -> None:
    store = os.environ.get("REMANENT_STORE")
    path = worker_socket.path_of(store)
    warnings.simplefilter("error", RemanentWarning)  # the caller then searches by itself, and shows the warning
    if no_store_at(store):
        return
    with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0, mode=0o600), Memory() as memory:
        engine = memory._scope.engine
        engine.searcher.get()
        engine.encoder(engine.embedder_name()).embed(["ready"])
        path.unlink(missing_ok=True)  # a killed worker's
        with _Server(path, memory, worker_socket.identity(store)) as server:
            try:
                while server.is_current() and (server.is_wanted() or engine.pool.get().has_work()):
                    server.handle_request()
            finally:
                path.unlink(missing_ok=True)


class _Server(socketserver.ThreadingUnixStreamServer):
    timeout, request_queue_size = _POLL_SECONDS, 64

    def __init__(self, path: Path, memory: Memory, identity: list[object]) -> None:
        super().__init__(str(path), _Handler)
        path.chmod(0o600)
        self._path, self._memory, self._identity = path, memory, identity
        self._database = memory._scope.engine.database
        modules = (module for name, module in list(sys.modules.items()) if name.partition(".")[0] == "remanent")
        self._files = [
            *(str(module.__file__) for module in modules),
            *filter(None, [os.environ.get("REMANENT_KEY_FILE")]),
        ]
        self._at_start = self._fingerprint()

    def _fingerprint(self) -> list[object]:
        found: list[object] = [(each.st_ino, each.st_mtime_ns) for each in map(os.stat, self._files)]
        return [*found, self._database.is_local and (self._database.folder / FILE_NAME).stat().st_ino]

    def is_current(self) -> bool:
        """Not after an upgrade, a change of the secret, or once the store or its key file was moved or replaced."""
        with suppress(OSError, RemanentError), self._database.read(fresh=True) as transaction:
            is_unlocked = spaces.setting(transaction, encryption.LOCK) == self._database.keyring.lock
            return is_unlocked and self._fingerprint() == self._at_start
        return False

    def is_wanted(self) -> bool:
        with suppress(OSError):
            used = self._path.stat().st_mtime
            newer = sum(each.stat().st_mtime > used for each in self._path.parent.glob("*.sock"))
            return newer < _MOST_WORKERS and time.time() < used + worker_socket.linger_seconds()
        return False

    def answer(self, request: dict[str, Any]) -> str | None:
        if request["identity"] != self._identity or not self.is_current():
            return None
        if "command" not in request:  # a write has left jobs
            self._memory._scope.engine.pool.get().wake(urgent=True)
            return ""
        os.utime(self._path)
        memory, (name, *arguments) = self._memory.space(request["space"]), request["command"]
        if request["journal"]:
            index_if_free(memory._scope, Path(request["journal"]))
        return operations.output_of(memory, name, arguments)


class _Handler(socketserver.StreamRequestHandler):
    server: _Server
    timeout = 5

    def handle(self) -> None:
        answer = None
        with suppress(Exception, SystemExit):  # the caller meets the same error by itself, and reports it
            answer = self.server.answer(json.loads(self.rfile.readline(_MAX_REQUEST)))
        self.wfile.write(json.dumps(answer).encode() + b"\n")
