"""What a bundle holds: for each space, its every kept version in the order of its log. Vectors are made anew."""

import base64
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from remanent import inputs
from remanent.errors import InvalidInput, Tampered
from remanent.records import ORIGINS, Record
from remanent.scope import Scope
from remanent.store import codec, jobs, marks, queries, spaces
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger
from remanent.store.settings import FORM as SETTINGS
from remanent.store.verification import verify
from remanent.transfer.bundle_format import Reader

_AT_ONCE = 2000
_IMPORTED = "imported"


def items_of(transaction: Transaction, space: str, keys: Sequence[bytes]) -> Iterator[dict[str, Any]]:
    if problems := verify(transaction, space, keys).problems:
        raise Tampered(f"The space {space!r} fails verification, so it is not signed for export. {problems[0]}")
    state = spaces.state(transaction, space)
    yield {"space": space, "salt": state.salt.hex(), "head": state.head}
    for start in range(queries.last_cleared(transaction, space), state.head, _AT_ONCE):
        entries = queries.log_entries(transaction, space, start, start + _AT_ONCE)
        kept = queries.at_seqs(transaction, space, [seq for seq, *_ in entries])
        for seq, operation, id, author, at in entries:
            entry = {"space": space, "seq": seq, "operation": operation, "author": author, "at": at}
            if version := kept.get(seq):
                yield entry | {
                    "record": json.loads(codec.encode(version.record)),
                    "payload": base64.b64encode(version.payload).decode(),
                }
            elif operation == "forget":
                yield entry | {"id": id}


def restore(
    scope: Scope, reader: Reader, *, trust: bool | None, progress: Callable[[int, int], None] | None
) -> tuple[int, int]:
    """Returns how many versions were added, and how many were there. A bundle of one space goes into this one."""
    heads = {
        item["space"]: item for item in map(_checked, reader.items()) if "salt" in item
    }  # and nothing is stored yet
    added = there = 0
    total = sum(item["head"] for item in heads.values())
    for name, items in groupby(reader.items(), key=lambda item: item["space"]):
        head = next(items) | {"signer": reader.owner.hex()}
        if "salt" not in head:
            raise InvalidInput("This bundle's spaces are out of order.")
        target = replace(scope, space=name if head.get("of_store") else scope.space)
        while batch := list(islice(items, _AT_ONCE)):
            with target.change() as ledger:
                new = _replay(target, ledger, head, batch, trust)
            added, there = added + new, there + sum("record" in item for item in batch) - new
            if progress:
                progress(min(added + there, total), total)
    return added, there


