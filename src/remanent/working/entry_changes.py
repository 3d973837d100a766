"""Store, renew and erase entries."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from remanent import clock, inputs, writing
from remanent.errors import Conflict, InvalidInput
from remanent.records import ORIGINS, Record
from remanent.scope import Scope
from remanent.store import queries
from remanent.store.ledger import Ledger
from remanent.store.queries import Version
from remanent.working import checks
from remanent.working.entries import (
    FOLDER,
    SLACK,
    Header,
    Path,
    folders,
    header_of,
    identity,
    is_live,
    listing,
    within,
)
from remanent.working.values import Address, Put

_VERSIONED = ("file", "block")
DELETE = "delete"


def put(scope: Scope, form: str, puts: Sequence[Put]) -> None:
    drafts = [_draft(scope, form, each) for each in puts]
    with scope.change() as ledger:
        for each, (record, header) in zip(puts, drafts, strict=True):
            _put(ledger, each, record, header)


def _draft(scope: Scope, form: str, put: Put) -> tuple[Record, Header]:
    path, key, now = checks.path(put.path), checks.label(put.key), scope.intake.time(None)
    ttl = None if put.ttl is None else inputs.duration(put.ttl, "ttl").total_seconds()
    part_of = None if put.part_of is None else checks.label(put.part_of)
    if (form == "write") != (part_of is not None) or (put.moved_from is not None and form not in _VERSIONED):
        raise InvalidInput("`part_of` is for every pending write and nothing else; only files and blocks are moved.")
    checks.payload(put.payload)
    checks.number(put.expected, "`expected`")
    text = scope.intake.text(put.text, may_be_blank=True) if put.text != "" else ""
    metadata: dict[str, object] = {}
    if text:
        metadata["path"] = scope.intake.text("/".join((*path, key)), may_be_blank=True)
        if form == "item":
            metadata["within"] = [listing(form, path[:depth]) for depth in range(1, len(path) + 1)]
    record = Record(
        id="",
        text=text,
        kind="episodic",
        at=now,
        thread=listing(form, path),
        metadata=metadata,
        origin=checks.one_of(put.origin, ORIGINS, "`origin`"),
        expires_at=_expiry(ttl),
        form=form,
    )
    return record, Header(path, key, checks.label(put.tag, "A tag"), clock.micros(now), ttl, part_of)


def _expiry(ttl: float | None) -> datetime | None:
    return None if ttl is None else clock.moment(clock.now() + int(ttl * (1 + SLACK) * clock.SECOND))


def _put(ledger: Ledger, put: Put, record: Record, header: Header) -> None:
    form, path = record.form, header.path
    id, folder_id = ledger.id_for(identity(form, path, header.key)), _folder_id(ledger, form, path)
    found = queries.latest(ledger.transaction, ledger.space, [id, folder_id])
    old = found.get(id)
    if old and not (old.payload and is_live(old)):
        ledger.erase([id], operation="expire")
        old = None
    replaced = old if put.moved_from is None else _find(ledger, form, checks.address(put.moved_from))
    moves_badly = put.moved_from is not None and (old or not replaced)
    if moves_badly or put.expected not in (None, replaced.seq if replaced else 0):
        raise Conflict("Another writer has changed this entry, so nothing was stored. Read it again, and retry.")
    if old and not put.overwrite:
        return
    if folder_id not in found:
        _make_folders(ledger, form, path, record.at)
    sources = () if header.part_of is None else (ledger.id_for(identity("checkpoint", path, header.part_of)),)
    record = replace(record, id=id, sources=sources)
    payload = (header._replace(created=header_of(replaced).created) if replaced else header).before(put.payload)
    if replaced and not old:
        for change in queries.history(ledger.transaction, ledger.space, replaced.record.id):
            if change.record:
                old = _store(ledger, old, replace(record, text=change.record.text, at=change.record.at), payload)
        ledger.erase([replaced.record.id], operation=DELETE)
    newest = (
        next(within(ledger.transaction, ledger.space, form, path, deep=False), None) if form == "checkpoint" else None
    )
    _store(ledger, old, record, payload)
    if newest and newest.payload and header_of(newest).key > header.key:
        # The greatest id is a thread's latest checkpoint, in whatever order they came.
        _store(ledger, newest, newest.record, newest.payload)
    if put.moved_from:
        _drop_empty_folders(ledger, form, tuple(put.moved_from.path))


def _store(ledger: Ledger, old: Version | None, record: Record, payload: bytes, operation: str = "update") -> Version:
    if old and record.form in _VERSIONED:
        return ledger.replace(old, record, operation=operation, payload=payload)
    if old:
        ledger.erase([record.id], operation=DELETE)
    ledger.add([record], payloads={record.id: payload})
    return Version(ledger.head, ledger.head, record, payload)


def _find(ledger: Ledger, form: str, address: Address) -> Version | None:
    id = ledger.id_for(identity(form, address.path, address.key or ""))
    version = queries.latest(ledger.transaction, ledger.space, [id]).get(id)
    return version if version and version.payload and is_live(version) else None


def renew(scope: Scope, form: str, addresses: Sequence[Address]) -> None:
    with scope.change() as ledger:
        for old in sorted(filter(None, (_find(ledger, form, address) for address in set(addresses)))):
            if ttl := header_of(old).ttl:
                _store(ledger, old, replace(old.record, expires_at=_expiry(ttl)), old.payload, "renew")


def erase(ledger: Ledger, form: str, addresses: Sequence[Address]) -> int:
    """Returns how many records went, folders aside."""
    transaction, space = ledger.transaction, ledger.space
    forms = (form, "write") if form == "checkpoint" else (form,)
    ids = [ledger.id_for(identity(form, each.path, each.key)) for each in addresses if each.key is not None]
    touched = {(tree, each.path) for each in addresses for tree in forms}
    for tree, path in [(tree, each.path) for each in addresses if each.key is None for tree in forms]:
        ids += [version.record.id for version in within(transaction, space, tree, path, deep=True)]
        touched |= {(tree, folder) for folder in folders(transaction, space, tree, path)}
    erased = writing.erase_with_derived(ledger, ids, operation=DELETE)
    for tree, path in touched:
        _drop_empty_folders(ledger, tree, path)
    return len(erased)


def _folder_id(ledger: Ledger, form: str, path: Path) -> str:
    return ledger.id_for(identity(f"{form} {FOLDER}", path, ""))


def _make_folders(ledger: Ledger, form: str, path: Path, at: datetime) -> None:
    paths = {_folder_id(ledger, form, path[:depth]): path[:depth] for depth in range(1, len(path) + 1)}
    existing = queries.latest(ledger.transaction, ledger.space, list(paths))
    missing = {id: each for id, each in paths.items() if id not in existing}
    ledger.add(
        [
            Record(id=id, text="", kind="episodic", at=at, thread=listing(f"{form} {FOLDER}", each[:-1]), form=FOLDER)
            for id, each in missing.items()
        ],
        payloads={id: Header((), each[-1]).before(b"") for id, each in missing.items()},
    )


def _drop_empty_folders(ledger: Ledger, form: str, path: Path) -> None:
    while path and not any(
        queries.page(ledger.transaction, ledger.space, thread=listing(tree, path), limit=1)
        for tree in (form, f"{form} {FOLDER}")
    ):
        ledger.erase([_folder_id(ledger, form, path)], operation=DELETE)
        path = path[:-1]
