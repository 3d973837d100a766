"""Choose what a space's policy lets go. Pinned records stay, and so do facts that were learned from others."""

from typing import Any

import numpy as np

from remanent import clock
from remanent.index.arrays import Array
from remanent.index.space_index import SpaceIndex
from remanent.store import queries, uses
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS

_HALF_LIFE = 30 * clock.DAY
_CHARACTERS_PER_TOKEN = 4


def choose(index: SpaceIndex, transaction: Transaction, policy: dict[str, Any]) -> tuple[list[int], int | None]:
    """The versions to evict, first to go first; and when the next will have been unused for too long."""
    rows = index.rows[index.alive & (index.rows["evictable"] > 0)]
    if not len(rows):
        return [], None
    seqs, firsts, record = np.unique(rows["key"] >> PASSAGE_BITS, return_index=True, return_inverse=True)
    tokens = -(-np.bincount(record, rows["end"] - rows["start"]) // _CHARACTERS_PER_TOKEN)
    rows = rows[firsts]
    stored, used = queries.stored_at(transaction, index.space), uses.of_space(transaction, index.space)
    usage = [(stored[seq][1], *used.get(stored[seq][0], (0, 0))) for seq in seqs.tolist()]
    written, recalled, times = np.array(usage).T
    last_used, now = np.maximum(written, recalled), clock.now()
    worth = _retention(rows, now - last_used, times) if policy.get("order") == "retention" else last_used
    order = np.lexsort((rows["position"], worth))
    order = order[rows["pinned"][order] == 0]
    idle_limit = int((policy.get("unused_for") or 0) * clock.SECOND)
    is_idle = (last_used[order] + idle_limit <= now) & bool(idle_limit)
    idle, rest = order[is_idle], order[~is_idle]
    over_records = len(seqs) - len(idle) - (policy.get("max_records") or len(seqs))
    over_tokens = tokens.sum() - tokens[idle].sum() - (policy.get("max_tokens") or tokens.sum())
    surplus = max(over_records, int(tokens[rest].cumsum().searchsorted(over_tokens)) + 1 if over_tokens > 0 else 0)
    next_idle = int(last_used[rest[surplus:]].min()) + idle_limit if idle_limit and len(rest) > surplus else None
    return seqs[np.concatenate([idle, rest[:surplus]])].tolist(), next_idle


def _retention(rows: Array, idle: Array, times: Array) -> Array:
    """Importance, fading while a memory goes unused, and the more slowly the more often it was."""
    score: Array = (rows["importance"] + 10) * 0.5 ** (idle / (_HALF_LIFE * (1 + times))) * (1 + np.log1p(times))
    return score
