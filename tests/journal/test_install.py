import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support.sessions import SECRET

from remanent.journal.install import health
from remanent.journal.install.agents import AGENTS
from remanent.journal.install.hook_commands import launcher, shell_command
from remanent.journal.install.installing import installed as agents_in

THEIRS = {"type": "command", "command": "./notify.sh"}
SERVER = {"mcpServers": {"github": {"command": "gh-mcp", "env": {"TOKEN": SECRET}}}}


def files_of(repository):
    found = (path for path in repository.root.rglob("*") if path.is_file() and not {".git", ".memory"} & {*path.parts})
    return {str(path.relative_to(repository.root)): path.read_bytes() for path in found}


def write(repository, name, content):
    (repository.root / name).parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=4) + "\n"
    (repository.root / name).write_bytes(text.encode())


def read(repository, name):
    return (tomllib.loads if name.endswith(".toml") else json.loads)((repository.root / name).read_text())


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize("has_settings", [False, True])
def test_install_merges_can_be_repeated_and_is_undone(repository, name, has_settings):
    agent = AGENTS[name]
    if has_settings:
        event, group = next(iter(agent.events)), THEIRS if name == "cursor" else {"hooks": [THEIRS]}
        write(
            repository, agent.mcp, f'# mine\n[mcp_servers.github]\ntoken = "{SECRET}"\n' if name == "codex" else SERVER
        )
        if has_settings := name != "opencode":  # its hooks are a plugin, in a file of our own
            write(repository, agent.hooks, {"version": 1, "theme": "dark", "hooks": {event: [group]}})
        write(repository, "AGENTS.md", "# Rules\r\n\r\nUse tabs.\r\n")
    before = files_of(repository)
    assert "hook" in repository.run("install", name, "--dry-run") and files_of(repository) == before
    shown = repository.run("install", name)
    installed = files_of(repository)
    server = read(repository, agent.mcp)[{"codex": "mcp_servers", "opencode": "mcp"}.get(name, "mcpServers")][
        "remanent"
    ]
    assert re.search(rf"hook\W+{name}", shown) and SECRET not in shown
    assert server.get("args", server["command"])[-1] == "mcp"
    assert installed["AGENTS.md"].startswith(before.get("AGENTS.md", b"")) and b"resume" in installed[agent.resume]
    assert (b"notify.sh" in installed[agent.hooks]) == has_settings and agents_in(repository.root) == [name]
    assert "Nothing to change" in repository.run("install", name) and files_of(repository) == installed
    repository.run("uninstall", name)
    assert files_of(repository) == before and not agents_in(repository.root)


