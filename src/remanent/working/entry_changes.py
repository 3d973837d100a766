"""Store, renew and erase entries."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from remanent import clock, inputs
from remanent.core.scope import Scope
from remanent.erasure import apply
from remanent.erasure.policy import Cause
from remanent.errors import Conflict, InvalidInput
from remanent.forms import CHUNK, CHUNKS, FORMS, chunks_of
from remanent.records import ORIGINS, Record
from remanent.store import queries
from remanent.store.ledger import Ledger, new_id
from remanent.store.queries import Version
from remanent.working import checks, chunks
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
from remanent.working.state_cuts import MSGPACK
from remanent.working.values import Address, Put

DELETE = Cause.DELETE.value


def put(scope: Scope, form: str, puts: Sequence[Put]) -> None:
    now = scope.intake.time(None)
    drafts = [_draft(scope, form, each, now) for each in puts]
    paths = {header.path for _, header in drafts}
    with scope.change() as ledger:
        newest = {path: _newest_checkpoint(ledger, path) for path in paths} if form == "checkpoint" else {}
        ids = [ledger.id_for(identity(form, header.path, header.key)) for _, header in drafts]
        folder_ids = {_folder_id(ledger, form, path): path for path in paths if path and not newest.get(path)}
        found = queries.latest(ledger.transaction, ledger.space, [*ids, *folder_ids])
        if new_folders := [path for id, path in folder_ids.items() if id not in found]:
            _make_folders(ledger, form, new_folders, now)
        for id, each, (make_record, header) in zip(ids, puts, drafts, strict=True):
            record = scope.intake.screened(make_record(id=id, sources=_sources(ledger, header)))
            old = found.get(id)
            found[id] = _put(ledger, each, record, header, old, newest.get(header.path))
            if old and (perhaps_unused := chunks_of(old.record)):
                apply.erase(ledger, perhaps_unused, Cause.DELETE)
            if form == "checkpoint":
                newest[header.path] = _keep_greatest_last(ledger, newest[header.path], found[id], header.key)
        for path in {tuple(each.moved_from.path) for each in puts if each.moved_from}:
            _drop_empty_folders(ledger, form, path)


def _draft(scope: Scope, form: str, put: Put, now: datetime) -> tuple[partial[Record], Header]:
    """All that can be checked and masked before the space is locked."""
    path, key = checks.path(put.path), checks.label(put.key)
    ttl = None if put.ttl is None else inputs.duration(put.ttl, "ttl").total_seconds()
    part_of = None if put.part_of is None else checks.label(put.part_of)
    if (form == "write") != (part_of is not None) or (put.moved_from is not None and not FORMS[form].has_lines):
        raise InvalidInput("`part_of` is for every pending write and nothing else; only files and blocks are moved.")
    checks.payload(put.payload)
    inputs.limit(put.expected, "`expected`")
    text = scope.intake.text(put.text, may_be_blank=True) if put.text != "" else ""
    make_record = partial(
        Record,
        text=text,
        kind="episodic",
        at=now,
        thread=listing(form, path),
        metadata=_whereabouts(scope, form, path, key) if text else {},
        origin=checks.one_of(put.origin, ORIGINS, "`origin`"),
        expires_at=_expiry(ttl),
        form=form,
    )
    return make_record, Header(path, key, checks.label(put.tag, "A tag"), clock.micros(now), ttl, part_of)


def _whereabouts(scope: Scope, form: str, path: Path, key: str) -> dict[str, object]:
    """The metadata by which a search tells where an entry is. Of a pending write, only its thread means anything."""
    shown = scope.intake.text("/".join(path[:1] if form == "write" else (*path, key)), may_be_blank=True)
    if form != "item":
        return {"path": shown}
    return {"path": shown, "within": [listing(form, path[:depth]) for depth in range(1, len(path) + 1)]}


def _sources(ledger: Ledger, header: Header) -> tuple[str, ...]:
    return () if header.part_of is None else (ledger.id_for(identity("checkpoint", header.path, header.part_of)),)


def _expiry(ttl: float | None) -> datetime | None:
    return None if ttl is None else clock.moment(clock.now() + int(ttl * (1 + SLACK) * clock.SECOND))


def _put(
    ledger: Ledger, put: Put, record: Record, header: Header, old: Version | None, newest: Version | None
) -> Version:
    if old and not (old.payload and is_live(old)):
        ledger.erase([record.id], operation="expire")
        old = None
    replaced = old if put.moved_from is None else _find(ledger, record.form, checks.address(put.moved_from))
    moves_badly = put.moved_from is not None and (old or not replaced)
    if moves_badly or put.expected not in (None, replaced.seq if replaced else 0):
        raise Conflict("Another writer has changed this entry, so nothing was stored. Read it again, and retry.")
    if old and not put.overwrite:
        return old
    value = put.payload
    if record.form == "checkpoint":
        record, value = _on_chunks(ledger, record, header.path, value, newest)
    payload = (header._replace(created=header_of(replaced).created) if replaced else header).before(value)
    if replaced and not old:
        for change in queries.history(ledger.transaction, ledger.space, replaced.record.id):
            if change.record:
                old = _store(ledger, old, replace(record, text=change.record.text, at=change.record.at), payload)
        ledger.erase([replaced.record.id], operation=DELETE)
    return _store(ledger, old, record, payload)


def _on_chunks(
    ledger: Ledger, record: Record, path: Path, value: bytes, newest: Version | None
) -> tuple[Record, bytes]:
    """Stores the chunks that a checkpoint needs, and returns what is left of it."""

    def add(content: bytes, earlier: list[str]) -> str:
        thread, details = listing(CHUNK, path), {CHUNKS: earlier}
        chunk = Record(id=new_id(), text="", kind="episodic", at=record.at, thread=thread, form=CHUNK, details=details)
        ledger.add([chunk], payloads={chunk.id: Header(path, "", MSGPACK).before(content)})
        return chunk.id

    def find(key: str) -> Version | None:
        return newest if newest and header_of(newest).key == key else _find(ledger, "checkpoint", Address(path, key))

    chains = chunks.Chains(partial(queries.latest, ledger.transaction, ledger.space))
    return chunks.split(record, value, chains, find, add)


def _newest_checkpoint(ledger: Ledger, path: Path) -> Version | None:
    newest = next(within(ledger.transaction, ledger.space, "checkpoint", path, deep=False), None)
    return newest if newest and newest.payload else None


def _keep_greatest_last(ledger: Ledger, newest: Version | None, added: Version, key: str) -> Version:
    """The greatest key is a thread's latest checkpoint, in whatever order they came. Returns that one."""
    if newest is None or header_of(newest).key <= key:
        return added
    return _store(ledger, newest, newest.record, newest.payload) if added.seq > newest.seq else newest


def _store(ledger: Ledger, old: Version | None, record: Record, payload: bytes, operation: str = "update") -> Version:
    if old and FORMS[record.form].has_lines:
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
    if form == "checkpoint":  # also the chunks that only a damaged checkpoint led to
        whole = [each.path for each in addresses if each.key is None]
        paths = [folder for path in whole for folder in folders(transaction, space, form, path)]
        ids += [each.record.id for path in paths for each in within(transaction, space, CHUNK, path, deep=False)]
    erased = apply.erase(ledger, ids, Cause.DELETE)
    for tree, path in touched:
        _drop_empty_folders(ledger, tree, path)
    return erased


def _folder_id(ledger: Ledger, form: str, path: Path) -> str:
    return ledger.id_for(identity(f"{form} {FOLDER}", path, ""))


def _make_folders(ledger: Ledger, form: str, wanted: Sequence[Path], at: datetime) -> None:
    paths = {
        _folder_id(ledger, form, path[:depth]): path[:depth] for path in wanted for depth in range(1, len(path) + 1)
    }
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
