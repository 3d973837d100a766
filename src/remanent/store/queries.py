"""Reading records and their log."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from remanent import clock
from remanent.hashing import hash64
from remanent.records import Change, Record
from remanent.store import codec
from remanent.store.database import Transaction, run_for_each


class Version(NamedTuple):
    """A record as one log entry wrote it."""

    seq: int
    position: int
    """The `seq` of its first version: its place among the records, which an update doesn't change."""
    record: Record
    payload: bytes = b""


def _version(seq: int, position: int, body: bytes) -> Version:
    return Version(seq, position, codec.decode(body), codec.payload(body))


def latest(transaction: Transaction, space: str, ids: Sequence[str]) -> dict[str, Version]:
    sql = "SELECT id, seq, position, body FROM records WHERE space = ? AND id IN ({}) AND latest > 0"
    return {id: _version(*row) for id, *row in run_for_each(transaction, sql, space, ids)}


def originals(transaction: Transaction, space: str, ids: Sequence[str]) -> dict[str, Record]:
    sql = "SELECT id, body FROM records WHERE space = ? AND id IN ({}) AND seq = position"
    return {id: codec.decode(body) for id, body in run_for_each(transaction, sql, space, ids)}


def bodies(transaction: Transaction, space: str, seqs: Sequence[int]) -> dict[int, bytes]:
    sql = "SELECT seq, body FROM records WHERE space = ? AND seq IN ({})"
    return dict(run_for_each(transaction, sql, space, seqs))


def written(transaction: Transaction, space: str, after: int, upto: int) -> Iterator[Version]:
    """The versions written in a stretch of the log that are still the latest."""
    sql = "SELECT seq, position, body FROM records WHERE space = ? AND seq > ? AND seq <= ? AND latest > 0 ORDER BY seq"
    return (_version(*row) for row in transaction.stream(sql, space, after, upto))


def sizes(transaction: Transaction, space: str, after: int, upto: int) -> list[tuple[int, int]]:
    """The `seq` and size in bytes of each version in a stretch of the log."""
    sql = "SELECT seq, length(body) FROM records WHERE space = ? AND seq > ? AND seq <= ? ORDER BY seq"
    return transaction.run(sql, space, after, upto)


def count_written(transaction: Transaction, space: str, after: int, upto: int) -> int:
    sql = "SELECT count(*) FROM records WHERE space = ? AND seq > ? AND seq <= ? AND latest > 0"
    return int(transaction.run(sql, space, after, upto)[0][0])


def still_latest(transaction: Transaction, space: str, seqs: Sequence[int]) -> set[int]:
    sql = "SELECT seq FROM records WHERE space = ? AND seq IN ({}) AND latest > 0"
    return {seq for (seq,) in run_for_each(transaction, sql, space, seqs)}


def ended(transaction: Transaction, space: str, after: int, upto: int) -> list[int]:
    """The versions that a stretch of the log replaced or erased."""
    sql = "SELECT replaces FROM log WHERE space = ? AND seq > ? AND seq <= ? AND replaces > 0"
    return [seq for (seq,) in transaction.run(sql, space, after, upto)]


def page(
    transaction: Transaction,
    space: str,
    *,
    kinds: Sequence[str] | None = None,
    form: str | None = None,
    thread: str | None = None,
    after: int | None = None,
    limit: int | None = None,
    newest_first: bool = False,
) -> list[Version]:
    """Unexpired records in the order in which they were first written, from just past the position `after`."""
    conditions = ["space = ?", "(expires_at IS NULL OR expires_at > ?)"]
    values: list[Any] = [space, clock.now()]
    # Each condition is spelled as its partial index spells it, and only one index can apply.
    narrowed = thread is not None or form not in (None, "message")
    conditions.append("latest > 0" if narrowed else "latest = 1")
    if thread is not None:
        conditions.append("thread = ?")
        values.append(hash64(thread))
    if form is not None:
        conditions.append("form = ?" if form == "message" else "form = ? AND form <> 'message'")
        values.append(form)
    if kinds is not None:
        conditions.append(f"kind IN ({', '.join('?' * len(kinds)) or 'NULL'})")
        values += kinds
    if after is not None:
        conditions.append("position < ?" if newest_first else "position > ?")
        values.append(after)
    order = "position DESC" if newest_first else "position"
    sql = f"SELECT seq, position, body FROM records WHERE {' AND '.join(conditions)} ORDER BY {order} LIMIT ?"
    return [_version(*row) for row in transaction.run(sql, *values, clock.NEVER if limit is None else limit)]


def position(transaction: Transaction, space: str, id: str) -> int | None:
    """Where a record stands or stood: the log remembers erased ones too."""
    first: int | None = transaction.run("SELECT min(seq) FROM log WHERE space = ? AND record_id = ?", space, id)[0][0]
    return first


def count(transaction: Transaction, space: str) -> int:
    return int(transaction.run("SELECT count(*) FROM records WHERE space = ? AND latest = 1", space)[0][0])


def expired(transaction: Transaction, space: str) -> list[str]:
    sql = "SELECT id FROM records WHERE space = ? AND expires_at <= ? AND latest > 0"
    return [id for (id,) in transaction.run(sql, space, clock.now())]


def derived_from(transaction: Transaction, space: str, ids: Sequence[str]) -> list[str]:
    sql = "SELECT record_id FROM citations WHERE space = ? AND source_id IN ({})"
    return list(dict.fromkeys(id for (id,) in run_for_each(transaction, sql, space, ids)))


def history(transaction: Transaction, space: str, id: str) -> list[Change]:
    rows = transaction.run(
        "SELECT log.seq, operation, at, author, body FROM log "
        "LEFT JOIN records ON records.space = log.space AND records.seq = log.seq "
        "WHERE log.space = ? AND record_id = ?",
        space,
        id,
    )
    return [
        Change(
            sequence=seq, operation=operation, at=clock.moment(at), author=author, record=body and codec.decode(body)
        )
        for seq, operation, at, author, body in sorted(rows)
    ]
