"""What differs between coding agents: their events, their settings files and their headless commands."""

NESTED = "REMANENT_NESTED"
"""Set for an agent that we run ourselves, whose hooks must then do nothing."""
READABLE = ("claude-code", "codex", "gemini")
"""The agents whose transcripts are read. Of the others, only what their events hold is seen."""
START, PROMPT, TURN, END = "start", "prompt", "turn", "end"


class Agent:
    def __init__(self, events: dict[str, str], *, hooks: str, mcp: str, resume: str, headless: list[str]) -> None:
        self.events = events
        self.hooks = hooks
        self.mcp = mcp
        self.resume = resume
        self.headless = headless
        """Reads a prompt from standard input, and may change nothing."""


_CLAUDES_EVENTS = {
    "SessionStart": START,
    "UserPromptSubmit": PROMPT,
    "Stop": TURN,
    "PreCompact": TURN,
    "SessionEnd": END,
}
AGENTS = {
    "claude-code": Agent(
        _CLAUDES_EVENTS,
        hooks=".claude/settings.json",
        mcp=".mcp.json",
        resume=".claude/commands/remanent-resume.md",
        headless=[
            *("claude", "-p", "--no-session-persistence", "--strict-mcp-config"),
            *("--settings", '{"disableAllHooks":true}', "--tools", ""),
        ],
    ),
    "codex": Agent(
        _CLAUDES_EVENTS,
        hooks=".codex/hooks.json",
        mcp=".codex/config.toml",
        resume=".agents/skills/remanent-resume/SKILL.md",
        headless=["codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "-"],
    ),
    "gemini": Agent(
        {"SessionStart": START, "BeforeAgent": PROMPT, "AfterAgent": TURN, "SessionEnd": END},
        hooks=".gemini/settings.json",
        mcp=".gemini/settings.json",
        resume=".gemini/commands/remanent-resume.toml",
        headless=["gemini", "-p", "Reply as the input asks, without tools."],
    ),
    "opencode": Agent(
        {"SessionStart": START, "UserPromptSubmit": PROMPT, "Stop": TURN},  # as our plugin names them
        hooks=".opencode/plugins/remanent.js",
        mcp="opencode.json",
        resume=".opencode/commands/remanent-resume.md",
        headless=[],
    ),
    "cursor": Agent(
        {
            "sessionStart": START,
            "beforeSubmitPrompt": PROMPT,
            "afterAgentResponse": TURN,
            "stop": TURN,
            "sessionEnd": END,
        },
        hooks=".cursor/hooks.json",
        mcp=".cursor/mcp.json",
        resume=".cursor/commands/remanent-resume.md",
        headless=[],
    ),
}
