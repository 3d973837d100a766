"""Which store and space are used in a project.

What `install` was given is kept in the user's own state. The project's settings hold it too, but they may come from a
stranger's clone, so no command goes by them.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from remanent.errors import StoreError
from remanent.journal.project import Project
from remanent.journal.spaces import project_space
from remanent.journal.state import drawer
from remanent.locations import is_server
from remanent.private_files import write_private


class Place(NamedTuple):
    store: str | None = None
    space: str | None = None


def _choice(project: Project) -> Path:
    return drawer("projects", project_space(project)) / "installed"


def keep_choice(project: Project, place: Place) -> None:
    try:
        write_private(_choice(project), json.dumps(place).encode())
    except OSError as error:
        raise StoreError(f"The choice of store can't be kept: {error}. Check the folder's permissions.") from error


def installed_place(project: Project | None) -> Place | None:
    if project and project.has_journal:
        with suppress(OSError, ValueError, TypeError):
            return Place(*json.loads(_choice(project).read_bytes()))
    return None


def chosen_store(given: str | None, project: Project | None) -> str | None:
    """None is the default store."""
    if given is not None:
        return given
    return os.environ.get("REMANENT_STORE") or (installed_place(project) or Place()).store


def chosen_space(given: str | None, project: Project | None) -> str:
    if given is not None:
        return given
    if named := os.environ.get("REMANENT_SPACE"):
        return named
    return own_space(project) if project and project.has_journal else "default"


def own_space(project: Project) -> str:
    return (installed_place(project) or Place()).space or project_space(project)


def store_name(location: str | None) -> str:
    """The same, however a location is spelled."""
    if location is None:
        from remanent.store.store import default_folder

        location = str(default_folder())
    if "://" not in location:
        return os.path.realpath(os.path.expanduser(location))  # noqa: PTH111 - Path's raises if there is no home
    return location.rstrip("/").lower() if is_server(location) else location


def holds_journal(project: Project, store: str | None, space: str) -> bool:
    """Whether the project's journal belongs there. Before an install, any store may have the project's space."""
    if not project.has_journal or space != own_space(project):
        return False
    place = installed_place(project)
    own = place and chosen_store(place.store, project)
    return place is None or store == own or store_name(store) == store_name(own)
