"""When each record was last recalled, and how often: what eviction goes by."""

from collections.abc import Mapping

from remanent.store.database import Transaction


def note(transaction: Transaction, space: str, uses: Mapping[str, tuple[int, int]]) -> None:
    transaction.run_many(
        "INSERT INTO uses VALUES (?, ?, ?, ?) "
        "ON CONFLICT (space, id) DO UPDATE SET at = excluded.at, times = uses.times + excluded.times",
        [(space, id, at, times) for id, (at, times) in sorted(uses.items())],
    )


def of_space(transaction: Transaction, space: str) -> dict[int, tuple[int, int]]:
    """By each record's position."""
    sql = (
        "SELECT (SELECT min(position) FROM records r WHERE r.space = u.space AND r.id = u.id), at, times "
        "FROM uses u WHERE space = ?"
    )
    return {position: (at, times) for position, at, times in transaction.run(sql, space) if position}
