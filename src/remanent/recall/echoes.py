"""A turn that only asks what is being asked now matches perfectly, and tells a prompt nothing."""

from dataclasses import replace

import numpy as np

from remanent.index.arrays import Array
from remanent.index.space_index import NONE, SpaceIndex
from remanent.recall.layout import Layout
from remanent.recall.question import Question


def without_echoes(question: Question, index: SpaceIndex, layout: Layout, allowed: Array) -> tuple[Layout, Array]:
    """No echo is a hit, but one that got a reply still points to it."""
    places = _echoes(question, index)
    if not len(places):
        return layout, allowed
    speakers, replies = index.rows["speaker"], index.next[places]
    unanswered = places[(replies == NONE) | (speakers[replies] == speakers[places])]
    allowed, searchable = allowed.copy(), layout.searchable.copy()
    allowed[places] = searchable[unanswered] = False
    return replace(layout, searchable=searchable, passages=max(layout.passages - len(unanswered), 1)), allowed


def _echoes(question: Question, index: SpaceIndex) -> Array:
    asked = question.terms + question.asides
    places = index.holding(asked[0].id) if asked else np.zeros(0, int)
    places = places[index.column["length"].take(places) == len(asked)]
    rows = index.rows.take(places)
    places = places[(rows["ends_asking"] & rows["is_message"]) > 0]
    for term in asked[1:] if len(places) else ():
        places = np.intersect1d(places, index.holding(term.id))
    return places