def _replay(scope: Scope, ledger: Ledger, head: dict[str, Any], batch: list[dict[str, Any]], trust: bool | None) -> int:
    """Goes on from where an earlier import of the same space stopped."""
    transaction, space = ledger.transaction, ledger.space
    is_restore = ledger.head == queries.last_cleared(transaction, space)
    if is_restore:
        ledger.set_salt(bytes.fromhex(head["salt"]))  # so that messages keep their identities
    done, origin = marks.read(transaction, space, _IMPORTED) or {}, f"{head['signer']} {head['salt'][:8]}"
    reached, was_trusted = done.get(origin, (0, is_restore))
    trusted = was_trusted if trust is None else trust
    batch = [item for item in batch if item["seq"] > reached]
    ids = [item["record"]["id"] for item in batch if "record" in item]
    cited = [source for item in batch for source in item.get("record", {}).get("sources", ())]
    stored, forgotten = queries.latest(transaction, space, ids), queries.forgotten(transaction, space, ids + cited)
    first = ledger.head + 1
    derived = [item["record"]["id"] for item in batch if item.get("record", {}).get("sources")]
    forgotten |= queries.logged(transaction, space, derived) - stored.keys()  # withdrawn along with their sources
    added, signer = 0, (ledger.author, ledger.at)
    for item in batch:
        if trusted:
            ledger.author, ledger.at = item["author"], item["at"]
        if "record" not in item:
            if not queries.latest(transaction, space, [item["id"]]):
                ledger.note_erased(item["id"], "forget")
            continue
        record, payload = _admitted(scope, _record(item), trusted), base64.b64decode(item["payload"])
        old = stored.get(record.id)
        is_forgotten = not forgotten.isdisjoint((record.id, *record.sources)) and not (old and trusted)
        if is_forgotten or (record.form == SETTINGS and not trusted):
            forgotten.add(record.id)
            continue
        if old is None:
            ledger.add([record], payloads={record.id: payload}, operation=item["operation"].replace("redacted", "add"))
            stored[record.id] = queries.Version(ledger.head, ledger.head, record, payload)
        elif _is_news(ledger, old, record, item["at"], trusted):
            stored[record.id] = ledger.replace(old, record, operation=item["operation"], payload=payload)
        else:
            continue
        added += 1
        if record.form == SETTINGS:
            ledger.set_evicts(bool(record.details.get("eviction")))
    ledger.author, ledger.at = signer
    if batch:
        marks.put(transaction, space, _IMPORTED, done | {origin: (batch[-1]["seq"], trusted)})
    if added and not (head.get("learned") and was_trusted):
        jobs.enqueue(transaction, space, jobs.LEARN, first, ledger.head)
    return added


def _is_news(ledger: Ledger, old: queries.Version, record: Record, at: int, trusted: bool) -> bool:
    """A backup never undoes a later change, and a stranger's bundle never changes what the user said."""
    if old.record == record or (not trusted and old.record.origin != "import"):
        return False
    written = queries.log_entries(ledger.transaction, ledger.space, old.seq - 1, old.seq)
    return not trusted or not written or written[0][-1] <= at


def _admitted(scope: Scope, record: Record, trusted: bool) -> Record:
    intake = scope.intake
    record = replace(
        record, text=intake.text(record.text, may_be_blank=True), metadata=intake.metadata(record.metadata)
    )
    if trusted:
        return record
    details = {name: value for name, value in record.details.items() if name not in ("approved", "journal")}
    held = {"held": True} if record.form in ("rules", "proposal", "block") else {}
    id = record.id if record.form != "rules" else record.id[::-1]
    return intake.screened(replace(record, id=id, origin="import", pinned=False, details=details | held))


def _record(item: dict[str, Any]) -> Record:
    return Record(**codec.fields(json.dumps(item["record"]).encode()))


def _checked(item: Any) -> dict[str, Any]:
    """Anyone can sign a bundle, so what it holds is checked like any other input."""
    try:
        inputs.space(item["space"])
        if "salt" in item:
            is_sound = len(bytes.fromhex(item["salt"])) == 16 and type(item["head"]) is int
        else:
            names = (item["operation"], item["author"], item["record"]["id"] if "record" in item else item["id"])
            is_sound = (
                all(re.fullmatch(r"[\w./@+-]{1,100}", name) for name in names)
                and 0 <= item["at"] < 2**58
                and type(item["seq"]) is int
            )
            is_sound &= item["operation"] not in ("clear", "rotate")
        if "record" in item:
            record = _record(item)
            base64.b64decode(item["payload"])
            inputs.kind(record.kind), inputs.text(record.text, may_be_blank=True), inputs.metadata(record.metadata)
            is_sound &= (
                record.origin in ORIGINS
                and bool(re.fullmatch(r"[a-z]{1,20}", record.form))
                and record.at.tzinfo is not None
            )
            is_sound &= isinstance(record.details, dict) and all(isinstance(each, str) for each in record.sources)
    except (ValueError, LookupError, TypeError, AttributeError):
        is_sound = False
    if not is_sound:
        raise InvalidInput("This bundle holds something that Remanent doesn't write. Nothing was imported.")
    checked: dict[str, Any] = item
    return checked
