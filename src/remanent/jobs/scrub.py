"""Remove the traces that erased records leave: in segments, in the vocabulary, and in the file itself."""

import warnings
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from remanent.errors import DiskFull, RemanentWarning, StoreBusy
from remanent.jobs import segment_writer
from remanent.search.index import streams
from remanent.search.index.postings import Block
from remanent.store import jobs, skip_index, spaces, vectors
from remanent.store.database import Database
from remanent.text.words import forget_cached_words


def scrub(database: Database, names: Collection[str]) -> None:
    for space in names:
        segment_writer.purge(database, space, streams.WORDS)
        segment_writer.seal(database, space)
        skip_index.fill(database, space)
        _delete_unused_terms(database, space)
        segment_writer.purge(database, space, streams.VECTORS)
        with database.write(space, durable=False) as transaction:
            spaces.start_epoch(transaction, space)
    forget_cached_words()
    database.scrub()


def finish(database: Database, names: Collection[str]) -> None:
    """Scrub now where a scrub is owed, whoever else may be at it."""
    with database.read() as transaction:
        owed = [job for space in names for job in jobs.of_task(transaction, space, jobs.SCRUB.task, limit=1)]
    try:
        if owed:
            scrub(database, [job.space for job in owed])
    except (StoreBusy, DiskFull) as error:
        warnings.warn(
            f"Erasure is pending: forgotten text is hidden, but still on disk. {error}", RemanentWarning, stacklevel=2
        )
        return
    for job in owed:  # one that stays queued only scrubs again
        with suppress(DiskFull), database.write(job.space) as transaction:
            jobs.finish(transaction, [job])


def _delete_unused_terms(database: Database, space: str) -> None:
    with database.write(space, durable=False) as transaction:
        state = spaces.state(transaction, space)
        unused = np.array(list(vectors.terms_stamped(transaction, space, 0, state.stamp)), np.int64)
        for piece in streams.read(transaction, space, streams.WORDS, 0, state.head):
            unused = unused[~np.isin(unused, Block(*piece.arrays[2:]).terms)]
        vectors.delete_terms(transaction, space, unused.tolist())
        # A segment being built at this moment has read those terms, and must not be saved.
        spaces.start_epoch(transaction, space)
