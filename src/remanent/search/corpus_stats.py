"""Corpus statistics for BM25, such as lengths and sessions. They are cached until the passages change."""

from dataclasses import dataclass

import numpy as np

from remanent.records import ORIGINS
from remanent.search.index.arrays import Array
from remanent.search.index.passage_table import SHADOWED, SHOWN
from remanent.search.index.space_index import SpaceIndex


@dataclass(frozen=True, slots=True)
class CorpusStats:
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


def corpus_stats_of(index: SpaceIndex, *, with_facts: bool = False) -> CorpusStats:
    stats = index.derived.get(f"stats {with_facts}")
    if not isinstance(stats, CorpusStats):
        stats = index.derived[f"stats {with_facts}"] = _measure(index, SHADOWED if with_facts else SHOWN)
    return stats


def _measure(index: SpaceIndex, visibility: int) -> CorpusStats:
    searchable = index.alive & (index.column["visibility"] <= visibility)
    passages = max(int(np.count_nonzero(searchable)), 1)
    lengths = np.multiply(index.column["length"], searchable, dtype=np.float32)
    opens = (index.previous == 0) & (index.next != 0)
    session = (opens.cumsum() * opens)[index.session]
    session_lengths = np.bincount(session, lengths).astype(np.float32)
    session_lengths[0] = 0
    origin = index.column["origin"]
    return CorpusStats(
        searchable=searchable,
        passages=passages,
        relative_length=lengths / np.float32(max(lengths.sum() / passages, 1)),
        session=session,
        has_loners=int(np.count_nonzero(session)) < passages,
        relative_session_length=session_lengths / max(session_lengths.sum() / max(len(session_lengths) - 1, 1), 1),
        from_user=origin == ORIGINS.index("user"),
        from_assistant=origin == ORIGINS.index("assistant"),
    )
