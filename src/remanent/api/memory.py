"""`Memory`, the library's main class. Its operations are in the other modules of this package."""

import os
from collections.abc import Sequence
from datetime import tzinfo
from typing import Any, Self

from remanent import inputs
from remanent.api.browsing import BrowsingOperations
from remanent.api.facts import FactOperations
from remanent.api.maintenance import MaintenanceOperations
from remanent.api.memories import EditingOperations
from remanent.api.policy import PolicyOperations
from remanent.api.procedures import ProcedureOperations
from remanent.api.security import SecurityOperations
from remanent.api.transfer import TransferOperations
from remanent.api.working import WorkingOperations
from remanent.core import grants
from remanent.core.engine import Engine
from remanent.core.intake import Intake
from remanent.core.scope import Scope
from remanent.errors import InvalidInput
from remanent.locations import is_server
from remanent.reasoning.handlers import Learner
from remanent.security.personal import patterns
from remanent.security.vault import Secret
from remanent.store.store import Location


class Memory(
    EditingOperations,
    FactOperations,
    BrowsingOperations,
    ProcedureOperations,
    PolicyOperations,
    WorkingOperations,
    TransferOperations,
    SecurityOperations,
    MaintenanceOperations,
):
    """One space of a store. Any number of threads and processes may use a store at once.

    `location` is a folder, a postgresql:// URL or a server's URL; None means REMANENT_STORE, else the user's data
    folder. Times without a zone are in `timezone`, by default the machine's. docs/reference.md has the rest.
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
        mask: Sequence[str] | None = None,
        passphrase: str | None = None,
        key_file: str | os.PathLike[str] | None = None,
        token: str | None = None,
        background: bool = True,
    ) -> None:
        self._space, self._owns_store = inputs.space(space), True
        intake = Intake(inputs.zone(timezone), mask_secrets, patterns(mask))
        location = os.environ.get("REMANENT_STORE") or None if location is None else location
        if isinstance(location, str) and is_server(location):
            if (
                any(each is not None for each in (llm or None, embedder, mask, passphrase, key_file))
                or not mask_secrets
            ):
                raise InvalidInput("A server has its own models, masking and encryption. Set them where it is started.")
            from remanent.api.remote import Client

            self._remote = Client(location, token, intake.zone)
            return
        if token is not None:
            raise InvalidInput("`token` is for a server, whose location begins with http:// or https://.")
        secret = Secret.given(passphrase, key_file, variables="REMANENT")
        engine = Engine(
            location,
            embedder=embedder,
            llm=llm,
            secret=secret,
            background=background,
            learner=lambda engine: Learner(engine, intake),
        )
        self._local = Scope(engine, self._space, intake)

    def acting_for(self, token: str) -> Self:
        """This space as a delegate sees it: for one request, as a revocation is looked for only now."""
        return self._seen_with(caller=grants.of_token(self._scope.engine.database, token))

    def close(self) -> None:
        """Finish erasing, and release the store. Other background work is left queued for the next worker."""
        if self._owns_store:
            (self._remote or self._scope.engine).close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Memory({(self._remote or self._scope.engine.database).location!r}, space={self._space!r})"
