"""Reach the worker that answers searches for commands and hooks, which would otherwise each load the model.

Its callers count milliseconds, so this imports little. Whatever goes wrong, they do the work themselves.
"""

import json
import os
import socket
import stat
import sys
import zlib
from pathlib import Path

from remanent.locations import is_server

LINGER_VARIABLE = "REMANENT_LINGER"
_LINGER_SECONDS = 600
_PATIENCE_SECONDS = 1.0
_SETTINGS = ("REMANENT_", "XDG_", "HF_", "PG", "OPENAI_", "ANTHROPIC_", "OLLAMA_", "TZ", "HOME")
_OF_ONE_REQUEST = ("REMANENT_STORE", "REMANENT_SPACE", LINGER_VARIABLE, "XDG_SESSION_ID")
_PATHS = ("REMANENT_KEY", "REMANENT_KEY_FILE", "REMANENT_MODEL_DIR")
_IN_THE_NAME = ("REMANENT_LLM", "REMANENT_KEY_FILE", "REMANENT_MODEL_DIR", "XDG_DATA_HOME", "TZ", "HOME")


def linger_seconds() -> int:
    given = os.environ.get(LINGER_VARIABLE, "")
    return 0 if os.name != "posix" else int(given) if given.isdecimal() else _LINGER_SECONDS


def settings() -> dict[str, str]:
    """A worker answers only a caller with the same, and so only one that has the store's secret."""
    found = {
        name: value for name, value in os.environ.items() if name.startswith(_SETTINGS) and name not in _OF_ONE_REQUEST
    }
    return found | {
        name: str(Path(found[name]).absolute()) for name in _PATHS if found.get(name) and Path(found[name]).exists()
    }


def _spelled(store: str | None) -> str:
    return store or "" if not store or "://" in store else os.path.realpath(os.path.expanduser(store))  # noqa: PTH111


def identity(store: str | None) -> list[object]:
    return [_spelled(store), __file__, sys.prefix, settings()]


def path_of(store: str | None) -> Path:
    """In a folder that only this user can enter. No secret goes into the name."""
    base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    (folder := Path(base, f"remanent-{os.getuid()}")).mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private.")
    named = [_spelled(store).rpartition("@")[2], __file__, *map(settings().get, _IN_THE_NAME)]
    return folder / f"{zlib.crc32(json.dumps(named).encode()):08x}.sock"


def ask(store: str | None, request: dict[str, object]) -> str | None:
    """None if there is no worker, or it declines."""
    try:
        if linger_seconds():
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(_PATIENCE_SECONDS)
                connection.connect(str(path_of(store)))
                connection.sendall(json.dumps(request | {"identity": identity(store)}).encode() + b"\n")
                answer: str | None = json.loads(connection.makefile("rb").readline())
                return answer
    except (OSError, ValueError):
        pass
    return None


def start_answering(store: str | None) -> None:
    """For next time. Nothing waits for it."""
    if linger_seconds() and not is_server(store):
        start_worker(_spelled(store), "--answer", cwd="/")


def start_worker(store: str, *options: str, cwd: str | None = None) -> None:
    import subprocess

    subprocess.Popen(
        [sys.executable, "-P", "-m", "remanent", "worker", *options],
        env=os.environ | settings() | {"REMANENT_STORE": store},  # not an argument: others can read those
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
