"""Find all that holds every content word of a query: records, lines of files and blocks, and earlier versions."""

import functools

import numpy as np

from remanent.erasure.forget import Request, Span
from remanent.forms import form_of
from remanent.records import Record
from remanent.search.index.space_index import SpaceIndex
from remanent.store import queries
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS
from remanent.text.words import term_ids


def matching(index: SpaceIndex, transaction: Transaction, query: str) -> list[Record]:
    """Oldest first. A fact or reflection is left out where it would go with a source that matches."""
    if not (asked := term_ids(query)):
        return []
    seqs = functools.reduce(
        np.intersect1d, (index.column["key"][index.holding(term)] >> PASSAGE_BITS for term in asked)
    )
    found = sorted(queries.at_seqs(transaction, index.space, np.unique(seqs).tolist()).values())
    versions = (*queries.superseded(transaction, index.space), *found)
    records = {each.record.id: each.record for each in versions if _holds(each.record, asked)}
    return [
        record
        for record in records.values()
        if form_of(record).listed != "by kind" or not (record.sources and records.keys() >= set(record.sources))
    ]


def request_for(transaction: Transaction, space: str, records: list[Record], query: str) -> Request:
    """A record goes whole, unless only some of its lines match, or only an earlier version."""
    asked, ids, lines, histories = term_ids(query), [], {}, []
    current = queries.latest(transaction, space, [record.id for record in records])
    for record in (each for each in records if each.id in current):
        now = current[record.id].record
        if now.text != record.text and not _holds(now, asked):
            histories.append(record)
        elif form_of(now).has_lines and (spans := _lines_with(now.text, asked)):
            lines[now.id] = spans
        else:
            ids.append(now.id)
    return Request(ids, lines, histories)


def _holds(record: Record, asked: set[int]) -> bool:
    return bool(_lines_with(record.text, asked)) if form_of(record).has_lines else asked <= term_ids(record.text)


def _lines_with(text: str, asked: set[int]) -> list[Span]:
    """Each with its line break; the last line with the one before it."""
    spans: list[Span] = []
    start = 0
    for line in text.splitlines(keepends=True):
        if asked and asked <= term_ids(line):
            spans.append((start - (start > 0 and not line.endswith("\n")), start + len(line)))
        start += len(line)
    return spans
