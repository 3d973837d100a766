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
    asked = np.array([term.id for term in question.terms + question.asides], np.int64)
    holders = index.postings.find(asked).passages
    places, held = np.unique(holders[index.column["length"].take(holders) == len(asked)], return_counts=True)
    places = places[(held == len(asked)) & index.alive[places]]
    echoes: Array = places[are_questions(index.rows.take(places))]
    return echoes


def are_questions(rows: Array) -> Array:
    """Which of these passages are turns that end by asking."""
    asking: Array = (rows["ends_asking"] & rows["is_message"]) > 0
    return asking
