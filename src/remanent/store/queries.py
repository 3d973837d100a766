"""Reading records and their log."""

from collections.abc import Iterator, Sequence
from typing import Any

from remanent import clock
from remanent.hashing import keyed_hash64
from remanent.records import Change, Record
from remanent.store import reading, spaces
from remanent.store.database import Row, Transaction
from remanent.store.reading import SELECT
from remanent.store.reading import Version as Version

NO_THREAD = ""
"""As a `thread`, it selects the records that are in none."""


def latest(transaction: Transaction, space: str, ids: Sequence[str], *, strict: bool = False) -> dict[str, Version]:
    rows = transaction.run_for_each(f"{SELECT} AND r.id IN ({{}}) AND r.latest > 0", space, ids)
    return {version.record.id: version for version in reading.versions(transaction, space, rows, strict=strict)}


def stored(transaction: Transaction, space: str, ids: Sequence[str]) -> list[str]:
    """Those that have a record, sound or not."""
    sql = "SELECT id FROM records WHERE space = ? AND id IN ({}) AND latest > 0"
    return [id for (id,) in transaction.run_for_each(sql, space, ids)]


def has_forms(transaction: Transaction, space: str, forms: Sequence[str]) -> bool:
    sql = "SELECT 1 FROM records WHERE space = ? AND form = ? AND form <> 'message' LIMIT 1"
    return any(transaction.run(sql, space, form) for form in forms)


def superseded(transaction: Transaction, space: str) -> Iterator[Version]:
    """The versions that are only in a record's history."""
    after = 0
    while rows := transaction.run(f"{SELECT} AND r.seq > ? AND r.latest = 0 ORDER BY r.seq LIMIT 256", space, after):
        yield from reading.versions(transaction, space, rows)
        after = rows[-1][0]


def originals(transaction: Transaction, space: str, ids: Sequence[str]) -> dict[str, Record]:
    rows = transaction.run_for_each(f"{SELECT} AND r.id IN ({{}}) AND r.seq = r.position", space, ids)
    return {version.record.id: version.record for version in reading.versions(transaction, space, rows)}


def at_seqs(transaction: Transaction, space: str, seqs: Sequence[int]) -> dict[int, Version]:
    rows = transaction.run_for_each(f"{SELECT} AND r.seq IN ({{}})", space, seqs)
    return {version.seq: version for version in reading.versions(transaction, space, rows)}


def at_positions(transaction: Transaction, space: str, positions: Sequence[int]) -> dict[int, Record]:
    rows = transaction.run_for_each(f"{SELECT} AND r.position IN ({{}}) AND r.latest = 1", space, positions)
    return {version.position: version.record for version in reading.versions(transaction, space, rows)}


def thread_extents(transaction: Transaction, space: str) -> list[tuple[int, int, int]]:
    """For each thread, how many messages it has, and the positions of the first and the last; the latest first."""
    return transaction.run(
        "SELECT count(*), min(position), max(position) FROM records WHERE space = ? AND thread IS NOT NULL "
        "AND form = 'message' AND latest > 0 GROUP BY thread ORDER BY 3 DESC",
        space,
    )


def fields_at(transaction: Transaction, space: str, seqs: Sequence[int]) -> dict[int, dict[str, Any]]:
    """The arguments for each version's `Record`."""
    rows = transaction.run_for_each(f"{SELECT} AND r.seq IN ({{}})", space, seqs)
    return {seq: fields for seq, _, fields, _ in reading.checked(transaction, space, rows)}


def written(transaction: Transaction, space: str, after: int, upto: int) -> Iterator[Version]:
    """The versions written in a stretch of the log that are still the latest."""
    sql = f"{SELECT} AND r.seq > ? AND r.seq <= ? AND r.latest > 0 ORDER BY r.seq"
    return reading.versions(transaction, space, transaction.run(sql, space, after, upto))


def _entries_of(transaction: Transaction, space: str, ids: Sequence[str], columns: str) -> list[Row]:
    """In two steps: asked for columns that the index lacks, SQLite scans the space's whole log instead."""
    found = transaction.run_for_each("SELECT seq FROM log WHERE space = ? AND record_id IN ({})", space, ids)
    sql = f"SELECT seq, {columns} FROM log WHERE space = ? AND seq IN ({{}})"
    return sorted(transaction.run_for_each(sql, space, [seq for (seq,) in found]))


