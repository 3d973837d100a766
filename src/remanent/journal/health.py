"""What would keep a project's hooks from working. They fail in silence, so `doctor` asks here."""

import json
import re
import shlex
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path

from remanent.errors import InvalidInput, MissingExtra
from remanent.journal import files, progress, settings
from remanent.journal.agents import AGENTS, Agent
from remanent.journal.criterion import read_ceiling
from remanent.journal.launcher import can_serve
from remanent.journal.project import CRITERION, LONG_MEMORY, Project


def journal_problems(project: Project) -> Iterator[str]:
    folder = project.folder
    if not project.has_journal:
        return
    for name in (CRITERION, LONG_MEMORY, progress.FEATURES, progress.LOG, *files.day_files(folder)):
        try:
            files.read_strictly(folder / name)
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


def _problems(name: str, agent: Agent, root: Path) -> Iterator[str]:
    if not re.search(settings.OUR_HOOK, hooks := settings.read(root / agent.hooks)):
        return
    with settings.understood(root / agent.hooks):
        programs = {shlex.split(command)[0] for command in settings.our_commands(json.loads(hooks))}
    with settings.understood(root / agent.mcp):
        servers = settings.read(root / agent.mcp)
        is_toml = agent.mcp.endswith(".toml")
        server = settings.our_server(tomllib.loads(servers) if is_toml else json.loads(servers.strip() or "{}"))
    for program in sorted(programs | {server} if server else programs):
        if not shutil.which(program):
            yield f"The settings of {name} run {program}, which isn't on this machine. Run `remanent install {name}`."
    if server and not can_serve():
        yield f"The MCP server in {agent.mcp} can't start. {MissingExtra.named('server')}"
