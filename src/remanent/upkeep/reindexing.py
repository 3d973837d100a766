"""Switch a store to another embedding model."""

from remanent.store import jobs, segments, spaces, vectors
from remanent.store.database import Database


def switch(database: Database, name: str, centres: bytes) -> list[str]:
    """Drop the old vectors and queue new ones, space by space. Run again after a stop, it does only what is left."""
    with database.write(None) as transaction:
        spaces.put_setting(transaction, "embedder", name.encode())
        spaces.put_centres(transaction, name, centres, replace=False)
        names = spaces.names(transaction)
    for space in names:
        _switch_space(database, space, name)
    return names


def retire(database: Database, name: str) -> None:
    """Stop using the vectors made under a name that now stands for another model."""
    with database.read() as transaction:
        names = spaces.names(transaction)
    for space in names:
        _switch_space(database, space, "")
    with database.write(None) as transaction:
        spaces.delete_centres(transaction, name)


def _switch_space(database: Database, space: str, name: str) -> None:
    with database.write(space) as transaction:
        state = spaces.state(transaction, space)
        if state.embedder == name:
            return
        vectors.delete_all(transaction, space)
        segments.delete(transaction, space, "vectors", 0, state.stamp)
        spaces.set_embedder(transaction, space, name)
        jobs.drop(transaction, space, jobs.EMBED)
        jobs.enqueue(transaction, space, jobs.Need(jobs.EMBED, name), 1, state.head)
