"""What would keep a project's hooks from working. They fail in silence, so `doctor` asks here."""

import json
import os
import re
import shlex
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from remanent.errors import InvalidInput, MissingExtra
from remanent.journal.files import disk, progress
from remanent.journal.files.criterion import read_ceiling
from remanent.journal.files.entries import plain_line
from remanent.journal.install import settings
from remanent.journal.install.agents import AGENTS, Agent
from remanent.journal.install.hook_commands import can_serve, is_ours, place_of, program_of
from remanent.journal.places import chosen_space, chosen_store, store_name
from remanent.journal.project import CRITERION, LONG_MEMORY, Project
from remanent.security.masking import mask


def journal_problems(project: Project) -> Iterator[str]:
    folder = project.folder
    if not project.has_journal:
        return
    for name in (CRITERION, LONG_MEMORY, progress.FEATURES, progress.LOG, *disk.day_files(folder)):
        try:
            disk.read_strictly(folder / name)
            if name == CRITERION:
                read_ceiling(folder)
        except InvalidInput as error:
            yield str(error)


def settings_problems(root: Path) -> Iterator[str]:
    for name, agent in AGENTS.items():
        try:
            yield from _problems(name, agent, root)
        except InvalidInput as error:
            yield str(error)


def trust_problems(project: Project, hooks: Path) -> Iterator[str]:
    """Codex skips hooks that the user hasn't trusted, in silence. A turn captured since they were written clears it."""
    config = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    with suppress(InvalidInput), settings.understood(config):
        states = tomllib.loads(settings.read(config)).get("hooks", {}).get("state", {})
        ours = (
            state for key, state in states.items() if key.startswith((f"{hooks}:stop:", f"{hooks.resolve()}:stop:"))
        )
        if any(state.get("trusted_hash") and state.get("enabled", True) for state in ours):
            return
    days = (project.folder / name for name in disk.day_files(project.folder)[:3]) if project.has_journal else ()
    if not any(day.stat().st_mtime >= hooks.stat().st_mtime and " [codex " in disk.read(day) for day in days):
        yield "Nothing is captured from Codex, as its hooks aren't trusted yet. Open /hooks in Codex, and trust them."


def other_places(root: Path, store: str | None, space: str) -> Iterator[str]:
    """Where hooks keep turns, if not in this store and space: as in a clone, whose settings no command goes by."""
    for name, agent in AGENTS.items():
        with suppress(InvalidInput), settings.understood(root / agent.hooks):
            for place in sorted(set(map(place_of, _commands(agent, root))), key=str):
                is_same_store = not place.store or store_name(place.store) == store_name(store)
                if not is_same_store or place.space not in (None, space):
                    where = ", ".join(filter(None, (place.store, place.space and f"the space {place.space!r}")))
                    yield plain_line(
                        mask(f"The hooks of {name} keep turns in {where}, but commands here look elsewhere.")
                    )


def place_problems(project: Project) -> Iterator[str]:
    for elsewhere in other_places(project.root, chosen_store(None, project), chosen_space(None, project)):
        yield f"{elsewhere} Run `remanent install` for each agent, with the --store and --space that you want."


def _commands(agent: Agent, root: Path) -> set[str]:
    hooks = settings.read(root / agent.hooks)
    if is_ours(hooks) and (plugin := re.search(r"const COMMAND = (\[.*\]);", hooks)):
        return {shlex.join(json.loads(plugin[1]))}
    return settings.our_commands(json.loads(hooks)) if is_ours(hooks) else set()


def _problems(name: str, agent: Agent, root: Path) -> Iterator[str]:
    with settings.understood(root / agent.hooks):
        if not (commands := _commands(agent, root)):
            return
        programs = {program for program in map(program_of, commands) if program}
    with settings.understood(root / agent.mcp):
        servers = settings.read(root / agent.mcp)
        is_toml = agent.mcp.endswith(".toml")
        server = settings.our_server(tomllib.loads(servers) if is_toml else json.loads(servers.strip() or "{}"))
    for program in sorted(programs | {server} if server else programs):
        if not shutil.which(program):
            yield f"The settings of {name} run {program}, which isn't on this machine. Run `remanent install {name}`."
    if server and not can_serve():
        yield f"The MCP server in {agent.mcp} can't start. {MissingExtra.named('server')}"
