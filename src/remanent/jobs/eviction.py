"""Choose what a space's policy lets go. Pinned records stay, and so do facts that were learned from others."""

from typing import Any

import numpy as np

from remanent import clock
from remanent.records import ORIGINS
from remanent.search.index.arrays import Array
from remanent.search.index.passage_table import importances
from remanent.search.index.space_index import SpaceIndex
from remanent.store import access_log, queries
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS

_HALF_LIFE = 30 * clock.DAY
_CHARACTERS_PER_TOKEN = 4


class EvictionGroups:
    """A thread's system prompt outlasts the whole thread, and a tool's result outlasts its call."""

    def __init__(self, rows: Array) -> None:
        """Takes one row for each record."""
        is_result = rows["origin"] == ORIGINS.index("tool")
        is_message = rows["is_message"] > 0
        tied = rows["chain"][is_message & (is_result | (rows["is_system"] > 0))]
        places = (is_message & np.isin(rows["chain"], tied)).nonzero()[0]
        self._places = places[np.lexsort((rows["position"][places], rows["chain"][places]))]
        self._ties: list[tuple[Array, Array]] = []
        if not len(places):
            return
        rows, is_result = rows.take(self._places), is_result[self._places]
        opens_thread = np.r_[True, rows["chain"][1:] != rows["chain"][:-1]]
        is_models = (rows["origin"] == ORIGINS.index("assistant")) & (rows["is_system"] == 0)
        goes_on = is_result | (is_models & np.r_[False, is_models[:-1]])  # a model's turn may make several calls
        self._ties = [(opens_thread, _standing(opens_thread, rows["is_system"])), (opens_thread | ~goes_on, is_result)]

    def raised(self, values: Array, beyond: float = 0) -> Array:
        """Each such message gets the highest value among those that it must outlast, and `beyond`."""
        values = values.copy()
        for opens, outlasts in self._ties:
            highest = _over_each(np.maximum, values[self._places], opens)
            values[self._places[outlasts]] = highest[outlasts] + beyond
        return values


def _over_each(reduction: np.ufunc, values: Array, opens: Array) -> Array:
    """For each value, the reduction of the run that it is in."""
    reduced: Array = reduction.reduceat(values, opens.nonzero()[0])[opens.cumsum() - 1]
    return reduced


def _standing(opens_thread: Array, is_system: Array) -> Array:
    """The system messages that open a thread, and its newest."""
    number = np.arange(len(is_system))
    first_other = _over_each(np.minimum, np.where(is_system, len(number), number), opens_thread)
    newest = _over_each(np.maximum, np.where(is_system, number, -1), opens_thread)
    # One message stays between them, or each later system message would in turn come to open the thread.
    parts_them = (number == first_other) & (first_other < newest)
    standing: Array = (number < first_other) | (number == newest) | parts_them
    return standing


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
    ties, rank = EvictionGroups(rows), np.empty(len(seqs))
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
    written, used = queries.logged_at(transaction, space, wanted), access_log.of_space(transaction, space)
    last_used, times = np.array([written.get(position, 0) for position in wanted]), np.zeros(len(wanted), int)
    for place in np.isin(positions, list(used)).nonzero()[0].tolist():
        recalled, times[place] = used[wanted[place]]
        last_used[place] = max(last_used[place], recalled)
    return last_used, times


def _retention(rows: Array, idle: Array, times: Array) -> Array:
    """Importance, fading while a memory goes unused, and the more slowly the more often it was."""
    score: Array = (rows["importance"] + 10) * 0.5 ** (idle / (_HALF_LIFE * (1 + times))) * (1 + np.log1p(times))
    return score
