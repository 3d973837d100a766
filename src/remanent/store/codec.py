"""A record as the bytes that are hashed and stored: JSON and then, after a NUL, any payload.

A payload is what must come back byte for byte, such as an image or a checkpoint. It is never masked, searched or shown.
"""

import json
from datetime import datetime
from typing import Any

from remanent.records import Record

_TIMES = ("at", "valid_from", "valid_until", "expires_at")
_OPTIONAL = ("speaker", "thread", "metadata", "sources", "pinned", "details", "importance")
_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_decoder = json.JSONDecoder()


def encode(record: Record, payload: bytes = b"") -> bytes:
    body = {"id": record.id, "text": record.text, "kind": record.kind, "origin": record.origin, "form": record.form}
    for name in _TIMES:
        if moment := getattr(record, name):
            body[name] = moment.isoformat()
    for name in _OPTIONAL:
        if value := getattr(record, name):
            body[name] = value
    encoded = _encoder.encode(body).encode()
    return b"\0".join((encoded, payload)) if payload else encoded


def fields(body: bytes) -> dict[str, Any]:
    """The arguments for a `Record`."""
    found: dict[str, Any] = _decoder.raw_decode(body.partition(b"\0")[0].decode())[0]
    for name in _TIMES:
        if name in found:
            found[name] = datetime.fromisoformat(found[name])
    if "sources" in found:
        found["sources"] = tuple(found["sources"])
    return found


def payload(body: bytes) -> bytes:
    return body.partition(b"\0")[2]
