"""Which project a folder belongs to. Hooks import this, so it reads git's files and never runs git."""

import os
from pathlib import Path

FOLDER = ".memory"
LONG_MEMORY = "long_memory.md"
CRITERION = "criterion.md"
NO_JOURNAL = "This project has no journal yet. `remanent install AGENT` starts one."


def is_day_file(name: str) -> bool:
    return len(name) == 13 and name.endswith(".md") and name[4] == name[7] == "-" and name[:4].isdigit()


def _is_journal(folder: Path) -> bool:
    if folder.is_symlink() or not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises if it may not look
        return False
    return any(file.name in (CRITERION, LONG_MEMORY) or is_day_file(file.name) for file in folder.iterdir())


class Project:
    """A checkout, or a folder outside git that has been given a journal."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.git = root / ".git"
        if self.git.is_file():  # a worktree or a submodule
            self.git = (root / os.fsdecode(self.git.read_bytes()).removeprefix("gitdir:").strip()).resolve()
        self.shared_git = self.git
        if (common := self.git / "commondir").is_file():
            self.shared_git = (self.git / os.fsdecode(common.read_bytes()).strip()).resolve()
        self.main = self.shared_git.parent if self.shared_git.name == ".git" else self.shared_git
        """The same for all of a repository's worktrees."""
        # A journal that isn't committed would otherwise be lost with the worktree.
        borrows = self.main != root and not _is_journal(root / FOLDER) and _is_journal(self.main / FOLDER)
        self.folder = (self.main if borrows else root) / FOLDER

    @property
    def has_journal(self) -> bool:
        return _is_journal(self.folder)


def find_project(folder: str | os.PathLike[str] = ".") -> Project | None:
    """The nearest repository, from `folder` upward; outside any, the nearest folder with a journal."""
    try:
        start = Path(folder).resolve()
        places = (start, *start.parents)
        root = next((each for each in places if (each / ".git").exists()), None)
        root = root or next((each for each in places if _is_journal(each / FOLDER)), None)
        return Project(root) if root else None
    except (OSError, ValueError):
        return None


def project_here() -> Project:
    """For commands, which treat a folder outside any project as a new one."""
    return find_project() or Project(Path.cwd())
