"""Bring a bundle's spaces into a store, in batches. It goes on from where an earlier import of each stopped."""

import base64
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from remanent.core.scope import Scope
from remanent.erasure.forget import StoredState
from remanent.errors import InvalidInput, Tampered
from remanent.records import Progress, Record
from remanent.security.vault import Secret
from remanent.store import jobs
from remanent.transfer import bundle_items
from remanent.transfer.bundle_format import MAGIC, Reader
from remanent.transfer.importers.report import UNVERIFIED, ImportReport
from remanent.transfer.lineage import Identities, Lineage, Rekeying, is_empty
from remanent.transfer.replaying import Replay, Rights, Step

_AT_ONCE = 2000
_Item = dict[str, Any]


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
        return restore(scope, reader, Trust(keeps_origins, is_ours), identities, state, progress)


class Trust(NamedTuple):
    keeps_origins: bool | None
    """None: only if its signer filled the empty space."""
    is_ours: bool


def restore(
    scope: Scope, reader: Reader, trust: Trust, identities: Identities, state: StoredState, progress: Progress | None
) -> ImportReport:
    """A bundle of one space goes into this one."""
    total, counts = 0, Counter[str]()
    for item in reader.items():  # before anything is stored
        bundle_items.check(item)
        total += "record" in item
    for name, items in groupby(reader.items(), key=lambda item: item["space"]):
        head = next(items) | {"signer": reader.owner.hex()}
        if "salt" not in head:
            raise InvalidInput("This bundle's spaces are out of order.")
        target = replace(scope, space=name if head.get("of_store") else scope.space)
        for done in _restore_space(target, head, items, trust, identities, state):
            counts.update(done)
            if progress:
                progress(counts["read"], total)
    added, there = counts["added"], counts["read"] - counts["added"]
    hint = f"{UNVERIFIED} If it is your own, import it into an empty space with --trust (in Python, trust=True)."
    return ImportReport(
        format="bundle",
        added=added,
        already_there=there,
        erased=counts["erased"],
        trusted=not counts["untrusted"],
        hints=[hint] if counts["untrusted"] else [],
        skipped={},
        examples={},
    )


def _restore_space(
    scope: Scope, head: _Item, items: Iterator[_Item], trust: Trust, identities: Identities, state: StoredState
) -> Iterator[dict[str, int]]:
    salt, mark = bytes.fromhex(head["salt"]), f"imported {head['signer']} {head['salt'][:8]}"
    is_copy = None
    for batch in _batches(items):
        with scope.change() as ledger:
            if is_empty(ledger):
                ledger.set_salt(salt)  # so that messages keep their identities
            lineage, first = Lineage.read(ledger, mark), ledger.head + 1
            if trust.keeps_origins is not None:
                lineage.trusted = trust.keeps_origins
            if is_copy is None:
                is_copy = lineage.trusted and lineage.wrote_everything(ledger)
            steps = _steps(scope, batch, lineage, Rekeying(ledger, salt, mark, identities))
            rights = Rights(trust.is_ours, sets_eviction=is_copy or bool(trust.keeps_origins))
            replay = Replay(ledger, lineage, rights, state)
            lineage.begin(ledger)
            replay.run(steps)
            lineage.reached = max(lineage.reached, batch[-1]["seq"])
            lineage.end(ledger, mark)
            if replay.added and not head.get(bundle_items.LEARNED):
                jobs.enqueue(ledger.transaction, ledger.space, jobs.LEARN, first, ledger.head)
            elif not is_copy:
                for stretch in jobs.stretches((seq, seq) for seq in replay.facts):
                    jobs.enqueue(ledger.transaction, ledger.space, jobs.LEARN, *stretch)
        read = sum("record" in item for item in batch)
        yield {
            "read": read,
            "added": replay.added,
            "erased": replay.erased,
            "untrusted": 0 if lineage.trusted else read,
        }


def _batches(items: Iterator[_Item]) -> Iterator[list[_Item]]:
    """Facts that were learned together stay together: one may name a later one."""
    batch: list[_Item] = []
    for item in items:
        if len(batch) >= _AT_ONCE and not (item["operation"] == "learn" and item["at"] == batch[-1]["at"]):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


def _steps(scope: Scope, batch: list[_Item], lineage: Lineage, rekeying: Rekeying) -> list[Step]:
    """Those that are yet to be replayed, in this space's terms."""
    read = [
        (item, bundle_items.record_in(item) if "record" in item else None, base64.b64decode(item.get("payload", "")))
        for item in batch
    ]
    for _, record, payload in read:
        if record:
            rekeying.note(record, payload)
    steps = []
    for item, record, payload in read:
        if item["seq"] > lineage.reached:
            record = record and _admitted(scope, rekeying.record(record), lineage.trusted)
            id = record.id if record else rekeying.id(item["id"])
            steps.append(Step(item["operation"], item["author"], item["at"], id, record, payload))
    return steps


def _admitted(scope: Scope, record: Record, trusted: bool) -> Record:
    intake = scope.intake
    record = replace(
        record, text=intake.text(record.text, may_be_blank=True), metadata=intake.metadata(record.metadata)
    )
    if trusted:
        return record
    details = {
        name: value for name, value in record.details.items() if name not in ("approved", "third_party", "journal")
    }
    held = {"held": True} if record.form in ("rules", "proposal", "block") else {}
    id = record.id if record.form != "rules" else record.id[::-1]
    return intake.screened(replace(record, id=id, origin="import", pinned=False, details=details | held))
