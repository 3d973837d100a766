"""Move a store to another location, row for row: its logs, signatures, vectors and encryption stay as they are."""

import json

from remanent.errors import Conflict, InvalidInput, Tampered
from remanent.private_files import write_private
from remanent.records import Progress
from remanent.security.chain import Checkpoint
from remanent.security.vault import Secret
from remanent.store import spaces
from remanent.store.database import Database, Row, Transaction
from remanent.store.ledger import Ledger
from remanent.store.store import Store
from remanent.store.verification import verify

# The large tables go in steps, by the number that is their second column; the rest go with the last step.
_LARGE = {"log": "seq", "records": "seq", "vectors": "passage", "terms": "term"}
_SMALL = ("citations", "jobs", "marks", "uses", "attempts", "llm_usage", "segments", "spaces")
_STEP = 5000


def migrate(source: Store, target: Database, secret: Secret | None, progress: Progress) -> list[str]:
    """Returns the spaces. Run again, it skips those that are there already, and goes on with the one that it was at."""
    if source.database.location == target.location:
        raise InvalidInput("The source and the destination are the same store.")
    with source.database.read(fresh=True) as reading:
        names = spaces.names(reading)
        if not names:
            raise InvalidInput(f"{source.database.location} holds nothing. Check the source's location.")
        source.keys = source.keys.holding(spaces.state(reading, names[0]).owner)
        _copy_settings(reading, target)
    arrived = Store(target, None, secret)
    if not arrived.keys.held():
        write_private(arrived.keys.path, source.keys.current().to_file(), replace=False)
    for number, space in enumerate(names):
        progress(number, len(names))
        with source.database.read(fresh=True) as reading:
            state = spaces.state(reading, space)
            _copy_space(reading, target, space, state)
        _check_and_hand_over(source, arrived, space, state)
    with source.database.read(fresh=True) as reading, target.read(fresh=True) as copied:
        heads = {space: spaces.state(reading, space).head for space in spaces.names(reading)}
        if any(head != _noted(copied, space).get("head") for space, head in heads.items()):
            raise Conflict("The source was written to meanwhile. Stop its writers, and run this again to catch up.")
    return names


def _copy_settings(reading: Transaction, target: Database) -> None:
    settings: dict[str, bytes] = dict(reading.run("SELECT name, value FROM settings WHERE name NOT LIKE 'migrat%'"))
    with target.write(None) as writing:
        is_ours = all(spaces.setting(writing, name) == settings.get(name) for name in ("embedder", "encryption"))
        if spaces.names(writing) and not is_ours:
            raise Conflict(
                "The destination holds a store with another model or encryption. Use an empty one, or `export`."
            )
        for name, value in settings.items():
            spaces.put_setting(writing, name, value, replace=False)


def _noted(transaction: Transaction, space: str) -> dict[str, object]:
    noted: dict[str, object] = json.loads(spaces.setting(transaction, f"migrating:{space}") or "{}")
    return noted


def _copy_space(reading: Transaction, target: Database, space: str, state: spaces.SpaceState) -> None:
    wanted = {"head": state.head, "link": state.link.hex(), "stamp": state.stamp, "epoch": state.epoch}
    with target.write(space) as writing:
        noted, head = _noted(writing, space), spaces.state(writing, space).head
        if head and noted.get("link") == wanted["link"]:
            return
        since = writing.run(
            "SELECT 1 FROM log WHERE space = ? AND seq > ? AND operation <> 'rotate' LIMIT 1",
            space,
            noted.get("head", 0),
        )
        if head and since:
            raise Conflict(f"The destination has a space {space!r} of its own. Nothing of it was changed.")
        if noted != wanted:
            for table in (*_LARGE, *_SMALL):
                writing.run(f"DELETE FROM {table} WHERE space = ?", space)
            spaces.put_setting(writing, f"migrating:{space}", json.dumps(wanted).encode())
    for table, key in _LARGE.items():
        while _copy_step(reading, target, space, table, key):
            pass
    with target.write(space) as writing:
        for table in _SMALL:
            _insert(writing, table, reading.run(f"SELECT * FROM {table} WHERE space = ?", space))
        spaces.start_epoch(writing, space)


def _copy_step(reading: Transaction, target: Database, space: str, table: str, key: str) -> bool:
    with target.write(space) as writing:
        [(reached,)] = writing.run(f"SELECT max({key}) FROM {table} WHERE space = ?", space)
        sql = f"SELECT * FROM {table} WHERE space = ? AND {key} >= ? ORDER BY {key} LIMIT {_STEP}"
        rows = reading.run(sql, space, -(2**63) if reached is None else reached + 1)
        _insert(writing, table, rows)
    return len(rows) == _STEP


def _insert(transaction: Transaction, table: str, rows: list[Row]) -> None:
    if rows:
        transaction.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def _check_and_hand_over(source: Store, arrived: Store, space: str, state: spaces.SpaceState) -> None:
    """A destination that has a key of its own takes the space over, by an entry that the old key signs."""
    with arrived.database.read(fresh=True) as transaction:
        problems = verify(
            transaction, space, [state.owner], Checkpoint(state.head, state.link) if state.head else None
        ).problems
    if problems:
        raise Tampered(f"The copy of {space!r} fails verification; check the source with `verify`. {problems[0]}")
    with arrived.database.write(space) as transaction:
        now, key = spaces.state(transaction, space), arrived.keys.current()
        if now.owner != key.public:
            ledger = Ledger(transaction, space, now, source.keys.matching(now.owner, space), None)
            ledger.rotate(key.public)
            ledger.sign_off()