def logged(transaction: Transaction, space: str, ids: Sequence[str], *operations: str) -> set[str]:
    """Those that the log names, since the space was last cleared."""
    entries = _entries_of(transaction, space, ids, "record_id, operation")
    found = [(id, seq) for seq, id, done in entries if not operations or done in operations]
    cleared = last_cleared(transaction, space) if found else 0
    return {id for id, seq in found if seq > cleared}


def forgotten(transaction: Transaction, space: str, ids: Sequence[str]) -> set[str]:
    """The log is the list of what must not come back: a stable id is a keyed hash of its source's identity.

    That includes a record from which words were cut: its source still has them.
    """
    return logged(transaction, space, ids, "forget", "redact")


def has_learned_since(transaction: Transaction, space: str, seq: int) -> bool:
    operations = "'learn', 'read', 'close', 'reopen', 'clear'"
    sql = f"SELECT 1 FROM log WHERE space = ? AND seq > ? AND operation IN ({operations}) LIMIT 1"
    return bool(transaction.run(sql, space, seq))


def touched(transaction: Transaction, space: str, first: int, last: int) -> list[Version]:
    """The records that a stretch of the log wrote, as they are now."""
    sql = "SELECT id FROM records WHERE space = ? AND seq >= ? AND seq <= ? ORDER BY seq"
    ids = list(dict.fromkeys(id for (id,) in transaction.run(sql, space, first, last)))
    found = latest(transaction, space, ids)
    return [found[id] for id in ids if id in found]


def log_entries(transaction: Transaction, space: str, after: int, upto: int) -> list[tuple[int, str, str, str, int]]:
    sql = "SELECT seq, operation, record_id, author, at FROM log WHERE space = ? AND seq > ? AND seq <= ? ORDER BY seq"
    return transaction.run(sql, space, after, upto)


def last_cleared(transaction: Transaction, space: str) -> int:
    return transaction.run("SELECT max(seq) FROM log WHERE space = ? AND record_id = ''", space)[0][0] or 0


def logged_at(transaction: Transaction, space: str, seqs: Sequence[int]) -> dict[int, int]:
    """When each of these log entries was made."""
    return dict(transaction.run_for_each("SELECT seq, at FROM log WHERE space = ? AND seq IN ({})", space, seqs))


def sizes(transaction: Transaction, space: str, after: int, upto: int) -> list[tuple[int, int]]:
    """The `seq` and size in bytes of each version in a stretch of the log."""
    sql = "SELECT seq, COALESCE(length(body), 0) FROM records WHERE space = ? AND seq > ? AND seq <= ? ORDER BY seq"
    return transaction.run(sql, space, after, upto)


def seqs_written(transaction: Transaction, space: str, after: int, upto: int) -> list[int]:
    sql = "SELECT seq FROM records WHERE space = ? AND seq > ? AND seq <= ? AND latest > 0"
    return [seq for (seq,) in transaction.run(sql, space, after, upto)]


def count_written(transaction: Transaction, space: str, after: int, upto: int) -> int:
    sql = "SELECT count(*) FROM records WHERE space = ? AND seq > ? AND seq <= ? AND latest > 0"
    return int(transaction.run(sql, space, after, upto)[0][0])


def still_latest(transaction: Transaction, space: str, seqs: Sequence[int]) -> set[int]:
    sql = "SELECT seq FROM records WHERE space = ? AND seq IN ({}) AND latest > 0"
    return {seq for (seq,) in transaction.run_for_each(sql, space, seqs)}


def ended(transaction: Transaction, space: str, after: int, upto: int) -> list[int]:
    """The versions that a stretch of the log replaced or erased."""
    sql = "SELECT replaces FROM log WHERE space = ? AND seq > ? AND seq <= ? AND replaces > 0"
    return [seq for (seq,) in transaction.run(sql, space, after, upto)]


def _selection(
    transaction: Transaction,
    space: str,
    kinds: Sequence[str] | None,
    form: str | None,
    without: Sequence[str],
    thread: str | None,
) -> tuple[list[str], list[Any]]:
    """The conditions that select these unexpired records, and their values, of which the space is the first."""
    conditions = ["(expires_at IS NULL OR expires_at > ?)"]
    values: list[Any] = [space, clock.now()]
    # Each condition is spelled as its partial index spells it, and only one index can apply.
    narrowed = bool(thread) or form not in (None, "message")
    conditions.append("latest > 0" if narrowed else "latest = 1")
    if thread == NO_THREAD:
        conditions.append("thread IS NULL")
    elif thread is not None:
        conditions.append("thread = ?")
        values.append(keyed_hash64(thread, spaces.state(transaction, space).salt))
    if form is not None:
        conditions.append("form = ?" if form == "message" else "form = ? AND form <> 'message'")
        values.append(form)
    conditions += ["form <> ?"] * len(without)
    values += without
    if kinds is not None:
        conditions.append(f"kind IN ({', '.join('?' * len(kinds)) or 'NULL'})")
        values += kinds
    return conditions, values


