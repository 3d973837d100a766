"""A data-skipping index over callers' stored state: the distinct words in each block of records.

A search for a text passes over the blocks that lack one of its words. Whatever no sound block covers is read, so a
missing block costs only time. A block is sealed as records are, and goes in the transaction that changes one of them.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence

from remanent import clock
from remanent.forms import FORMS, STATE_FORMS
from remanent.store import scan, segments, spaces
from remanent.store.database import Database, Row, Transaction

STREAM = "state"
"""Its segments cover positions, and count bytes as their items."""
BLOCK_BYTES = 256_000
_OTHER_FORMS = ", ".join(f"'{form}'" for form in FORMS if form not in STATE_FORMS)
POSITION = f"CASE WHEN form NOT IN ({_OTHER_FORMS}) THEN position + 0 END"
"""SQL for the position of a record that a block may cover, even if its form is damaged; 0 if its position is."""
# Digits part words too, or ids and times would fill the index.
_SPACED = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))
_WORDS_TESTED = 16
_LEAST_GAIN = 4
_ROWS_AT_MOST = 2048  # more than fit in a block


def stretches(transaction: Transaction, space: str, needles: Iterable[bytes], after: int) -> Iterator[scan.Stretch]:
    """Where, past a position, a payload may have one of the needles."""
    wanted, unseal = [_words_of(needle) for needle in needles], spaces.vault_of(transaction, space).open
    sql = "SELECT after, upto, content FROM segments WHERE space = ? AND stream = ? AND upto > ? ORDER BY after"
    for start, end, sealed in transaction.stream(sql, space, STREAM, after):
        content = unseal(sealed) if isinstance(sealed, bytes) else b""
        words = content[4:]
        if content[:4] == _checksum(start, end, words) and not any(all(map(words.__contains__, w)) for w in wanted):
            if start > after:
                yield after, start
            after = end
    yield after, clock.NEVER


def drop(transaction: Transaction, space: str, positions: Sequence[int]) -> None:
    """Delete the blocks that cover these positions."""
    if positions:
        ours = "space = ? AND stream = ?"
        last_before = f"SELECT max(after) FROM segments WHERE {ours} AND after < ?"
        sql = f"DELETE FROM segments WHERE {ours} AND upto >= ? AND after = ({last_before})"
        transaction.run_many(sql, [(space, STREAM, position) * 2 for position in positions])


def fill(database: Database, space: str) -> None:
    """Write the blocks that are missing. The newest records wait until they fill one."""
    with database.read() as transaction:
        blocks = segments.listed(transaction, space, STREAM)
    last = None
    for block in (*blocks, None):
        end = block.after if block else clock.NEVER
        while (last.upto if last else 0) < end and (written := _write_block(database, space, last, end)):
            last = written
        last = block


def _write_block(database: Database, space: str, last: segments.Segment | None, end: int) -> segments.Segment | None:
    """The one after `last`. The two become one if they fit, so that erasures don't leave many small blocks."""
    after = last.upto if last else 0
    with database.read() as transaction:
        upto, size = end, 0
        for position, _, length in _sizes(transaction, space, after, end):
            if (size := size + length) >= BLOCK_BYTES:
                upto = position
                break
        if upto == clock.NEVER:
            return None
        if last and last.items + size <= BLOCK_BYTES:
            after, size = last.after, last.items + size
        read = _sizes(transaction, space, after, upto)
        text = b" ".join(each for *_, each in scan.payloads(transaction, space, STATE_FORMS, within=[(after, upto)]))
    words = b" ".join([b"", *sorted(set(text.translate(_SPACED).split())), b""])
    # Images and ciphertext have about as many words as bytes. Their block is left empty, and is always read.
    content = _checksum(after, upto, words) + words if len(words) * _LEAST_GAIN <= max(size, BLOCK_BYTES) else b""
    with database.write(space, durable=False) as transaction:
        if _sizes(transaction, space, after, upto) != read:
            return None  # it may hold words erased since
        segments.put(transaction, space, STREAM, after, upto, size, content)
    return segments.Segment(after, upto, size, len(content))


def _sizes(transaction: Transaction, space: str, after: int, upto: int) -> list[Row]:
    """The position, `seq` and bytes of the first records of a stretch."""
    sql = (
        "SELECT position, seq, COALESCE(length(body), 0) FROM records WHERE space = ? AND form = ? "
        "AND form <> 'message' AND position > ? AND position <= ? AND latest > 0 ORDER BY position LIMIT ?"
    )
    return sorted(row for form in STATE_FORMS for row in transaction.run(sql, space, form, after, upto, _ROWS_AT_MOST))


def _words_of(needle: bytes) -> list[bytes]:
    """The longest first. One at either end may be part of a longer word, so it has no space on that side."""
    words = set(re.findall(rb" ?[^ ]+ ?", needle.translate(_SPACED).replace(b" ", b"  ")))
    return sorted(words, key=lambda word: (-len(word), word))[:_WORDS_TESTED]


def _checksum(after: int, upto: int, words: bytes) -> bytes:
    return zlib.crc32(words, zlib.crc32(f"{after} {upto}".encode())).to_bytes(4)
