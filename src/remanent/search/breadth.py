"""For questions that count or list: many distinct members, each in few words."""

from dataclasses import replace

import numpy as np

from remanent.search.index import tags
from remanent.search.index.arrays import Array
from remanent.search.index.space_index import SpaceIndex
from remanent.search.outdated import outdating
from remanent.search.periods import Order
from remanent.search.picks import Pick, Ranking, at_places, by_id, each_once
from remanent.store.database import Transaction

_ALIKE = 0.75  # the cosine from which two passages say the same; distinct members of a list come near it
_REPEAT_COST = 20.0  # in log odds, for each unit of cosine above that
_COMPARED = 128
_FOLLOWED = 6  # picks whose changes are shown
_LINE = 40  # what a line costs besides its text, in characters
_LONG = 50  # characters


def diversified(ranking: Ranking, index: SpaceIndex) -> Ranking:
    """Maximal marginal relevance, in one step: a passage loses by how like it is to the most similar better one."""
    order = np.lexsort((-ranking.scores, ~ranking.is_primary))[:_COMPARED]
    order = order[index.has_vector[ranking.places[order]] & index.signs[:, ranking.places[order]].any(axis=0)]
    if len(order) < 2:
        return ranking
    signs, width = index.signs[:, ranking.places[order]], 64 * len(index.signs)
    agreement = width - 2 * np.bitwise_count(signs[:, :, None] ^ signs[:, None, :]).sum(axis=0, dtype=np.int32)
    cosines = np.sin(np.tril(agreement, -1).max(axis=1) * (np.pi / 2 / width))
    scores = ranking.scores.copy()
    scores[order] -= _REPEAT_COST * (cosines - _ALIKE).clip(0)
    return replace(ranking, scores=scores)


def with_changes(picks: list[Pick], index: SpaceIndex, transaction: Transaction, allowed: Array) -> list[Pick]:
    """After each of the best picks, the facts that replaced or ended its own: a second car is told as a trade."""
    leaders = picks[:_FOLLOWED]
    later: dict[str, list[Pick]] = {}
    for tag in (tags.outdates, tags.may_outdate):
        for id, facts in outdating(leaders, index, transaction, tag).items():
            ids = (fact.fields["details"].get("closed_by") or fact.fields["details"].get("related") for fact in facts)
            found = (by_id(each, index, transaction, allowed, {"current": 1.0}) for each in filter(None, ids))
            later.setdefault(id, []).extend(filter(None, found))
    return each_once(
        [
            each
            for pick in picks
            for each in (pick, *(replace(fact, margin=pick.margin) for fact in later.get(pick.fields["id"], ())))
        ]
    )


def shortened(
    picks: list[Pick], index: SpaceIndex, transaction: Transaction, allowed: Array, order: Order | None = None
) -> list[Pick]:
    """With a long turn's facts in its place, where they are much shorter. They take its place in `order` too."""
    long = [pick for pick in picks if len(pick.fields["text"]) > _LONG]
    owners, places = index.facts_of(np.array([pick.place for pick in long], int))
    wanted = np.unique(places[allowed[places]]).tolist()
    stored = at_places(wanted, index, transaction, [0.0] * len(wanted), [{}] * len(wanted))
    by_place, facts = {fact.place: fact for fact in stored}, {pick.place: list[Pick]() for pick in long}
    for owner, place in zip(owners.tolist(), places.tolist(), strict=True):
        if place in by_place:
            turn = long[owner]
            facts[turn.place].append(replace(turn, fields=by_place[place].fields, place=place))
    found = []
    for pick in picks:
        own = facts.get(pick.place, [])
        is_shorter = (
            own and sum(len(fact.fields["text"]) + _LINE for fact in own) < 0.8 * len(pick.fields["text"]) + _LINE
        )
        found += own if is_shorter else [pick]
        if order and is_shorter:
            order.update({fact.fields["id"]: order.get(fact.fields["id"], order[pick.fields["id"]]) for fact in own})
    return found