def positions(
    transaction: Transaction,
    space: str,
    *,
    kinds: Sequence[str] | None,
    form: str | None,
    without: Sequence[str],
    thread: str | None,
    newest_first: bool,
    start: int,
    holding: int | None,
    limit: int,
) -> tuple[list[int], int, int]:
    """One page of what `page` selects: its positions, how many come before it, and how many there are in all."""
    conditions, values = _selection(transaction, space, kinds, form, without, thread)
    selected = f"FROM records WHERE space = ? AND {' AND '.join(conditions)}"
    earlier, order = (">", "DESC") if newest_first else ("<", "ASC")
    sql = f"SELECT count(*), count(CASE WHEN position {earlier} ? THEN 1 END) {selected}"
    [(total, before)] = transaction.run(sql, holding or 0, *values)
    if limit and (holding is not None or start >= total):
        start = max(min(start if holding is None else before, total - 1), 0) // limit * limit
    rows = transaction.run(
        f"SELECT position {selected} ORDER BY position {order} LIMIT ? OFFSET ?", *values, limit, start
    )
    return [position for (position,) in rows], start, total


def page(
    transaction: Transaction,
    space: str,
    *,
    kinds: Sequence[str] | None = None,
    form: str | None = None,
    without: Sequence[str] = (),
    thread: str | None = None,
    after: int | None = None,
    limit: int | None = None,
    newest_first: bool = False,
) -> list[Version]:
    """Unexpired records in the order in which they were first written, from just past the position `after`."""
    conditions, values = _selection(transaction, space, kinds, form, without, thread)
    if after is not None:
        conditions.append("position < ?" if newest_first else "position > ?")
        values.append(after)
    order = "position DESC" if newest_first else "position"
    rows = transaction.run(
        f"{SELECT} AND {' AND '.join(conditions)} ORDER BY {order} LIMIT ?",
        *values,
        clock.NEVER if limit is None else limit,
    )
    found = list(reading.versions(transaction, space, rows))
    if len(found) < len(rows) == limit:  # a withheld record must not look like the end
        found += page(
            transaction,
            space,
            kinds=kinds,
            form=form,
            without=without,
            thread=thread,
            after=rows[-1][1],
            limit=limit - len(found),
            newest_first=newest_first,
        )
    return found


def position(transaction: Transaction, space: str, id: str) -> int | None:
    """Where a record stands or stood: the log remembers erased ones too."""
    entries = _entries_of(transaction, space, [id], "replaces, operation")
    firsts = (seq for seq, replaces, operation in entries if not replaces and operation not in ("redact", "redacted"))
    return max(firsts, default=None)


def expired(transaction: Transaction, space: str) -> list[str]:
    sql = "SELECT id FROM records WHERE space = ? AND expires_at <= ? AND latest > 0"
    return [id for (id,) in transaction.run(sql, space, clock.now())]


def derived_from(transaction: Transaction, space: str, ids: Sequence[str]) -> list[str]:
    sql = "SELECT record_id FROM citations WHERE space = ? AND source_id IN ({})"
    return list(dict.fromkeys(id for (id,) in transaction.run_for_each(sql, space, ids)))


def citing(transaction: Transaction, space: str, ids: Sequence[str]) -> list[Version]:
    """The records that `derived_from` names."""
    return list(latest(transaction, space, derived_from(transaction, space, ids)).values())


def versions(transaction: Transaction, space: str, ids: Sequence[str]) -> list[Version]:
    """All that are kept of these records."""
    rows = transaction.run_for_each(f"{SELECT} AND r.id IN ({{}})", space, ids)
    return list(reading.versions(transaction, space, rows))


def history(transaction: Transaction, space: str, id: str) -> list[Change]:
    entries = _entries_of(transaction, space, [id], "operation, at, author")
    kept = at_seqs(transaction, space, [seq for seq, *_ in entries])
    return [
        Change(
            sequence=seq,
            operation=operation,
            at=clock.moment(at),
            author=author,
            record=kept[seq].record if seq in kept else None,
        )
        for seq, operation, at, author in entries
    ]
