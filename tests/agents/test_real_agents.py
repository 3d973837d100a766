"""Run by `scripts/test-agents`, which installs the agents."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CLIENTS = os.environ.get("REMANENT_TEST_AGENTS")
pytestmark = pytest.mark.skipif(not CLIENTS, reason="scripts/test-agents runs these")


@pytest.mark.parametrize("options", [[], ["--user"]], ids=["project", "user"])
@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini", "opencode"])
def test_a_real_agent_is_captured_and_briefed(agent, options, tmp_path):
    home, repository = tmp_path / "home", tmp_path / "shop"
    for folder in (home, repository):
        folder.mkdir()
    programs = [Path(CLIENTS, "node_modules/.bin"), Path(sys.executable).parent, Path(shutil.which("node")).parent]
    environment = {
        "HOME": str(home),
        "PATH": os.pathsep.join([*map(str, programs), "/usr/bin", "/bin", "/usr/sbin"]),
        "XDG_DATA_HOME": str(tmp_path / "data"),
        "REMANENT_MODEL_DIR": os.environ["REMANENT_MODEL_DIR"],
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "ORT_DISABLE_TELEMETRY": "1",
    }
    isolated = [shutil.which("unshare"), "--net", *["--map-root-user"] * bool(os.geteuid())]
    session = [sys.executable, Path(__file__).with_name("session.py"), agent, *options]
    done = subprocess.run([*isolated, *session], cwd=repository, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
