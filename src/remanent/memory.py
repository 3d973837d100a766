"""The library's front door. Its methods are in `facade`."""

import copy
from dataclasses import replace
from datetime import tzinfo
from typing import Any, Self

from remanent import inputs
from remanent.engine import Engine
from remanent.facade.importing import Importing
from remanent.facade.remembering import Remembering
from remanent.facade.tending import Tending
from remanent.facade.working import Working
from remanent.scope import Scope
from remanent.store.store import Location
from remanent.writing import Intake


class Memory(Remembering, Working, Importing, Tending):
    """One space of a store. Any number of threads and processes may use a store at once.

    `location` is a folder; None means REMANENT_STORE, else the user's data folder. Times without a zone are in
    `timezone`, by default the machine's. Without `background`, jobs wait for `flush` or for `remanent worker`.
    """

    def __init__(
        self,
        location: Location | None = None,
        *,
        space: str = "default",
        llm: Any = None,
        embedder: Any = None,
        timezone: str | tzinfo | None = None,
        mask_secrets: bool = True,
        background: bool = True,
    ) -> None:
        name, intake = inputs.name(space, "A space"), Intake(inputs.zone(timezone), mask_secrets)
        self._scope = Scope(Engine(location, embedder=embedder, llm=llm, background=background), name, intake)
        self._owns_engine = True

    def space(self, name: str) -> Self:
        """The same store, seen from another space. It stays open until the memory that it came from is closed."""
        other = copy.copy(self)
        other._scope, other._owns_engine = replace(self._scope, space=inputs.name(name, "A space")), False
        return other

    def close(self) -> None:
        """Finish erasing, and release the store. Other background work is left queued for the next worker."""
        if self._owns_engine:
            self._scope.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Memory({self._scope.engine.database.location!r}, space={self._scope.space!r})"
