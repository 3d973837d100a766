"""Bring memories in, and take them out."""

import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import reduce
from pathlib import Path
from typing import Any, Literal

from remanent import inputs
from remanent.api.memories import RecordOperations
from remanent.api.transport import Transport
from remanent.errors import InvalidInput
from remanent.records import Exported, Progress, Record
from remanent.security.vault import Secret
from remanent.store import kv
from remanent.store.queries import Version
from remanent.transfer.importers.report import DateOrder, ImportReport


class TransferOperations(RecordOperations):
    def import_from(
        self,
        source: str | os.PathLike[str],
        *,
        progress: Progress | None = None,
        date_order: DateOrder | None = None,
        text_column: str | None = None,
        passphrase: str | None = None,
        key_file: str | os.PathLike[str] | None = None,
        owner: str | None = None,
        trust: bool | None = None,
        me: str | None = None,
    ) -> ImportReport:
        """Import chats, notes or a bundle, from a file, a ZIP, a folder or a URL. A second run adds only what is new.

        The format is told by content. `date_order` settles dates such as 03/04/2024 where the file doesn't, and
        `text_column` names the column or key that holds the text, where its name isn't a usual one.
        Unless the owner gives `trust`, the records are marked as unverified and stay out of the profile. `me` names the
        speaker who is the user in a chat among people. Either one also applies to what an earlier run stored.
        A bundle may need its `passphrase` or `key_file`, and is refused unless it is signed by `owner`, if that is
        given. It is trusted by default if it is signed by your own key or by `owner`, or fills an empty space. It
        changes or erases only what its signer brought, unless it is signed by your own key or `trust` is given.
        """
        from remanent.transfer import places, restoring
        from remanent.transfer.importers.run import Options, import_path
        from remanent.working.stored_state import StoredState

        is_remote = isinstance(source, str) and places.is_url(source)
        with places.downloaded(str(source)) if is_remote else nullcontext(source) as path:
            if restoring.is_bundle(path):
                self._scope.require_whole_store()
                if me is not None:
                    raise InvalidInput("A bundle already says who its user is. Leave out --me (in Python, me=).")
                secret = Secret.given(passphrase, key_file)
                return restoring.run(
                    self._scope, path, secret, owner, trust, _Identities(), StoredState(self._scope), progress
                )
            options = Options(date_order, text_column, trust, me)
            return import_path(path, Transport(self).import_batch, progress, options, self._censor())

    def _censor(self) -> Callable[[str], str]:
        """By the criteria of the journals that belong in this space."""
        from remanent.journal.erasure import MARK
        from remanent.journal.files.criterion import read_criterion
        from remanent.journal.served import journals_of

        folders = journals_of(
            self._remote.location if self._remote else self._scope.engine.database.address, self._space
        )
        if self._local:
            with self._local.read() as transaction:
                folders += kv.read(transaction, self._space, MARK) or []
        criteria = [each for each in map(read_criterion, map(Path, set(folders))) if each.never]
        return lambda text: reduce(lambda rest, criterion: criterion.censored(rest), criteria, text)

    def export(
        self,
        to: str | os.PathLike[str],
        *,
        format: Literal["bundle", "jsonl", "markdown"] | None = None,
        whole_store: bool = False,
        passphrase: str | None = None,
        key_file: str | os.PathLike[str] | None = None,
        unencrypted: bool = False,
    ) -> Exported:
        """Write the space, or the whole store, to a file or URL: a signed bundle, unless it ends in .jsonl or .md."""
        from remanent.transfer.exporting import export

        self._scope.require_whole_store()
        place = inputs.text(os.fspath(to) if isinstance(to, os.PathLike) else to, "The place to export to")
        secret = Secret.given(passphrase, key_file)
        return export(self._scope, place, format, whole_store=whole_store, secret=secret, unencrypted=unencrypted)


class _Identities:
    """What a record's id may be the hash of. It is here because `transfer` may not import `working`."""

    def __init__(self) -> None:
        self._folders: dict[str, tuple[str, ...]] = {}

    def __call__(self, record: Record, payload: bytes) -> list[str]:
        from remanent.working import checks, entries

        form, details = record.form, record.details
        if form in (*checks.FORMS, entries.FOLDER):
            header = entries.header_of(Version(0, 0, record, payload))
            if form != entries.FOLDER:
                return [entries.identity(form, header.path, header.key)]
            # A folder names its parent only by a hash, but comes after it.
            parent = str(record.thread)
            tree, path = parent.partition(":")[0], (*self._folders.get(parent, ()), header.key)
            self._folders[entries.listing(tree, path)] = path
            return [entries.identity(tree, path, "")]
        keys: dict[str, list[Any]] = {
            "rules": [details.get("name")],
            "fact": [f"{source}\0{record.text}" for source in record.sources],
            "reflection": [" ".join(details.get("theme") or sorted(record.sources)), *record.sources[:1]],
        }
        if form in keys:
            return [f"{form}\0{key}" for key in keys[form]]
        if form == "message" and re.fullmatch("[0-9a-f]{16}", turn := details.get("turn", "")):
            return [turn]
        return [form] if form == "settings" else []
