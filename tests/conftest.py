import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from remanent import Memory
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
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
        patch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
        yield


@pytest.fixture
def folder(tmp_path):
    """For what only a SQLite store has."""
    return tmp_path / "store"


@pytest.fixture
def location(folder):
    return str(folder)


@pytest.fixture
def memory(location):
    with Memory(location, timezone="UTC") as opened:
        yield opened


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
