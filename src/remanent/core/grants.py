"""Who may do what through a server. Grants are records in a reserved space, so they are signed and logged."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from typing import cast, get_args

from remanent import clock, inputs
from remanent.errors import Conflict, InvalidInput, NotFound, Unauthenticated
from remanent.records import Access, Grant, Record
from remanent.store import queries
from remanent.store.database import Database, Transaction
from remanent.store.spaces import UNWRITTEN, state
from remanent.store.store import Store

SPACE = inputs.RESERVED + "access"
TOKEN_PREFIX = "rmnt_"
_FORM = "grant"


def grant(
    store: Store,
    name: str,
    spaces: Sequence[str] | None,
    access: Sequence[Access],
    expires_at: datetime | None,
    public_key: str | None,
    client: str | None = None,
) -> Grant:
    """For a public key if one is given, and else for a new token."""
    if not isinstance(name, str) or not re.fullmatch(r"[\w.@+-]{1,64}", name):
        raise InvalidInput("A delegate's name has 1 to 64 letters, digits or any of . @ + - _")
    rights = inputs.texts(access, "`access`")
    if not rights or not set(rights) <= set(get_args(Access)):
        raise InvalidInput(f"`access` is one or more of {', '.join(get_args(Access))}.")
    if public_key is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", str(public_key)):
        raise InvalidInput("An Ed25519 public key is 64 hexadecimal digits.")
    named = None if spaces is None else [inputs.space(each) for each in inputs.texts(spaces, "`spaces`")]
    token = None if public_key else TOKEN_PREFIX + os.urandom(24).hex()
    details = {
        "name": name,
        "spaces": named,
        "access": rights,
        "until": expires_at and expires_at.isoformat(),
        "public_key": public_key and public_key.lower(),
    } | ({"client": client} if client else {})
    id = _id_of(token or str(public_key).lower())
    with store.change(SPACE) as ledger:
        _refuse_patterns(ledger.transaction, named or [])
        if any(each.name == name and each.id != id and _is_live(each) for each in _all(ledger.transaction)):
            raise Conflict(f"A delegate named {name!r} has a grant already. Revoke it, or choose another name.")
        record = Record(id=id, text="", kind="procedural", at=clock.moment(ledger.at), form=_FORM, details=details)
        if old := queries.latest(ledger.transaction, SPACE, [id]).get(id):
            ledger.replace(old, record, operation="grant")
        else:
            ledger.add([record], operation="grant")
    return replace(_as_grant(record), token=token)


def _refuse_patterns(transaction: Transaction, names: Sequence[str]) -> None:
    for name in names:
        if name.endswith("*") and state(transaction, name) is UNWRITTEN:
            raise InvalidInput(f"Spaces match exactly, so {name!r} is no pattern. Name each, or grant all spaces.")


def revoke(store: Store, name: str) -> Grant:
    with store.change(SPACE) as ledger:
        named = [each for each in _all(ledger.transaction) if name in (each.name, each.id)]
        if not named:
            raise NotFound(f"No delegate is named {name!r}. `grants` lists them.")
        for old in queries.latest(ledger.transaction, SPACE, [each.id for each in named if not each.revoked]).values():
            ledger.replace(old, replace(old.record, details=old.record.details | {"revoked": True}), operation="revoke")
    return replace(named[-1], revoked=True)


def grants(database: Database) -> list[Grant]:
    with database.read() as transaction:
        return _all(transaction)


def of_token(database: Database, token: str) -> Grant:
    return _live(database, token if isinstance(token, str) and token.startswith(TOKEN_PREFIX) else "")


def of_key(database: Database, public_key: bytes) -> Grant:
    """The caller has checked that the request is signed by this key."""
    return _live(database, public_key.hex())


def _live(database: Database, credential: str) -> Grant:
    id = _id_of(credential)
    with database.read(fresh=True) as transaction:
        found = queries.latest(transaction, SPACE, [id]).get(id)
    if found is None or not _is_live(known := _as_grant(found.record)):
        raise Unauthenticated("This credential is unknown, expired or revoked. Ask the store's owner for a grant.")
    return known


def _id_of(credential: str) -> str:
    return sha256(credential.encode(errors="replace")).hexdigest()[:40]


def _is_live(each: Grant) -> bool:
    return not each.revoked and (each.expires_at is None or clock.micros(each.expires_at) > clock.now())


def _all(transaction: Transaction) -> list[Grant]:
    return [_as_grant(version.record) for version in queries.page(transaction, SPACE, form=_FORM)]


def _as_grant(record: Record) -> Grant:
    details = record.details
    return Grant(
        id=record.id,
        name=details["name"],
        spaces=None if details["spaces"] is None else tuple(details["spaces"]),
        access=cast(tuple[Access, ...], tuple(details["access"])),
        expires_at=details["until"] and datetime.fromisoformat(details["until"]),
        revoked=details.get("revoked", False),
        public_key=details["public_key"],
        client=details.get("client"),
    )
