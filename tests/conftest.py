import inspect
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.cluster import Cluster
from support.serving import serving

from remanent import Memory, clock
from remanent.models import minilm_files

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment():
    """No test sees the developer's stores, keys or agents, or reaches a provider. The model is fetched once."""
    names = (minilm_files.MODEL_FILE, minilm_files.TOKENIZER_FILE)
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith(("REMANENT_", "OPENAI_", "ANTHROPIC_"))]:
            if not name.startswith("REMANENT_TEST"):
                patch.delenv(name)
        model = Path(home, "model")
        model.mkdir()
        for name in names:
            (model / Path(name).name).write_bytes(minilm_files.read(name))
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
        for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"):
            patch.delenv(name, raising=False)
        patch.setenv("HOME", home)
        patch.setenv("REMANENT_MODEL_DIR", str(model))
        patch.setenv("REMANENT_LINGER", "0")
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
        patch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
        yield


@pytest.fixture
def folder(tmp_path):
    """For what only a SQLite store has."""
    return tmp_path / "store"


@pytest.fixture(scope="session")
def cluster():
    with Cluster.running() as started:
        yield started


@pytest.fixture
def postgres(cluster):
    with cluster.database() as url:
        yield url


@pytest.fixture
def location(request, folder):
    return request.getfixturevalue("postgres") if getattr(request, "param", "") == "postgres" else str(folder)


@pytest.fixture
def memory(request, location):
    with Memory(location, timezone="UTC") as opened:
        if getattr(request, "param", "") != "http":
            yield opened
            return
        with serving(opened) as server, Memory(server.url, token=server.token, timezone="UTC") as remote:
            yield remote


@pytest.fixture
def later(monkeypatch):
    """Moves the store's clock forward by so many seconds."""

    def move(seconds):
        before = clock.now
        monkeypatch.setattr(clock, "now", lambda: before() + int(seconds * clock.SECOND))

    return move


def pytest_generate_tests(metafunc):
    """A test marked `behaviour` runs on both engines and, if it needs only a `memory`, through a server too."""
    if not metafunc.definition.get_closest_marker("behaviour") or "location" not in metafunc.fixturenames:
        return
    arguments = inspect.signature(metafunc.function).parameters
    if (
        "memory" in metafunc.fixturenames
        and not {"location", "cli", "folder"} & arguments.keys()
        and not metafunc.definition.get_closest_marker("local")
    ):
        ways = {"sqlite": ("", ""), "postgres": ("postgres", ""), "http": ("", "http")}
        metafunc.parametrize(("location", "memory"), ways.values(), ids=ways, indirect=True)
    elif "folder" not in arguments:
        metafunc.parametrize("location", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def cli(location):
    def run(command, *arguments, input="", status=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "remanent", command, "--store", location, *map(str, arguments)],
            input=input,
            capture_output=True,
            text=True,
            timeout=120,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    return run
