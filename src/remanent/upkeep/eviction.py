"""Choose what a space's policy lets go. Pinned records stay, and so do facts that were learned from others."""

from typing import Any

import numpy as np

from remanent import clock
from remanent.index.arrays import Array
from remanent.index.passage_table import importances
from remanent.index.space_index import SpaceIndex
from remanent.store import queries, uses
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS
from remanent.upkeep.ties import Ties

_HALF_LIFE = 30 * clock.DAY
_CHARACTERS_PER_TOKEN = 4


def candidates(index: SpaceIndex) -> Array:
    """The passages of what could be evicted: a copy, so that recall needn't wait for the choice."""
    evictable = index.alive & (index.rows["evictable"] > 0)
    rows = index.rows.compress(evictable)
    rows["importance"] = importances(index.rows, index.alive)[evictable]
    return rows


def choose(transaction: Transaction, space: str, rows: Array, policy: dict[str, Any]) -> tuple[list[int], int | None]:
    """The versions to evict, first to go first; and when the next will have been unused for too long."""
    seqs, firsts, record = np.unique(rows["key"] >> PASSAGE_BITS, return_index=True, return_inverse=True)
    tokens = -(-np.bincount(record, rows["end"] - rows["start"]) // _CHARACTERS_PER_TOKEN)
    max_records, max_tokens = policy.get("max_records") or len(seqs), policy.get("max_tokens") or tokens.sum()
    idle_limit = int((policy.get("unused_for") or 0) * clock.SECOND)
    if not len(seqs) or (len(seqs) <= max_records and tokens.sum() <= max_tokens and not idle_limit):
        return [], None
    rows, now = rows.take(firsts), clock.now()
    last_used, times = _use_of(transaction, space, rows["position"])
    worth = _retention(rows, now - last_used, times) if policy.get("order") == "retention" else last_used
    ties, rank = Ties(rows), np.empty(len(seqs))
    rank[np.lexsort((rows["position"], worth))] = np.arange(len(seqs))
    order, last_used = ties.raised(rank, beyond=0.25).argsort(kind="stable"), ties.raised(last_used)
    order = order[ties.raised(rows["pinned"])[order] == 0]
    is_idle = (last_used[order] + idle_limit <= now) & bool(idle_limit)
    idle, rest = order[is_idle], order[~is_idle]
    over_records = len(seqs) - len(idle) - max_records
    over_tokens = tokens.sum() - tokens[idle].sum() - max_tokens
    surplus = max(over_records, int(tokens[rest].cumsum().searchsorted(over_tokens)) + 1 if over_tokens > 0 else 0)
    next_idle = int(last_used[rest[surplus:]].min()) + idle_limit if idle_limit and len(rest) > surplus else None
    return seqs[np.concatenate([idle, rest[:surplus]])].tolist(), next_idle


def _use_of(transaction: Transaction, space: str, positions: Array) -> tuple[Array, Array]:
    """For the records first stored at these places in the log: when each was last used, and how often recalled."""
    wanted = positions.tolist()
    written, used = queries.logged_at(transaction, space, wanted), uses.of_space(transaction, space)
    last_used, times = np.array([written.get(position, 0) for position in wanted]), np.zeros(len(wanted), int)
    for place in np.isin(positions, list(used)).nonzero()[0].tolist():
        recalled, times[place] = used[wanted[place]]
        last_used[place] = max(last_used[place], recalled)
    return last_used, times


def _retention(rows: Array, idle: Array, times: Array) -> Array:
    """Importance, fading while a memory goes unused, and the more slowly the more often it was."""
    score: Array = (rows["importance"] + 10) * 0.5 ** (idle / (_HALF_LIFE * (1 + times))) * (1 + np.log1p(times))
    return score
