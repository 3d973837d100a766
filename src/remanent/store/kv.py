"""A key-value table for each space, outside its log. `clear` empties it too."""

import json
from collections.abc import Sequence
from typing import Any

from remanent.store.database import Transaction
from remanent.store.spaces import vault_of


def read(transaction: Transaction, space: str, name: str) -> Any:
    rows = transaction.run("SELECT value FROM marks WHERE space = ? AND name = ?", space, name)
    return json.loads(vault_of(transaction, space).open(rows[0][0]) or b"null") if rows else None


def among(transaction: Transaction, space: str, kind: str, ids: Sequence[str]) -> dict[str, Any]:
    """For the records that have a mark named "KIND ID", its value."""
    sql = "SELECT name FROM marks WHERE space = ? AND name IN ({})"
    names = transaction.run_for_each(sql, space, [f"{kind} {id}" for id in ids])
    return {name.removeprefix(f"{kind} "): value for (name,) in names if (value := read(transaction, space, name))}


def put(transaction: Transaction, space: str, name: str, value: Any) -> None:
    sql = "INSERT INTO marks VALUES (?, ?, ?) ON CONFLICT (space, name) DO UPDATE SET value = excluded.value"
    transaction.run(sql, space, name, vault_of(transaction, space).seal(json.dumps(value).encode()))


def delete(transaction: Transaction, space: str, names: Sequence[str]) -> None:
    transaction.run_for_each("DELETE FROM marks WHERE space = ? AND name IN ({})", space, names)
