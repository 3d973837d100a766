"""One agent's sessions in a new repository, with assertions. `test_real_agents.py` runs this without a network.

python session.py AGENT [--user]
"""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import scripted_model

HOME, ROOT = Path.home(), Path.cwd()


def run(*command, check=True):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=200)
    assert not check or done.returncode == 0, f"{command}: {done.stdout} {done.stderr}"
    return done.stdout


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def claude_code(url):
    os.environ |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "sk-ant-none", "DISABLE_AUTOUPDATER": "1"}
    os.environ |= {"DISABLE_TELEMETRY": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    write(HOME / ".claude/settings.json", {"enabledMcpjsonServers": ["remanent"]})
    write(HOME / ".claude.json", {"projects": {str(ROOT): {"hasTrustDialogAccepted": True}}})
    return lambda prompt: ["claude", "-p", prompt, "--allowedTools", "Bash,Write,mcp__remanent"]


def codex(url):
    os.environ["SCRIPTED_KEY"] = "none"
    provider = f'name = "scripted", base_url = "{url}/v1", env_key = "SCRIPTED_KEY", wire_api = "responses"'
    settings = [
        'model_provider = "scripted"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "features = { plugins = false, apps = false }",
        f"model_providers.scripted = {{ {provider} }}",
        f'projects."{ROOT}".trust_level = "trusted"',
    ]
    write(HOME / ".codex/config.toml", "\n".join([*settings, ""]))
    approvals = ["--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust"]
    return lambda prompt: ["codex", "exec", *approvals, prompt]


def gemini(url):
    os.environ |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none"}
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    write(HOME / ".gemini/settings.json", settings | {"general": {"enableAutoUpdate": False}})
    write(HOME / ".gemini/trustedFolders.json", {str(ROOT): "TRUST_FOLDER"})
    return lambda prompt: ["gemini", "-m", "gemini-2.5-pro", "--yolo", "-p", prompt]


def opencode(url):
    for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"):
        os.environ[f"OPENCODE_DISABLE_{name}"] = "1"
    os.environ |= {"npm_config_offline": "true", "npm_config_fetch_retries": "0"}  # it installs its plugins' types
    provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": "none"}}}
    settings = {"share": "disabled", "model": "anthropic/claude-sonnet-4-5", "provider": provider}
    write(HOME / ".config/opencode/opencode.json", settings)
    return lambda prompt: ["opencode", "run", prompt]


def briefing_with(words):
    give_up_at = time.monotonic() + 30
    while words not in (briefing := run("remanent", "resume", check=False)):
        assert time.monotonic() < give_up_at, (
            f"{words!r} is not in {briefing!r}. {run('remanent', 'doctor', check=False)}"
        )
        time.sleep(0.5)
    return briefing


def main(agent, *options):
    run("ip", "link", "set", "lo", "up")
    requests = []
    model = scripted_model.server(ROOT, requests)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    asking = globals()[agent.replace("-", "_")](f"http://127.0.0.1:{model.server_port}")
    write(HOME / ".gitconfig", "[user]\nname = Test\nemail = test@example.test\n")
    write(ROOT / "test_shop.py", "import basket, unittest\nclass Basket(unittest.TestCase):\n  def test(_): pass\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        run("git", *arguments)
    run("remanent", "install", agent, "--briefing", "--recall", *options)
    if options:
        run(*asking("Run the tests (case broken)"))
        time.sleep(3)
        assert run("git", "status", "--porcelain", "--", ":(exclude)__pycache__") == ""
        run("remanent", "init")
    if agent == "codex":
        assert "aren't trusted" in run("remanent", "doctor", check=False)
    if agent == "claude-code":
        run("claude", "mcp", "list")

    run(*asking("[SHOP-7] Limit the size of a basket. Never touch the legacy folder. (case broken)"))
    briefing = briefing_with("No module named 'basket'")
    assert "Committed" not in briefing and "unittest test_shop` still fails" in briefing.partition("## Pending")[2]
    assert "Limit the size of a basket" in briefing and "legacy folder" in briefing.partition("## Decided")[2]

    requests.clear()
    run(*asking("Carry on with the basket (case mend)"))
    assert any("still fails" in request for request in requests), "The briefing didn't reach the model."
    assert options or any("is recorded in" in request for request in requests), "Nor did the pointer."
    briefing = briefing_with("Committed: Limit the basket")
    assert "still fails" not in briefing and "help page" in briefing and "Changed basket.py" in briefing

    run(*asking("Make a note of how we keep prices (case record)"))
    briefing_with("kept in cents")
    assert "heron-4" in run("remanent", "recall", "staging bucket"), "The MCP server has another store."
    assert "After changing basket.py" in run("remanent", "recall", "-k", "5", "No module named 'basket'")

    if agent in ("claude-code", "gemini"):
        requests.clear()
        run(*asking("/remanent-resume"))
        assert any("one quoted argument" in request for request in requests), "The command didn't expand."
    time.sleep(3)
    run("remanent", "doctor")


if __name__ == "__main__":
    main(*sys.argv[1:])
