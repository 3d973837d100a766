"""What goes into a context whatever is asked, and what a new session should know before anything is."""

from collections.abc import Sequence

import numpy as np

from remanent import clock
from remanent.claims import tags
from remanent.index import bits, facets
from remanent.index.arrays import Array, best
from remanent.index.space_index import SpaceIndex
from remanent.models.encoder import Encoded
from remanent.recall.picks import Pick, at_places
from remanent.store.database import Transaction

_HALF_LIFE = 180 * clock.DAY


def standing(
    index: SpaceIndex,
    transaction: Transaction,
    allowed: Array,
    most: int,
    speakers: Sequence[str],
    query: Encoded | None,
) -> list[Pick]:
    """Pinned records, then constraints: those closest to the query first. Other speakers' constraints can't matter."""
    places = index.tagged(tags.STANDING)
    if not len(places):
        return []
    rows = index.rows.take(places)
    applies = _hold_now(rows) & allowed[places] & (rows["start"] == 0)
    if speakers:
        theirs = np.concatenate([index.holding(facets.name_facet(name)) for name in speakers])
        applies &= (rows["pinned"] > 0) | (rows["has_name"] == 0) | np.isin(places, theirs)
    places, rows = places[applies], rows[applies]
    order = rows["at"]
    if query is not None and len(index.signs):
        distances = bits.distances(index.signs[:, places], bits.signs(query.pooled[None])[:, 0])
        order = -distances.astype(int) * index.has_vector[places]
    return _picks(places[np.lexsort((order, rows["pinned"]))[::-1][:most]], index, transaction, "standing")


def profile(index: SpaceIndex, transaction: Transaction, allowed: Array, most: int) -> list[Pick]:
    """The user's current facts: names and homes and the like, then the important and the recent."""
    places = (allowed & (index.rows["in_profile"] > 0)).nonzero()[0]
    places = places[_hold_now(index.rows.take(places)) & (index.rows["start"][places] == 0)]
    rows = index.rows.take(places)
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
