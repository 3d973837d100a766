"""Stored vectors: a row for each passage, and one for each distinct term. Stamps order them as they arrive."""

from collections.abc import Sequence

from remanent.store.database import Row, Transaction, run_for_each

PASSAGE_BITS = 16
"""A passage's key is its version's `seq`, shifted by this, plus its number."""


def put(
    transaction: Transaction,
    space: str,
    passages: Sequence[tuple[int, bytes, bytes]],
    terms: Sequence[tuple[int, bytes]],
) -> None:
    added = len(passages) + len(terms)
    [(newest,)] = transaction.run("UPDATE spaces SET stamp = stamp + ? WHERE space = ? RETURNING stamp", added, space)
    stamps = iter(range(newest - added + 1, newest + 1))
    transaction.run_many(
        "INSERT INTO terms VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [(space, term, next(stamps), vector) for term, vector in terms],
    )
    transaction.run_many(
        "INSERT INTO vectors VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [(space, key, next(stamps), pooled, words) for key, pooled, words in passages],
    )


def of_passages(transaction: Transaction, space: str, keys: Sequence[int]) -> dict[int, Row]:
    """The pooled vector and the word vectors, by key."""
    sql = "SELECT passage, pooled, words FROM vectors WHERE space = ? AND passage IN ({})"
    return {row[0]: row[1:] for row in run_for_each(transaction, sql, space, keys)}


def of_terms(transaction: Transaction, space: str, terms: Sequence[int]) -> dict[int, bytes]:
    sql = "SELECT term, vector FROM terms WHERE space = ? AND term IN ({})"
    return dict(run_for_each(transaction, sql, space, terms))


def embedded(transaction: Transaction, space: str, first_seq: int, last_seq: int) -> set[int]:
    sql = "SELECT passage FROM vectors WHERE space = ? AND passage >= ? AND passage < ?"
    return {key for (key,) in transaction.run(sql, space, first_seq << PASSAGE_BITS, (last_seq + 1) << PASSAGE_BITS)}


def passages_stamped(transaction: Transaction, space: str, after: int, upto: int) -> list[Row]:
    sql = "SELECT passage, pooled FROM vectors WHERE space = ? AND stamp > ? AND stamp <= ?"
    return transaction.run(sql, space, after, upto)


def terms_stamped(transaction: Transaction, space: str, after: int, upto: int) -> list[Row]:
    sql = "SELECT term, vector FROM terms WHERE space = ? AND stamp > ? AND stamp <= ? ORDER BY stamp"
    return transaction.run(sql, space, after, upto)


def count_stamped(transaction: Transaction, space: str, after: int, upto: int) -> int:
    sql = "SELECT count(*) FROM {} WHERE space = ? AND stamp > ? AND stamp <= ?"
    return sum(transaction.run(sql.format(table), space, after, upto)[0][0] for table in ("vectors", "terms"))


def all_terms(transaction: Transaction, space: str) -> list[int]:
    return [term for (term,) in transaction.run("SELECT term FROM terms WHERE space = ?", space)]


def delete_version(transaction: Transaction, space: str, seq: int) -> None:
    sql = "DELETE FROM vectors WHERE space = ? AND passage >= ? AND passage < ?"
    transaction.run(sql, space, seq << PASSAGE_BITS, (seq + 1) << PASSAGE_BITS)


def delete_terms(transaction: Transaction, space: str, terms: Sequence[int]) -> None:
    run_for_each(transaction, "DELETE FROM terms WHERE space = ? AND term IN ({})", space, terms)


def delete_all(transaction: Transaction, space: str) -> None:
    transaction.run("DELETE FROM vectors WHERE space = ?", space)
    transaction.run("DELETE FROM terms WHERE space = ?", space)
