"""A PostgreSQL instance of the tests' own, on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

_numbers = itertools.count()
# PostgreSQL and PgBouncer refuse to run as root.
USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


def program(name):
    folders = [
        os.environ.get("REMANENT_TEST_POSTGRES", ""),
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))),
        "/usr/sbin",
    ]
    if found := shutil.which(name, path=os.pathsep.join(filter(None, folders))) or shutil.which(name):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, folder):
        self.folder, self.port = Path(folder), free_port()
        if USER:
            shutil.chown(folder, USER)

    @classmethod
    @contextmanager
    def running(cls, *, following=None, durable=False):
        """`following` makes it a streaming replica of that cluster."""
        with tempfile.TemporaryDirectory() as folder:
            cluster = cls(folder)
            if following:
                cluster.run(
                    "pg_basebackup", "-d", following.url(), "-D", "data", "-R", "--checkpoint=fast", "--no-sync"
                )
            else:
                cluster.run(
                    "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
                )
            with (cluster.folder / "data/postgresql.conf").open("a") as settings:
                settings.write(f"port={cluster.port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''\n")
                settings.write(f"max_connections=200\nfsync={'on' if durable else 'off'}\n")
            cluster.control("start")
            try:
                yield cluster
            finally:
                cluster.control("stop", "-m", "immediate", check=False)

    def run(self, name, *arguments, check=True):
        subprocess.run(
            [program(name), *arguments],
            cwd=self.folder,
            user=USER,
            check=check,
            stdout=subprocess.DEVNULL,
            stderr=None if check else subprocess.DEVNULL,
        )

    def control(self, action, *arguments, check=True):
        self.run("pg_ctl", action, "-D", "data", "-w", "-l", "log", *arguments, check=check)

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def execute(self, sql, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def database(self, template="template1"):
        name = f"test_{next(_numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")
