"""Small values that features keep for a space, outside its log. `clear` takes them too."""

import json
from typing import Any

from remanent.store.database import Transaction
from remanent.store.spaces import vault_of


def read(transaction: Transaction, space: str, name: str) -> Any:
    rows = transaction.run("SELECT value FROM marks WHERE space = ? AND name = ?", space, name)
    return json.loads(vault_of(transaction, space).open(rows[0][0]) or b"null") if rows else None


def put(transaction: Transaction, space: str, name: str, value: Any) -> None:
    sql = "INSERT INTO marks VALUES (?, ?, ?) ON CONFLICT (space, name) DO UPDATE SET value = excluded.value"
    transaction.run(sql, space, name, vault_of(transaction, space).seal(json.dumps(value).encode()))
