"""When each record was last recalled, and how often: what eviction goes by."""

from collections.abc import Mapping

from remanent.store.database import Transaction


def note(transaction: Transaction, space: str, uses: Mapping[str, tuple[int, int]]) -> None:
    transaction.run_many(
        "INSERT INTO uses VALUES (?, ?, ?, ?) "
        "ON CONFLICT (space, id) DO UPDATE SET at = excluded.at, times = uses.times + excluded.times",
        [(space, id, at, times) for id, (at, times) in sorted(uses.items())],
    )


def of_space(transaction: Transaction, space: str) -> dict[str, tuple[int, int]]:
    return {
        id: (at, times) for id, at, times in transaction.run("SELECT id, at, times FROM uses WHERE space = ?", space)
    }
