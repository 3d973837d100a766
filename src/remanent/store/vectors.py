"""Stored vectors: a row for each passage, and one for each distinct term. Stamps order them as they arrive."""

from collections.abc import Iterator, Sequence

from remanent.security.vault import Vault
from remanent.store.database import Transaction
from remanent.store.spaces import vault_of

PASSAGE_BITS = 16
"""A passage's key is its version's `seq`, shifted by this, plus its number."""
# A passage's row holds the size of its pooled vector, that vector, and its word vectors. A term's holds its id first.
_SIZE, _ID = 4, 8


def put(
    transaction: Transaction,
    space: str,
    passages: Sequence[tuple[int, bytes, bytes]],
    terms: Sequence[tuple[int, bytes]],
) -> None:
    stamps, vault = _new_stamps(transaction, space, len(passages) + len(terms)), vault_of(transaction, space)
    transaction.run_many(
        "INSERT INTO terms VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [
            (space, vault.blind(term), next(stamps), vault.seal(term.to_bytes(_ID, "little", signed=True) + vector))
            for term, vector in terms
        ],
    )
    transaction.run_many(
        "INSERT INTO vectors VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [
            (space, key, next(stamps), vault.seal(len(pooled).to_bytes(_SIZE, "little") + pooled + words))
            for key, pooled, words in passages
        ],
    )


def _new_stamps(transaction: Transaction, space: str, count: int) -> Iterator[int]:
    [(newest,)] = transaction.run("UPDATE spaces SET stamp = stamp + ? WHERE space = ? RETURNING stamp", count, space)
    return iter(range(newest - count + 1, newest + 1))


def _passages(
    transaction: Transaction, space: str, rows: Sequence[tuple[int, bytes]]
) -> dict[int, tuple[bytes, bytes]]:
    unseal = vault_of(transaction, space).open
    opened = [(key, content) for key, sealed in rows if (content := unseal(sealed))]
    end = _SIZE + int.from_bytes(opened[0][1][:_SIZE], "little") if opened else 0
    return {key: (content[_SIZE:end], content[end:]) for key, content in opened}


def _terms(transaction: Transaction, space: str, rows: Sequence[tuple[bytes]]) -> dict[int, bytes]:
    unseal = vault_of(transaction, space).open
    return {
        int.from_bytes(content[:_ID], "little", signed=True): content[_ID:]
        for (sealed,) in rows
        if (content := unseal(sealed))
    }


def of_passages(transaction: Transaction, space: str, keys: Sequence[int]) -> dict[int, tuple[bytes, bytes]]:
    """The pooled vector and the word vectors, by key."""
    sql = "SELECT passage, content FROM vectors WHERE space = ? AND passage IN ({})"
    return _passages(transaction, space, transaction.run_for_each(sql, space, keys))


def of_terms(transaction: Transaction, space: str, terms: Sequence[int]) -> dict[int, bytes]:
    blinded = list(map(vault_of(transaction, space).blind, terms))
    sql = "SELECT content FROM terms WHERE space = ? AND term IN ({})"
    return _terms(transaction, space, transaction.run_for_each(sql, space, blinded))


def embedded(transaction: Transaction, space: str, first_seq: int, last_seq: int) -> set[int]:
    sql = "SELECT passage FROM vectors WHERE space = ? AND passage >= ? AND passage < ?"
    return {key for (key,) in transaction.run(sql, space, first_seq << PASSAGE_BITS, (last_seq + 1) << PASSAGE_BITS)}


def passages_stamped(transaction: Transaction, space: str, after: int, upto: int) -> dict[int, bytes]:
    sql = "SELECT passage, content FROM vectors WHERE space = ? AND stamp > ? AND stamp <= ?"
    found = _passages(transaction, space, transaction.run(sql, space, after, upto))
    return {key: pooled for key, (pooled, _) in found.items()}


def keys_stamped(transaction: Transaction, space: str, after: int, upto: int) -> list[int]:
    sql = "SELECT passage FROM vectors WHERE space = ? AND stamp > ? AND stamp <= ?"
    return [key for (key,) in transaction.run(sql, space, after, upto)]


def terms_stamped(transaction: Transaction, space: str, after: int, upto: int) -> dict[int, bytes]:
    sql = "SELECT content FROM terms WHERE space = ? AND stamp > ? AND stamp <= ? ORDER BY stamp"
    return _terms(transaction, space, transaction.run(sql, space, after, upto))


def count_stamped(transaction: Transaction, space: str, after: int, upto: int) -> int:
    sql = "SELECT count(*) FROM {} WHERE space = ? AND stamp > ? AND stamp <= ?"
    return sum(transaction.run(sql.format(table), space, after, upto)[0][0] for table in ("vectors", "terms"))


def blind_terms(transaction: Transaction, space: str, vault: Vault) -> None:
    """Encrypt a plain space's terms."""
    rows = transaction.run("DELETE FROM terms WHERE space = ? RETURNING term, stamp, content", space)
    sealed = [(space, vault.blind(term), stamp, vault.seal(content)) for term, stamp, content in rows]
    transaction.run_many("INSERT INTO terms VALUES (?, ?, ?, ?)", sealed)


def move(transaction: Transaction, space: str, old_seq: int, new_seq: int, numbers: Sequence[tuple[int, int]]) -> None:
    """Hand vectors on to a later version. `numbers` has each passage's number in the old one and in the new."""
    old, new = old_seq << PASSAGE_BITS, new_seq << PASSAGE_BITS
    held = embedded(transaction, space, old_seq, old_seq) if numbers else set()
    if keys := [(old + before, new + after) for before, after in numbers if old + before in held]:
        stamps = _new_stamps(transaction, space, len(keys))
        transaction.run_many(
            "UPDATE vectors SET passage = ?, stamp = ? WHERE space = ? AND passage = ?",
            [(after, next(stamps), space, before) for before, after in keys],
        )


def delete_version(transaction: Transaction, space: str, seq: int) -> None:
    sql = "DELETE FROM vectors WHERE space = ? AND passage >= ? AND passage < ?"
    transaction.run(sql, space, seq << PASSAGE_BITS, (seq + 1) << PASSAGE_BITS)


def delete_terms(transaction: Transaction, space: str, terms: Sequence[int]) -> None:
    blinded = list(map(vault_of(transaction, space).blind, terms))
    transaction.run_for_each("DELETE FROM terms WHERE space = ? AND term IN ({})", space, blinded)


def delete_all(transaction: Transaction, space: str) -> None:
    transaction.run("DELETE FROM vectors WHERE space = ?", space)
    transaction.run("DELETE FROM terms WHERE space = ?", space)
