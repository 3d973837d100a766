"""What the owner has chosen for a space. It is a record like any other, so it is logged and travels with an export."""

from typing import Any

from remanent import clock
from remanent.hashing import keyed_id
from remanent.records import Record
from remanent.store import queries, spaces
from remanent.store.database import Transaction
from remanent.store.ledger import Ledger

FORM = "settings"


def read(transaction: Transaction, space: str) -> dict[str, Any]:
    id = keyed_id(FORM, spaces.state(transaction, space).salt)
    return _chosen(queries.latest(transaction, space, [id]).get(id))


def _chosen(found: queries.Version | None) -> dict[str, Any]:
    """An import can bring any record under any id."""
    return found.record.details if found and found.record.form == FORM else {}


def change(ledger: Ledger, **values: Any) -> dict[str, Any]:
    id = ledger.id_for(FORM)
    old = queries.latest(ledger.transaction, ledger.space, [id]).get(id)
    details = _chosen(old) | values
    record = Record(id=id, text="", kind="procedural", at=clock.moment(ledger.at), form=FORM, details=details)
    if old:
        ledger.replace(old, record, operation="configure")
    else:
        ledger.add([record])
    return details
