"""Each space's row of counters, and the settings of the store as a whole."""

from typing import NamedTuple

from remanent.errors import WrongKey
from remanent.security.vault import PLAIN, Vault
from remanent.store.database import Transaction

DEFAULT_EMBEDDER = "minilm"


class SpaceState(NamedTuple):
    owner: bytes
    salt: bytes
    """Keys the hashes of thread names and of message ids."""
    head: int
    """The newest log entry."""
    link: bytes
    stamp: int
    """The newest vector."""
    epoch: int
    """Rises when cached indexes must be dropped, not just caught up."""
    erased: int
    """The newest log entry that erased something."""
    embedder: str
    evicts: int
    """Whether it has a policy of eviction."""
    founder: bytes
    """Its first owner's key."""
    records: int
    vault: Vault


UNWRITTEN = SpaceState(b"", b"", 0, b"", 0, 0, 0, "", 0, b"", 0, PLAIN)


def state(transaction: Transaction, space: str) -> SpaceState:
    rows = transaction.run("SELECT * FROM spaces WHERE space = ?", space)
    if not rows:
        return UNWRITTEN
    _, owner, salt, *counters, wrapped_key = rows[0]
    vault = transaction.keyring.vault(space, wrapped_key)
    return SpaceState._make((owner, vault.open(salt), *counters, vault))


def vault_of(transaction: Transaction, space: str) -> Vault:
    keyring = transaction.keyring
    return PLAIN if keyring.master is None else keyring.vaults.get(space) or state(transaction, space).vault


def create(transaction: Transaction, space: str, first: SpaceState) -> None:
    keyring = transaction.keyring
    if setting(transaction, "encryption") != keyring.lock:
        raise WrongKey.missing()  # it was encrypted, or its secret changed, since it was opened
    wrapped_key = keyring.new_key()
    first = first._replace(salt=keyring.unwrapped(wrapped_key).seal(first.salt))
    transaction.run(f"INSERT INTO spaces VALUES (?{', ?' * len(first)})", space, *first[:-1], wrapped_key)


def names(transaction: Transaction) -> list[str]:
    return sorted(space for (space,) in transaction.run("SELECT space FROM spaces"))


def start_epoch(transaction: Transaction, space: str) -> None:
    transaction.run("UPDATE spaces SET epoch = epoch + 1 WHERE space = ?", space)


def set_embedder(transaction: Transaction, space: str, name: str) -> None:
    transaction.run("UPDATE spaces SET embedder = ?, stamp = 0, epoch = epoch + 1 WHERE space = ?", name, space)


def setting(transaction: Transaction, name: str) -> bytes | None:
    rows = transaction.run("SELECT value FROM settings WHERE name = ?", name)
    return rows[0][0] if rows else None


def put_setting(transaction: Transaction, name: str, value: bytes, *, replace: bool = True) -> None:
    otherwise = "UPDATE SET value = excluded.value" if replace else "NOTHING"
    transaction.run(f"INSERT INTO settings VALUES (?, ?) ON CONFLICT (name) DO {otherwise}", name, value)


def store_embedder(transaction: Transaction) -> str | None:
    name = setting(transaction, "embedder")
    return name.decode() if name else None


def choose_embedder(transaction: Transaction, name: str) -> None:
    """Note that the owner named the store's model, so that no space gets another by its language."""
    put_setting(transaction, "embedder", name.encode())
    put_setting(transaction, "embedder chosen", b"yes")


def follows_language(transaction: Transaction) -> bool:
    return store_embedder(transaction) == DEFAULT_EMBEDDER and not setting(transaction, "embedder chosen")


def centres(transaction: Transaction, embedder: str) -> bytes | None:
    return setting(transaction, f"centres:{embedder}")


def put_centres(transaction: Transaction, embedder: str, centres: bytes, *, replace: bool) -> None:
    put_setting(transaction, f"centres:{embedder}", centres, replace=replace)


def delete_centres(transaction: Transaction, embedder: str) -> None:
    transaction.run("DELETE FROM settings WHERE name = ?", f"centres:{embedder}")
