"""`remanent --help`, `--version`, and what is said of a command that doesn't exist."""

import difflib
import shutil
import sys
import textwrap

_USAGE = "usage: remanent COMMAND [--store LOCATION] [--space NAME] [--json] ...\n\nMemory for AI agents."
_GROUPS = {
    "Remember and recall": "remember add recall context ask chat get records threads history update pin",
    "Coding agents": "install uninstall resume handoff init feature journal hook",
    "Facts and practice": "facts withdraw entities analyze reflect reflections plan record-task examples instructions "
    "set-instructions revise-instructions rollback-instructions held approve configure",
    "Erase": "forget forget-matching clear set-eviction evict",
    "Own and move": "import export verify encrypt rotate-key migrate",
    "Serve and share": "mcp serve worker spaces grant grants revoke",
    "Look after": "doctor status flush wait reindex",
}


def main(name: str, summaries: dict[str, str]) -> int:
    if name == "--version":
        from importlib.metadata import version

        print(f"remanent {version('remanent')}")
    elif name in ("-h", "--help", "help"):
        print(_USAGE, *_groups(summaries), "`remanent COMMAND --help` gives a command's options.", sep="\n\n")
    else:
        near = "".join(f" Did you mean {each!r}?" for each in difflib.get_close_matches(name, summaries, 1))
        hint = " Options go after the command." if name.startswith("-") else near
        print(f"remanent: {name!r} is not a command.{hint} `remanent --help` lists them.", file=sys.stderr)
        return 2
    return 0


def _groups(summaries: dict[str, str]) -> list[str]:
    groups = {title: [name for name in names.split() if name in summaries] for title, names in _GROUPS.items()}
    groups["More"] = [name for name in summaries if not any(name in names for names in groups.values())]
    indent, width = 4 + max(map(len, summaries)), max(shutil.get_terminal_size((120, 0)).columns, 60)

    def line(name: str) -> str:
        summary = summaries[name].partition(". ")[0].rstrip(".")
        return textwrap.fill(summary, width, initial_indent=f"  {name}".ljust(indent), subsequent_indent=" " * indent)

    return ["\n".join([f"{title}:", *map(line, names)]) for title, names in groups.items() if names]
