"""Hand a command line to the module that serves it, importing nothing else."""

import gc
import sys

# The commands that aren't operations of `Memory`: a module with `main(name, arguments)`, and a summary.
COMMANDS = {
    "chat": ("cli.chat", "Talk to a language model that remembers you."),
    "import": ("cli.importing", "Bring in chats, notes or a bundle."),
    "export": ("cli.exporting", "Write a signed bundle, JSON Lines or Markdown."),
    "encrypt": ("cli.exporting", "Encrypt the store, or change its secret."),
    "serve": ("server.serve", "Serve the store over HTTP and MCP, with a page to look inside."),
    "mcp": ("server.serve", "Serve one space over MCP on standard input and output."),
    "migrate": ("cli.migrate", "Move a store between a folder and PostgreSQL."),
    "doctor": ("cli.doctor", "Check the model, the store, the hooks and the jobs."),
    "install": ("cli.install", "Set up hooks and tools for a coding agent."),
    "uninstall": ("cli.install", "Undo `install`."),
    "hook": ("hook.entry", "Take an event from a coding agent."),
    "resume": ("cli.resume", "Print where this project's work stands."),
    "handoff": ("cli.project", "Write a handover for another agent or person."),
    "init": ("cli.project", "Start a project's journal, progress log and feature checklist."),
    "feature": ("cli.project", "List, add or tick off features."),
    "journal": ("cli.project", "Add to the journal, condense it, or bring it up to date."),
    "worker": ("cli.worker", "Run a store's background jobs."),
}


def main() -> int:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name == "help" and arguments:
        name, arguments = arguments[0], ["--help"]
    status: int
    if name in COMMANDS:
        status = __import__(f"remanent.{COMMANDS[name][0]}", fromlist=["main"]).main(name, arguments)
    elif name in ("recall", "context"):
        from remanent.cli import searching

        status = searching.main(name, arguments)
    else:
        from remanent.cli import operations

        status = operations.main(name, arguments, {name: summary for name, (_, summary) in COMMANDS.items()})
    gc.freeze()  # all is closed by now, and Python's last search for garbage would be a tenth of a short command
    return status


if __name__ == "__main__":
    sys.exit(main())
