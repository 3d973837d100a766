"""Replay a bundle's versions into a store, without undoing what has happened there since."""

import base64
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from remanent.errors import InvalidInput
from remanent.records import Progress, Record
from remanent.scope import Scope
from remanent.store import jobs, marks, queries
from remanent.store.ledger import Ledger
from remanent.store.settings import FORM as SETTINGS
from remanent.transfer import bundle_items
from remanent.transfer.bundle_format import Reader

_AT_ONCE = 2000
_IMPORTED = "imported"


def restore(scope: Scope, reader: Reader, *, trust: bool | None, progress: Progress | None) -> tuple[int, int]:
    """Returns how many versions were added, and how many were there. A bundle of one space goes into this one."""
    added = there = total = 0
    for item in reader.items():  # before anything is stored
        bundle_items.check(item)
        total += item["head"] if "salt" in item else 0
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
        record, payload = _admitted(scope, bundle_items.record_in(item), trusted), base64.b64decode(item["payload"])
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
