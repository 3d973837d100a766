"""`remanent install` and `remanent uninstall`."""

import argparse
import difflib
import json
from pathlib import Path

from remanent import inputs
from remanent.commands import new_parser, reporting
from remanent.errors import InvalidInput, MissingExtra
from remanent.journal.files import writing
from remanent.journal.install import health, installing
from remanent.journal.install.agents import AGENTS
from remanent.journal.install.hook_commands import can_serve, launcher
from remanent.journal.install.installing import DESKTOP, Edit, Options
from remanent.journal.places import Place, keep_choice
from remanent.journal.project import project_here
from remanent.journal.state import opt_in
from remanent.security.masking import mask

_FLAGS = {
    "briefing": "Load the briefing into each new session, in place of one line that says how to",
    "recall": "Add relevant memories to each prompt",
    "headless": "With no REMANENT_LLM, have the agent's own headless command apply the journal's criterion",
}
_INSTALLED = "Installed. In a new session, /remanent-resume loads the briefing."
_UNINSTALLED = "Uninstalled. The journal and the store are as they were."
_AFTERWARDS = {
    "codex": "Installed. Codex skips the hooks until you trust them in /hooks. $remanent-resume loads the briefing.",
    DESKTOP: "Restart Claude Desktop to load the server.",
}


@reporting
def main(name: str, arguments: list[str]) -> int:
    is_install = name == "install"
    parser = new_parser(name, "Set up hooks and tools for a coding agent." if is_install else "Undo `install`.")
    parser.add_argument("agent", choices=[*AGENTS, DESKTOP])
    parser.add_argument("--dry-run", action="store_true", help="Show the changes, and make none")
    parser.add_argument(
        "--user", action="store_true", help="In your own settings, for each repository where you run `init`"
    )
    if is_install:
        for flag, effect in _FLAGS.items():
            parser.add_argument(f"--{flag}", action="store_true", help=effect)
        parser.add_argument("--no-mcp", action="store_true", help="Don't register the MCP server")
    options, project = parser.parse_args(arguments), project_here()
    starts_journal = is_install and options.agent != DESKTOP and not options.user
    if starts_journal and project.root == Path.home().resolve():  # the agent would take the settings for every project
        raise InvalidInput("This is your home folder. Run `remanent install` inside a project, or give --user.")
    try:
        chosen = _chosen(options) if is_install else None
        edits = installing.plan(options.agent, None if options.user else project.root, chosen)
    except InvalidInput as error:
        raise InvalidInput(f"{error} Nothing was changed.") from error
    started: list[Path] = []
    if not options.dry_run:
        started = writing.start(project.folder) if starts_journal else []
        if chosen and starts_journal:
            keep_choice(project, chosen.place)
            opt_in(project)
        installing.apply(edits, Path.home() if options.user else project.root)
    notes = _notes(options) if starts_journal else []
    if is_install and options.user:
        notes.append("Nothing is written in a repository until you run `remanent init` there.")
    if starts_journal and not options.dry_run:
        notes += health.place_problems(project)
    if options.json:
        changes = [{"path": str(edit.path), "diff": _diff(edit)} for edit in edits]
        print(json.dumps({"agent": options.agent, "changes": changes, "applied": not options.dry_run, "notes": notes}))
        return 0
    if options.dry_run or not edits:
        outcome = "Nothing was changed." if edits else "Nothing to change."
    else:
        outcome = _AFTERWARDS.get(options.agent, _INSTALLED) if is_install else _UNINSTALLED
    print(*map(_diff, edits), *(f"Created {path}" for path in started), outcome, *notes, sep="\n")
    return 0


def _notes(options: argparse.Namespace) -> list[str]:
    notes = []
    if not options.no_mcp and not can_serve():
        remedy = MissingExtra.named("server")
        notes.append(f"The journal works, but the MCP server was left out. {remedy}\nThen run this again.")
    if launcher() != ["remanent"]:
        notes.append(
            "The settings hold this machine's path to Remanent. For settings that a team can share, "
            "install it with pipx or `uv tool`, and run this again."
        )
    return notes


def _chosen(options: argparse.Namespace) -> Options:
    flags = tuple(f"--{flag}" for flag in (*_FLAGS, "user") if getattr(options, flag))
    if options.agent == DESKTOP and (flags or options.no_mcp):
        raise InvalidInput("Claude Desktop has no hooks, only the MCP server. Install it with no options.")
    if options.agent == DESKTOP and not can_serve():
        raise MissingExtra.named("server")
    if options.agent == "cursor" and (options.recall or options.headless):
        raise InvalidInput("With Cursor, --recall and --headless can't be had. Leave them out.")
    if options.agent == "opencode" and options.headless:
        raise InvalidInput("With OpenCode, --headless can't be had. Set REMANENT_LLM instead.")
    if options.user and (options.store or options.space):
        raise InvalidInput(
            "With --user, each repository has a space of its own. For another store, set REMANENT_STORE."
        )
    if store := options.store:
        if "://" in store and mask(store) != store:
            raise InvalidInput("A settings file is no place for a password. Set REMANENT_STORE in place of --store.")
        store = store if "://" in store else str(Path(store).expanduser().absolute())
    space = None if options.space is None else inputs.name(options.space, "A space")
    return Options(Place(store or None, space), flags, not options.no_mcp)


def _diff(edit: Edit) -> str:
    """Masked: the lines beside ours may hold other servers' keys."""
    name = str(edit.path)
    lines = difflib.unified_diff(edit.before.splitlines(), edit.after.splitlines(), name, name, n=1, lineterm="")
    return mask("\n".join(lines) + "\n")
