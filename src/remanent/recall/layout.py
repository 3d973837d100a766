"""Figures about a space's passages as a whole, worked out once for all queries until the passages change."""

from dataclasses import dataclass

import numpy as np

from remanent.index.arrays import Array
from remanent.index.passage_table import SHADOWED, SHOWN
from remanent.index.space_index import SpaceIndex
from remanent.records import ORIGINS


@dataclass(frozen=True, slots=True)
class Layout:
    searchable: Array
    passages: int
    relative_length: Array
    session: Array
    """Each passage's session, counted from 1; 0 where it stands alone."""
    has_loners: bool
    relative_session_length: Array
    from_user: Array
    """Whether "I" in a query means this passage's speaker."""
    from_assistant: Array


def layout_of(index: SpaceIndex, *, with_facts: bool = False) -> Layout:
    layout = index.derived.get(f"layout {with_facts}")
    if not isinstance(layout, Layout):
        layout = index.derived[f"layout {with_facts}"] = _measure(index, SHADOWED if with_facts else SHOWN)
    return layout


def _measure(index: SpaceIndex, visibility: int) -> Layout:
    searchable = index.alive & (index.column["visibility"] <= visibility)
    passages = max(int(np.count_nonzero(searchable)), 1)
    lengths = np.multiply(index.column["length"], searchable, dtype=np.float32)
    opens = (index.previous == 0) & (index.next != 0)
    session = (opens.cumsum() * opens)[index.session]
    session_lengths = np.bincount(session, lengths).astype(np.float32)
    session_lengths[0] = 0
    origin = index.column["origin"]
    return Layout(
        searchable=searchable,
        passages=passages,
        relative_length=lengths / np.float32(max(lengths.sum() / passages, 1)),
        session=session,
        has_loners=int(np.count_nonzero(session)) < passages,
        relative_session_length=session_lengths / max(session_lengths.sum() / max(len(session_lengths) - 1, 1), 1),
        from_user=origin == ORIGINS.index("user"),
        from_assistant=origin == ORIGINS.index("assistant"),
    )
