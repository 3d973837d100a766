"""Entries: records that are found by a path and a key. Each form has a tree of its own.

An entry's id is a keyed hash of its address. The entries of one folder share a `thread`, by which they are listed,
and a record of the form "folder" names each folder in its parent. Names are kept in the payload, as they were given.
"""

import heapq
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from remanent import clock
from remanent.core.scope import Scope
from remanent.hashing import keyed_id
from remanent.store import queries, spaces
from remanent.store.database import Transaction
from remanent.store.queries import Version
from remanent.store.scan import walk
from remanent.working import chunks
from remanent.working.values import Entry

Path = tuple[str, ...]
FOLDER = "folder"
SLACK = 0.01
"""An entry outlives its time by this share, so that most reads need not renew it."""


class Header(NamedTuple):
    path: Path
    key: str
    tag: str = ""
    created: int = 0
    ttl: float | None = None
    part_of: str | None = None

    def before(self, payload: bytes) -> bytes:
        return b"\0".join((json.dumps(self).encode(), payload))


def header_of(version: Version) -> Header:
    return header_in(version.payload)


def header_in(payload: bytes) -> Header:
    path, *rest = json.loads(payload[: payload.index(b"\0")].decode())
    return Header(tuple(path), *rest)


def identity(form: str, path: Path, key: str) -> str:
    return json.dumps([form, *path, key])


def id_in(transaction: Transaction, space: str, identity: str) -> str:
    """`Ledger.id_for`, for a reader."""
    return keyed_id(identity, spaces.state(transaction, space).salt)


@lru_cache(maxsize=256)
def listing(form: str, path: Path) -> str:
    """The `thread` of a folder's entries."""
    return f"{form}:{blake2b(json.dumps(path).encode(), digest_size=12).hexdigest()}"


def is_live(version: Version) -> bool:
    return not (expiry := version.record.expires_at) or clock.micros(expiry) > clock.now()


def folders(transaction: Transaction, space: str, form: str, path: Path) -> Iterator[Path]:
    """`path`, and each folder under it."""
    yield path
    for version in walk(transaction, space, form=FOLDER, thread=listing(f"{form} {FOLDER}", path)):
        yield from folders(transaction, space, form, (*path, header_of(version).key))


def within(
    transaction: Transaction, space: str, form: str, path: Path, *, deep: bool, before: int | None = None
) -> Iterator[Version]:
    """The newest first."""
    threads: list[str | None] = [listing(form, path)]
    if deep:
        threads = [listing(form, each) for each in folders(transaction, space, form, path)] if path else [None]
    walks = [
        walk(transaction, space, form=form, thread=thread, after=before, newest_first=True, first_page=1)
        for thread in threads
    ]
    return walks[0] if len(walks) == 1 else heapq.merge(*walks, key=lambda version: -version.position)


def read(
    scope: Scope,
    form: str,
    path: Path,
    *,
    key: str | None,
    deep: bool,
    limit: int | None,
    before: int | None,
    payloads: bool,
) -> list[Entry]:
    with scope.read() as transaction:
        if key is None:
            found = within(transaction, scope.space, form, path, deep=deep, before=before)
        else:
            id = id_in(transaction, scope.space, identity(form, path, key))
            found = iter(queries.latest(transaction, scope.space, [id]).values())
        if form == "checkpoint" and payloads:
            found = chunks.joined(found, chunks.Chains(partial(queries.latest, transaction, scope.space)))
        entries = _entries(islice(found, limit), payloads)
        if form == "checkpoint" and payloads and entries:
            ids = queries.derived_from(transaction, scope.space, [entry.id for entry in entries])
            parts = queries.latest(transaction, scope.space, ids).values()
            entries += _entries(sorted(part for part in parts if part.record.form == "write"), payloads)
        return entries


def occupied(scope: Scope, form: str, path: Path) -> list[Path]:
    with scope.read() as transaction:
        return [
            each
            for each in folders(transaction, scope.space, form, path)
            if any(within(transaction, scope.space, form, each, deep=False))
        ]


def search(scope: Scope, form: str, path: Path, query: str, k: int) -> list[Entry]:
    where = {"form": form, "within": listing(form, path)} if path else {"form": form}
    hits = scope.search(query, k=k, where=where).hits
    with scope.read() as transaction:
        found = queries.latest(transaction, scope.space, [hit.id for hit in hits])
    return [_entry(found[hit.id], score=hit.score) for hit in hits if hit.id in found and _is_whole(found[hit.id])]


def _entries(versions: Iterable[Version], payloads: bool) -> list[Entry]:
    return [_entry(version, payloads=payloads) for version in versions if _is_whole(version)]


def _is_whole(version: Version) -> bool:
    return bool(version.payload) and is_live(version)


def _entry(version: Version, *, payloads: bool = True, score: float | None = None) -> Entry:
    record, header = version.record, header_of(version)
    left = clock.micros(record.expires_at) - clock.now() if record.expires_at else 0
    return Entry(
        id=record.id,
        path=header.path,
        key=header.key,
        text=record.text,
        payload=chunks.value_of(version) if payloads else b"",
        tag=header.tag,
        origin=record.origin,
        created=clock.moment(header.created),
        updated=record.at,
        version=version.seq,
        position=version.position,
        part_of=header.part_of,
        renewable=bool(header.ttl and left < header.ttl * clock.SECOND),
        score=score,
    )
