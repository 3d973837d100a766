"""How to start Remanent from a settings file, where this shell's PATH can't be counted on."""

import os
import shlex
import sys
from pathlib import Path


def launcher(*, absolute: bool = False) -> list[str]:
    """The bare name where it is installed for the whole account, as that also suits others who share the settings."""
    script = Path(sys.executable).with_name("remanent.exe" if os.name == "nt" else "remanent")
    if not script.is_file():
        return [sys.executable, "-P", "-m", "remanent"]
    on_path = (Path(folder, script.name) for folder in os.get_exec_path() if Path(folder) != script.parent)
    is_linked = any(os.path.realpath(each) == os.path.realpath(script) for each in on_path)
    return ["remanent"] if is_linked and not absolute else [str(script)]


def can_serve() -> bool:
    """Whether the "server" extra is here, without which `remanent mcp` stops at once."""
    from importlib.util import find_spec

    return all(map(find_spec, ("mcp", "starlette")))


def shell_command(*arguments: str) -> str:
    program, *rest = launcher()
    return shlex.join([program.replace(os.sep, "/"), *rest, *arguments])
