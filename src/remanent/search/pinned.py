"""What a context holds whatever is asked: pinned records, constraints such as allergies, and the profile."""

from collections.abc import Sequence

import numpy as np

from remanent import clock
from remanent.models.encoder import Encoded
from remanent.records import CATEGORIES, UPCOMING
from remanent.search.first_stage import spoken_by
from remanent.search.index import bits, tags
from remanent.search.index.arrays import Array
from remanent.search.index.passage_table import category_codes
from remanent.search.index.space_index import SpaceIndex
from remanent.search.picks import Pick, at_places
from remanent.store.database import Transaction

_HALF_LIFE = 180 * clock.DAY
_STILL_UPCOMING = 30 * clock.DAY
_CORE = CATEGORIES.index("self")
"""The categories before this one make the head of a profile."""
_CENTRAL = 45  # in hundredths of importance
_REPEAT_COST = 0.12


def standing(
    index: SpaceIndex,
    transaction: Transaction,
    allowed: Array,
    most: int,
    speakers: Sequence[str],
    query: Encoded | None,
    when: int,
) -> list[Pick]:
    """Pinned records, then constraints: those closest to the query first. Other speakers' constraints can't matter."""
    places = index.tagged(tags.STANDING)
    if not len(places):
        return []
    rows = index.rows.take(places)
    applies = _hold(rows, when) & allowed[places] & (rows["start"] == 0)
    if speakers:
        applies &= (rows["pinned"] > 0) | (rows["has_name"] == 0) | spoken_by(speakers, index)[places]
    if not applies.any():
        return []
    places, rows = places[applies], rows[applies]
    order = rows["at"]
    if query is not None and len(index.signs) and len(places) > 1:
        distances = bits.distances(index.signs[:, places], bits.signs(query.pooled[None])[:, 0])
        order = -distances.astype(int) * index.has_vector[places]
    return _picks(places[np.lexsort((order, rows["pinned"]))[::-1][:most]], index, transaction, tags.STANDING)


def profile(index: SpaceIndex, transaction: Transaction, allowed: Array, most: int, now: int, when: int) -> list[Pick]:
    """Name, home, work, family, health, standing wishes and what is coming up; then the important and the recent."""
    places = (allowed & (index.rows["in_profile"] > 0) & (index.rows["start"] == 0)).nonzero()[0]
    rows = index.rows.take(places)
    is_dated = _is_upcoming(rows) & (rows["valid_until"] < clock.NEVER)
    places = places[np.where(is_dated, rows["valid_until"] > now, _hold(rows, when))]
    chosen = places[np.lexsort((-places, -_worth(index.rows.take(places), now)))[:most]]
    return _linked_together(_picks(chosen, index, transaction, "profile"))


def _worth(rows: Array, now: int) -> Array:
    categories, is_upcoming, is_dated = rows["category"], _is_upcoming(rows), rows["valid_until"] < clock.NEVER
    # A plan without a date never lapses, but in time it is no longer news.
    is_ahead = is_upcoming & (is_dated | (rows["at"] > now - _STILL_UPCOMING))
    recency = 0.5 ** ((rows["at"].max(initial=0) - rows["at"]) / _HALF_LIFE)
    nearness = 0.5 ** ((rows["valid_until"] - now).clip(0) / _STILL_UPCOMING)
    scores = rows["importance"] / 100 + 0.3 * np.where(is_ahead & is_dated, 1 + nearness, recency)
    is_core = (categories > 0) & (categories <= _CORE) & np.where(is_upcoming, is_ahead, rows["importance"] >= _CENTRAL)
    is_core &= (rows["has_name"] == 0) | rows["has_name"].all()  # beside the user, other speakers come later
    # Each further fact of a category counts for less, so that a small budget still gets one of each.
    order = np.lexsort((-scores, ~is_core, categories))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - categories[order].searchsorted(categories[order])
    rest = scores + 0.5 * is_core - 0.5 * (is_upcoming & ~is_ahead) - _REPEAT_COST * ranks
    worth: Array = np.where(is_core & (ranks == 0), 100.0 - categories, rest)
    return worth


def _is_upcoming(rows: Array) -> Array:
    return np.isin(rows["category"], category_codes(*UPCOMING))


def _linked_together(picks: list[Pick]) -> list[Pick]:
    """A fact that a later one may have replaced comes straight after that one."""
    ordered = list(picks)
    for pick in sorted(picks, key=lambda each: each.fields["at"], reverse=True):
        ids = [each.fields["id"] for each in ordered]
        if (newer := pick.fields.get("details", {}).get("related")) in ids:
            both = ordered[ids.index(newer)], pick
            place = min(ids.index(newer), ids.index(pick.fields["id"]))
            ordered[place:] = [*both, *(each for each in ordered[place:] if all(each is not one for one in both))]
    return ordered


def _hold(rows: Array, when: int) -> Array:
    holds: Array = (rows["valid_until"] > when) & ((rows["valid_from"] <= when) | (rows["pinned"] > 0))
    return holds


def _picks(places: Array, index: SpaceIndex, transaction: Transaction, reason: str) -> list[Pick]:
    return at_places(places.tolist(), index, transaction, [0.0] * len(places), [{reason: 1.0} for _ in places])
