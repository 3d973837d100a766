"""Mistakes in setting a server up."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.samples import ROOT

from remanent import InvalidInput, Memory
from remanent.cli import migrate


@pytest.mark.parametrize("has_grants", [False, True])
def test_a_server_with_another_signing_key_does_not_start(memory, cli, monkeypatch, has_grants):
    memory.remember("The rent is 900")
    if has_grants:
        memory.grant("owner")
    monkeypatch.setenv("REMANENT_KEY", "ab" * 32)
    assert "Restore that key" in cli("serve", "--port", "0", status=1).stderr


def test_a_pattern_of_spaces_is_refused_unless_a_space_has_that_name(memory):
    with pytest.raises(InvalidInput, match="no pattern"):
        memory.grant("app", spaces=["users/*"])
    memory.space("users/*").remember("An odd name")
    assert memory.grant("app", spaces=["users/*"]).spaces == ("users/*",)


def test_a_delegates_token_is_masked_when_it_is_pasted_into_a_memory(memory):
    token = memory.grant("app").token
    assert memory.remember(f"Open {token} later").text == "Open [REDACTED:token] later"


def test_a_servers_address_without_its_scheme_does_not_become_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInput, match="http://"):
        Memory("127.0.0.1:8720", token="rmnt_0")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("is_new_file", [False, True])
def test_a_folder_moves_to_where_another_key_is_in_use(folder, tmp_path, monkeypatch, is_new_file):
    with Memory(folder, background=False) as memory:
        memory.remember("The rent is 900")
    monkeypatch.setenv("REMANENT_KEY", str(tmp_path / "secrets/signing.key") if is_new_file else "ab" * 32)
    assert migrate.main("migrate", [str(folder), str(tmp_path / "new")]) == 0
    with Memory(tmp_path / "new", background=False) as moved:
        moved.remember("The deposit is 1800")
        assert moved.verify().ok and len(moved.records()) == 2


def test_the_dockerfiles_commands_run(tmp_path):
    """But for the installation, which scripts/check-wheel covers."""
    lines = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "").splitlines()
    copied = [name for line in lines if line.startswith("COPY") for name in line.split()[1:-1]]
    [command] = [line[4:] for line in lines[lines.index("USER remanent") :] if line.startswith("RUN")]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = command.replace("/tmp/", f"{tmp_path}/")
    done = subprocess.run(command, shell=True, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "minilm works" in done.stdout and all((ROOT / name).exists() for name in copied)
