"""Open an encrypted store, encrypt a plain one, or change the secret."""

import warnings

from remanent.errors import InvalidInput, RemanentWarning, StoreBusy, WrongKey
from remanent.security.vault import Secret
from remanent.store import jobs, llm_usage, spaces, vectors
from remanent.store.database import Database, Transaction

LOCK = "encryption"
_UNFINISHED = "encrypting"
_ROWS_AT_ONCE = 2000


def unlock(database: Database, secret: Secret | None) -> None:
    """Given a secret, a plain store is encrypted. If that is stopped, it goes on when the store is next opened."""
    with database.read() as transaction:
        lock, unfinished = spaces.setting(transaction, LOCK), spaces.setting(transaction, _UNFINISHED)
    if secret is None:
        if lock:
            raise WrongKey.missing()
        return
    _check_kept_apart(database, secret)
    if lock is None:
        made, database.keyring.master = secret.new_lock()
        with database.write(None) as transaction:
            spaces.put_setting(transaction, LOCK, made, replace=False)
            spaces.put_setting(transaction, _UNFINISHED, unfinished := b"yes")
            lock = spaces.setting(transaction, LOCK) or made
    else:
        made = None
    if lock != made:
        database.keyring.master = secret.unlock(lock)
    database.keyring.lock = lock
    if unfinished:
        _encrypt_all(database)


def change_secret(database: Database, secret: Secret) -> None:
    """Only the spaces' keys are wrapped anew, so it takes no longer for a large store."""
    old = database.keyring.master
    if old is None:
        unlock(database, secret)
        return
    _check_kept_apart(database, secret)
    lock, new = secret.new_lock()
    with database.write(None) as transaction:
        keys = [
            (old.open(wrapped), space) for space, wrapped in transaction.run("SELECT space, wrapped_key FROM spaces")
        ]
        if not all(key for key, _ in keys):
            raise WrongKey.missing()
        transaction.run_many(
            "UPDATE spaces SET wrapped_key = ? WHERE space = ?", [(new.seal(key), space) for key, space in keys]
        )
        spaces.put_setting(transaction, LOCK, lock)
    database.keyring.master, database.keyring.lock = new, lock
    database.scrub()


def _check_kept_apart(database: Database, secret: Secret) -> None:
    if secret.key_file and secret.key_file.resolve().is_relative_to(database.folder.resolve()) and database.is_local:
        raise InvalidInput("A key file in the store's folder would be copied along with it. Keep it elsewhere.")


def _encrypt_all(database: Database) -> None:
    with database.read() as transaction:
        names = spaces.names(transaction)
    for space in names:
        with database.write(space) as transaction:
            if not transaction.run("SELECT wrapped_key FROM spaces WHERE space = ?", space)[0][0]:
                _encrypt(transaction, space)
    try:
        database.scrub()
    except StoreBusy as error:
        warnings.warn(
            f"Plain copies of the encrypted records are still on disk. {error}", RemanentWarning, stacklevel=2
        )
        return
    with database.write(None) as transaction:
        spaces.put_setting(transaction, _UNFINISHED, b"")


def _encrypt(transaction: Transaction, space: str) -> None:
    state, wrapped = spaces.state(transaction, space), transaction.keyring.new_key()
    vault = transaction.keyring.unwrapped(wrapped)
    for table, key, column in (
        ("records", "seq", "body"),
        ("vectors", "passage", "content"),
        ("marks", "name", "value"),
    ):
        select = (
            f"SELECT {key}, {column} FROM {table} WHERE space = ? AND {key} > ? ORDER BY {key} LIMIT {_ROWS_AT_ONCE}"
        )
        after: object = "" if key == "name" else -1
        while rows := transaction.run(select, space, after):
            sealed = [(vault.seal(content), space, row) for row, content in rows]
            transaction.run_many(f"UPDATE {table} SET {column} = ? WHERE space = ? AND {key} = ?", sealed)
            after = rows[-1][0]
    vectors.blind_terms(transaction, space, vault)
    transaction.run("DELETE FROM segments WHERE space = ?", space)
    transaction.run("UPDATE jobs SET failure = NULL WHERE space = ?", space)
    llm_usage.drop_failure(transaction, space)
    transaction.run(
        "UPDATE spaces SET wrapped_key = ?, salt = ?, epoch = epoch + 1 WHERE space = ?",
        wrapped,
        vault.seal(state.salt),
        space,
    )
    jobs.enqueue(transaction, space, jobs.SEAL, 0, 0, due=0)
