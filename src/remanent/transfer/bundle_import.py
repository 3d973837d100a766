"""Tell a bundle from other files, decide how far to trust it, and restore it."""

import os
from pathlib import Path

from remanent.erasure.forget import StoredState
from remanent.errors import Tampered
from remanent.records import Progress
from remanent.scope import Scope
from remanent.transfer import restoring
from remanent.transfer.bundle_format import MAGIC, Reader
from remanent.transfer.importers.report import ImportReport
from remanent.transfer.rekeying import Identities
from remanent.trust.vault import Secret


def is_bundle(path: str | os.PathLike[str]) -> bool:
    try:
        if not (file := Path(path).expanduser()).is_file():
            return False
        with file.open("rb") as opened:
            return opened.read(len(MAGIC)) == MAGIC
    except (OSError, TypeError, ValueError):
        return False  # the other importers name the cause


def run(
    scope: Scope,
    path: str | os.PathLike[str],
    secret: Secret | None,
    owner: str | None,
    trust: bool | None,
    identities: Identities,
    state: StoredState,
    progress: Progress | None,
) -> ImportReport:
    store = scope.engine.store
    with Path(path).expanduser().open("rb") as file:
        reader = Reader(file, secret or store.secret)
        if owner is not None and str(owner).strip().lower() != reader.owner.hex():
            raise Tampered(f"This bundle is signed by {reader.owner.hex()}, not by the owner that you named.")
        is_ours = reader.owner in [key.public for key in store.keys.held()] if trust is None else trust
        keeps_origins = True if trust is None and (owner or is_ours) else trust
        return restoring.restore(scope, reader, restoring.Trust(keeps_origins, is_ours), identities, state, progress)