def test_new_options_replace_the_old_and_each_agent_gets_its_own_units(repository):
    for name in ("claude-code", "codex", "gemini"):
        repository.run("install", name, "--briefing")
        repository.run("install", name, "--recall", "--no-mcp")
    claude, codex, gemini = (read(repository, AGENTS[name].hooks) for name in ("claude-code", "codex", "gemini"))
    [[handler]] = [group["hooks"] for group in claude["hooks"]["UserPromptSubmit"]]
    assert handler["command"].endswith("hook claude-code --recall") and "--briefing" not in str(claude)
    assert codex["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] == 3
    assert gemini["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 10_000 and "mcpServers" not in gemini
    assert "resume" in read(repository, AGENTS["gemini"].resume)["prompt"]
    repository.run("uninstall", "codex")
    assert b"remanent resume" in files_of(repository)["AGENTS.md"] and "CLAUDE.md" not in files_of(repository)


def test_the_installed_command_runs_in_a_shell_and_its_values_stay_text(repository):
    repository.run("install", "codex", "--briefing", "--store", repository.store, "--space", "a b'; touch oops")
    repository.run("journal", "add", "Ask Kim about the quota")
    command = read(repository, ".codex/hooks.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = b'{"hook_event_name": "SessionStart"}'
    done = subprocess.run(command, shell=True, input=event, capture_output=True, cwd=repository.root)
    assert "Ask Kim" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert "oops" not in files_of(repository)


@pytest.mark.parametrize("content", ['{"a": 1, // mine\n}', "[]", '{"mcpServers": []}'])
def test_settings_that_cant_be_merged_stop_everything(repository, content):
    write(repository, ".mcp.json", content)
    assert ".mcp.json" in repository.run("install", "claude-code", status=1)
    assert files_of(repository) == {".mcp.json": content.encode()}


def test_claude_desktop_gets_the_server_by_its_whole_path(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    [change] = json.loads(repository.run("install", "claude-desktop", "--json"))["changes"]
    server = json.loads(Path(change["path"]).read_text())["mcpServers"]["remanent"]
    assert Path(server["command"]).is_file() and not repository.folder.exists()
    repository.run("uninstall", "claude-desktop")
    assert not Path(change["path"]).exists()


def test_without_the_server_extra_no_server_is_registered_and_the_extra_is_named(repository, monkeypatch):
    repository.run("install", "codex")
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert '"server" extra' in repository.run("install", "claude-code") and ".mcp.json" not in files_of(repository)
    assert '"server" extra' in repository.run("install", "claude-desktop", status=1)
    assert "Nothing to change" in repository.run("install", "codex")
    [problem] = health.settings_problems(repository.root)
    assert ".codex/config.toml can't start" in problem and '"server" extra' in problem


def test_the_home_folder_is_no_project(repository, monkeypatch):
    monkeypatch.setenv("HOME", str(repository.root))
    assert "home folder" in repository.run("install", "claude-code", status=1)
    assert not files_of(repository) and not repository.folder.exists()


def test_the_pointer_gives_a_command_that_runs_without_our_path(repository, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "this machine's path" in repository.run("install", "codex")
    command = re.search(r"`([^`]*) \[topic\]`", files_of(repository)["AGENTS.md"].decode())[1]
    assert b"journal is empty" in subprocess.run(command, shell=True, capture_output=True, cwd=repository.root).stdout


@pytest.mark.parametrize("name", AGENTS)
def test_a_teammates_path_and_broken_settings_are_noticed(repository, name):
    repository.run("install", name)
    assert not [*health.settings_problems(repository.root)]
    for path in {AGENTS[name].hooks, AGENTS[name].mcp}:
        write(repository, path, (repository.root / path).read_text().replace(launcher()[0], "/opt/kim/remanent"))
    [problem] = health.settings_problems(repository.root)
    assert "/opt/kim/remanent" in problem and f"remanent install {name}" in problem
    repository.run("install", name)
    assert not [*health.settings_problems(repository.root)]
    settings = AGENTS[name].mcp if name == "opencode" else AGENTS[name].hooks
    write(repository, settings, (repository.root / settings).read_text() + ",")
    [problem] = health.settings_problems(repository.root)
    assert settings in problem


def test_the_doctor_reports_on_the_journal_and_the_hooks_until_they_are_put_right(repository, cli):
    repository.run("install", "claude-code")
    repository.memory().close()
    repository.edit("criterion.md", "2000 tokens", "lots")
    assert repository.take(*next(repository.events("@user Never use floats.\n@assistant OK.")))
    report = cli("doctor", status=1, cwd=repository.root).stdout
    assert "FIX journal The ceiling" in report and "FIX hooks" in report
    repository.edit("criterion.md", "lots", "500")
    repository.run("journal", "sync", "--store", repository.store)
    assert "Installed for claude-code" in cli("doctor", cwd=repository.root).stdout


def test_a_reinstall_keeps_what_the_user_added_to_codexs_server(repository):
    others = '# Mine\n[mcp_servers.github]\nargs = [\n  ["a"],\n]\n'
    repository.run("install", "codex")
    write(
        repository,
        ".codex/config.toml",
        '[mcp_servers.remanent]\ncommand = "old"\nargs = [\n  "mcp",\n]\n\nstartup_timeout_sec = 30\n\n'
        f'[mcp_servers.remanent.env]\nREMANENT_KEY_FILE = "/k"\n{others}',
    )
    repository.run("install", "codex", "--space", "shop")
    server = read(repository, ".codex/config.toml")["mcp_servers"]["remanent"]
    assert server["args"][-1] == "shop" and server["command"] != "old"
    assert (server["startup_timeout_sec"], server["env"]) == (30, {"REMANENT_KEY_FILE": "/k"})
    repository.run("uninstall", "codex")
    assert files_of(repository) == {".codex/config.toml": others.encode()}


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("make lint && {}", "make lint"),
        ("{} 2>&1; make lint", "make lint"),
        ("REMANENT_KEY_FILE='/my key' {}", None),
        ("nice -n 5 {} || true", None),
        ("make lint && A=1 {} && make docs", "make lint && true && make docs"),
        ("if make lint; then {}; fi", "if make lint; then true ; fi"),
    ],
)
def test_what_the_user_added_to_a_hook_stays(repository, command, left):
    def handlers():
        return read(repository, ".claude/settings.json").get("hooks", {}).get("Stop", [{"hooks": []}])[0]["hooks"]

    ours = shell_command("hook", "claude-code")
    handler = {"type": "command", "command": command.format(f"{ours} --briefing"), "timeout": 99}
    write(repository, ".claude/settings.json", {"theme": "dark", "hooks": {"Stop": [{"hooks": [handler]}]}})
    assert not [*health.settings_problems(repository.root)]
    repository.run("install", "claude-code", "--space", "a b")
    assert handlers() == [handler | {"command": command.format(f"{ours} --space 'a b'")}]
    repository.run("uninstall", "claude-code")
    assert handlers() == ([handler | {"command": left}] if left else [])


@pytest.mark.parametrize("program", ["uv run remanent", '"$CLAUDE_PROJECT_DIR"/.venv/bin/python -m remanent'])
def test_the_users_own_way_to_start_a_hook_stays(repository, program):
    handler = {"type": "command", "command": f"{program} hook claude-code"}
    write(repository, ".claude/settings.json", {"hooks": {"Stop": [{"hooks": [handler]}]}})
    repository.run("install", "claude-code", "--briefing")
    [group] = read(repository, ".claude/settings.json")["hooks"]["Stop"]
    assert group["hooks"][0]["command"] == f"{program} hook claude-code --briefing"
    assert not [*health.settings_problems(repository.root)]


def test_a_hook_that_cant_be_edited_is_left_alone(repository):
    handler = {"type": "command", "command": "sh -c 'make lint; remanent hook claude-code'"}
    write(repository, ".claude/settings.json", {"hooks": {"Stop": [{"hooks": [handler]}]}})
    before = files_of(repository)
    assert "within quotes" in repository.run("uninstall", "claude-code", status=1) and files_of(repository) == before
