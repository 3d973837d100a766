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
    primary: Array
    """The searchable passages that tell. They alone count in the statistics; questions and replies to them don't."""
    has_secondary: bool
    primary_sessions: Array
    passages: int
    among_people: bool
    """Whether most of it is talk between named people."""
    is_foreign: bool
    """Whether most of it isn't English."""
    relative_length: Array
    session: Array
    """Each passage's session, counted from 1; 0 where it stands alone."""
    has_loners: bool
    relative_session_length: Array
    from_user: Array
    """Whether "I" in a query means this passage's speaker."""
    from_assistant: Array


def corpus_stats_of(index: SpaceIndex, *, with_facts: bool = False, with_replies: bool = False) -> CorpusStats:
    stats = index.derived.get(key := f"stats {with_facts} {with_replies}")
    if not isinstance(stats, CorpusStats):
        stats = index.derived[key] = _measure(index, SHADOWED if with_facts else SHOWN, with_replies)
    return stats


def _measure(index: SpaceIndex, visibility: int, with_replies: bool) -> CorpusStats:
    searchable = index.alive & (index.column["visibility"] <= visibility)
    primary = searchable > (index.asks if with_replies else index.asks | index.replies)
    primary = primary if primary.any() else searchable
    passages = max(int(np.count_nonzero(primary)), 1)
    lengths = np.multiply(index.column["length"], searchable, dtype=np.float32)
    opens = (index.previous == 0) & (index.next != 0)
    session = (opens.cumsum() * opens)[index.session]
    session_lengths = np.bincount(session, lengths).astype(np.float32)
    session_lengths[0] = 0
    primary_sessions = np.bincount(session, primary) > 0
    primary_sessions[0] = False
    usual_session = session_lengths @ primary_sessions / max(int(np.count_nonzero(primary_sessions)), 1)
    origin = index.column["origin"]
    return CorpusStats(
        searchable=searchable,
        primary=primary,
        has_secondary=int(np.count_nonzero(searchable)) > passages,
        primary_sessions=primary_sessions,
        passages=passages,
        among_people=2 * int(np.count_nonzero(index.column["has_name"] & primary)) > passages,
        is_foreign=2 * int(np.count_nonzero(index.column["is_foreign"] & primary)) > passages,
        relative_length=lengths / np.float32(max(lengths.sum(where=primary) / passages, 1)),
        session=session,
        has_loners=bool((searchable & (session == 0)).any()),
        relative_session_length=session_lengths / max(float(usual_session), 1),
        from_user=origin == ORIGINS.index("user"),
        from_assistant=origin == ORIGINS.index("assistant"),
    )
