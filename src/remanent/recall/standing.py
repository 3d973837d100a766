"""What goes into a context whatever is asked, and what a new session should know before anything is."""

import numpy as np

from remanent import clock
from remanent.claims import tags
from remanent.index.arrays import Array, best
from remanent.index.space_index import SpaceIndex
from remanent.recall.picks import Pick, at_places
from remanent.store.database import Transaction

_HALF_LIFE = 180 * clock.DAY


def standing(index: SpaceIndex, transaction: Transaction, allowed: Array, most: int) -> list[Pick]:
    """Pinned records, then constraints: the weightiest first."""
    places = index.tagged(tags.STANDING)
    if not len(places):
        return []
    places = places[_hold_now(index.rows[places]) & allowed[places] & (index.rows["start"][places] == 0)]
    rows = index.rows[places]
    return _picks(
        places[np.lexsort((rows["at"], rows["importance"], rows["pinned"]))[::-1][:most]],
        index,
        transaction,
        "standing",
    )


def profile(index: SpaceIndex, transaction: Transaction, allowed: Array, most: int) -> list[Pick]:
    """The user's current facts: names and homes and the like, then the important and the recent."""
    places = (allowed & (index.rows["in_profile"] > 0)).nonzero()[0]
    places = places[_hold_now(index.rows[places]) & (index.rows["start"][places] == 0)]
    rows = index.rows[places]
    age = rows["at"].max(initial=0) - rows["at"]
    scores = rows["importance"] / 100 + 0.3 * 0.5 ** (age / _HALF_LIFE)
    scores += np.isin(places, index.tagged(tags.ATTRIBUTED)) + 2 * np.isin(
        places, index.tagged(tags.attribute("", "name"))
    )
    chosen = best(scores, most)
    return _picks(places[chosen[np.lexsort((chosen, scores[chosen]))[::-1]]], index, transaction, "profile")


def _hold_now(rows: Array) -> Array:
    now = clock.now()
    holds: Array = (rows["valid_until"] > now) & ((rows["valid_from"] <= now) | (rows["pinned"] > 0))
    return holds


def _picks(places: Array, index: SpaceIndex, transaction: Transaction, reason: str) -> list[Pick]:
    return at_places(places.tolist(), index, transaction, [0.0] * len(places), [{reason: 1.0} for _ in places])
