"""What a bundle holds: for each space, its every kept version and erasure, in the order of its log."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from remanent import inputs
from remanent.errors import InvalidInput, Tampered
from remanent.forms import has_sound_details
from remanent.records import CATEGORIES, ORIGINS, Record
from remanent.search.index.tags import TOPIC_BITS
from remanent.store import codec, jobs, queries, spaces
from remanent.store.database import Transaction
from remanent.store.verification import verify

LEARNED = "facts_learned"
"""In a heading: no fact was left to learn. Bundles of 0.1 lack it, so their facts are learned again."""
_AT_ONCE = 2000
_ERASURES = "SELECT seq FROM log WHERE space = ? AND seq > ? AND seq <= ? AND length(digest) = 0"
_NAME = r"[\w./@+-]{1,100}"


def items_of(
    transaction: Transaction, space: str, keys: Sequence[bytes], *, of_store: bool
) -> Iterator[dict[str, Any]]:
    """A heading, and then its versions. A space that was never written to has none."""
    if not (state := spaces.state(transaction, space)).head:
        return
    if problems := verify(transaction, space, keys).problems:
        raise Tampered(f"The space {space!r} fails verification, so it is not signed for export. {problems[0]}")
    learned = not jobs.of_task(transaction, space, jobs.LEARN.task, limit=1)
    heading = {"space": space, "salt": state.salt.hex(), "head": state.head, "of_store": of_store}
    yield heading | {LEARNED: learned}
    for start in range(queries.last_cleared(transaction, space), state.head, _AT_ONCE):
        entries = queries.log_entries(transaction, space, start, start + _AT_ONCE)
        kept = queries.at_seqs(transaction, space, [seq for seq, *_ in entries])
        kept |= _redacted(transaction, space, {seq: id for seq, _, id, *_ in entries if seq not in kept})
        erasures = {seq for (seq,) in transaction.run(_ERASURES, space, start, start + _AT_ONCE)}
        for seq, operation, id, author, at in entries:
            entry = {"space": space, "seq": seq, "operation": operation, "author": author, "at": at}
            if version := kept.get(seq):
                yield entry | {
                    "record": json.loads(codec.encode(version.record)),
                    "payload": base64.b64encode(version.payload).decode(),
                }
            elif seq in erasures and operation not in ("rotate", "redact"):  # the version after a redaction tells of it
                yield entry | {"id": id}


def _redacted(transaction: Transaction, space: str, gone: dict[int, str]) -> dict[int, queries.Version]:
    """Where a record's first version is erased, its oldest one stands in, so that it keeps its place in its thread."""
    return {
        version.position: version._replace(
            record=next(change.record for change in queries.history(transaction, space, id) if change.record),
            payload=b"",
        )
        for id, version in queries.latest(transaction, space, list(set(gone.values()))).items()
        if version.position in gone
    }


def record_in(item: dict[str, Any]) -> Record:
    return Record(**codec.fields(json.dumps(item["record"]).encode()))


def check(item: Any) -> None:
    """Anyone can sign a bundle, so what it holds is checked like any other input."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        inputs.space(item["space"])
        is_sound = _is_heading(item) if "salt" in item else _is_entry(item)
        if is_sound and ("record" not in item or _is_record(item)):
            return
    raise InvalidInput("This bundle holds something that Remanent doesn't write. Nothing was imported.")


def _is_heading(item: dict[str, Any]) -> bool:
    return len(bytes.fromhex(item["salt"])) == 16 and type(item["head"]) is int


def _is_entry(item: dict[str, Any]) -> bool:
    id = item["record"]["id"] if "record" in item else item["id"]
    return (
        all(re.fullmatch(_NAME, name) for name in (item["operation"], item["author"], id))
        and item["operation"] not in ("clear", "rotate")
        and 0 <= item["at"] < 2**58
        and type(item["seq"]) is int
    )


def _is_record(item: dict[str, Any]) -> bool:
    record = record_in(item)
    base64.b64decode(item["payload"])
    inputs.kind(record.kind)
    inputs.text(record.text, may_be_blank=True)
    inputs.metadata(record.metadata)
    return (
        record.origin in ORIGINS
        and bool(re.fullmatch(r"[a-z]{1,20}", record.form))
        and record.at.tzinfo is not None
        and isinstance(record.details, dict)
        and all(isinstance(each, str) for each in record.sources)
        and has_sound_details(record)
        and _is_description(record.details)
    )


def _is_description(details: dict[str, Any]) -> bool:
    return (
        len(bytes.fromhex(details.get("topic", ""))) in (0, TOPIC_BITS // 8)
        and details.get("category", CATEGORIES[0]) in CATEGORIES
        and all(isinstance(name, str) for name in details.get("names", ()))
        and len([date.fromisoformat(day) for day in details.get("when", ())]) in (0, 2)
        and all(type(start) is type(end) is int for start, end in details.get("parts", ()))
    )
