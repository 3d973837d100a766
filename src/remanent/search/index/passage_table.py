"""What the index knows of each passage without a model, made from a stretch of the log."""

import functools
import json
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from remanent import clock
from remanent.forms import form_of
from remanent.hashing import hash64
from remanent.records import CATEGORIES, KINDS, ORIGINS, Record
from remanent.search.index import tags
from remanent.search.index.arrays import Array
from remanent.search.index.postings import Block
from remanent.store import cuts, queries
from remanent.store.database import Transaction
from remanent.store.vectors import PASSAGE_BITS
from remanent.text.dates import find_periods
from remanent.text.dialogue_acts import Act, act_of
from remanent.text.language import is_foreign
from remanent.text.words import chunks, prior_importance, word_caches

FORMAT = 6
"""Raise it when the rows or terms made from the same records would differ; old segments are then rebuilt."""

# Its size is a multiple of 8 without `align=True`, whose gaps would take stray process memory to disk.
ROW = np.dtype(
    [
        ("key", "<i8"),
        ("position", "<i8"),
        ("chain", "<i8"),  # passages that follow one another share one: a thread's, or a long note's
        ("at", "<i8"),
        ("valid_from", "<i8"),
        ("valid_until", "<i8"),
        ("expires_at", "<i8"),
        ("source", "<i8"),  # a hash of a fact's first source's id, or of any other record's own
        ("topic", f"S{tags.TOPIC_BITS // 8}"),  # a fact's topic hash
        ("start", "<i4"),
        ("end", "<i4"),
        ("speaker", "<i4"),
        ("day", "<i4"),  # on the speaker's calendar
        ("event_first", "<i4"),  # the days that the passage speaks of; 0 for none
        ("event_last", "<i4"),
        ("length", "<u2"),  # in terms
        ("kind", "u1"),
        ("origin", "u1"),
        ("is_message", "u1"),
        ("is_system", "u1"),
        ("has_name", "u1"),
        ("visibility", "u1"),
        ("is_fact", "u1"),
        ("in_profile", "u1"),
        ("pinned", "u1"),
        ("evictable", "u1"),
        ("importance", "u1"),  # in hundredths
        ("category", "u1"),
        ("first_person", "u1"),
        ("asks", "u1"),
        ("ends_asking", "u1"),
        ("numbers", "u1"),
        ("capitals", "u1"),
        ("act", "u1"),
        ("is_foreign", "u1"),
        ("is_dated", "u1"),  # a fact with days of its own
        ("is_closed", "u1"),
        ("spare", "u1"),
    ]
)
DTYPES: tuple[Any, ...] = (ROW, "<i8", "<i8", "<i4", "<i4", "u1")
_MAX_COUNT = 255
SHOWN, SHADOWED, HIDDEN = range(3)
"""A derived fact is shadowed: its source says more, and is searched in its place unless facts are asked for."""


def build(transaction: Transaction, space: str, after: int, upto: int) -> list[Array]:
    """The rows, the versions that ended, and the postings."""
    rows: list[tuple[object, ...]] = []
    terms: list[int] = []
    counts: list[int] = []
    sizes: list[int] = []
    for version in queries.written(transaction, space, after, upto):
        for row, held in _passages(version, cuts.spans_of(transaction, space, version)):
            rows.append(row)
            terms += held.keys()
            counts += held.values()
            sizes.append(len(held))
    owners = np.arange(len(rows)).repeat(sizes) if rows else np.zeros(0, int)
    block = Block.of(np.array(terms, "<i8"), owners, np.minimum(np.array(counts, int), _MAX_COUNT))
    return [np.array(rows, ROW), np.array(queries.ended(transaction, space, after, upto), "<i8"), *block]


def prune(transaction: Transaction, space: str, after: int, upto: int, arrays: list[Array]) -> list[Array]:
    """Without the versions that have since been replaced or erased."""
    rows, ended, *block = arrays
    kept = np.isin(rows["key"] >> PASSAGE_BITS, queries.seqs_written(transaction, space, after, upto))
    return [rows[kept], ended, *Block(*block).keeping(kept)]


def join(earlier: list[Array], later: list[Array]) -> list[Array]:
    block = Block(*earlier[2:]).followed_by(Block(*later[2:]), len(earlier[0]))
    return [np.concatenate([earlier[0], later[0]], dtype=ROW), np.concatenate([earlier[1], later[1]]), *block]


def category_codes(*categories: str) -> list[int]:
    """As rows hold them: counted from 1, as 0 is for what is no fact."""
    return [CATEGORIES.index(category) + 1 for category in categories]


def importances(rows: Array, alive: Array) -> Array:
    """Each passage's importance in hundredths. A message is as important as the most important of its facts."""
    sources, source = np.unique(rows["source"], return_inverse=True)
    highest = np.zeros(len(sources), np.uint8)
    np.maximum.at(highest, source, rows["importance"] * alive)
    found: Array = np.where(rows["is_message"], highest[source], rows["importance"])
    return found


def _passages(
    version: queries.Version, spans: list[tuple[int, int]]
) -> Iterator[tuple[tuple[object, ...], dict[int, int]]]:
    record = version.record
    is_message = record.form == "message"
    chain = hash64(record.thread or "") if is_message else version.position
    at, day = clock.micros(record.at), record.at.date()
    periods = (
        clock.micros(record.valid_from) if record.valid_from else at,
        clock.micros(record.valid_until) if record.valid_until else clock.NEVER,
        clock.micros(record.expires_at) if record.expires_at else clock.NEVER,
    )
    source = hash64(record.sources[0] if record.form == "fact" and record.sources else record.id)
    topic = bytes.fromhex(record.details.get("topic", ""))
    labels = (
        KINDS.index(record.kind),
        ORIGINS.index(record.origin),
        is_message,
        is_message and _role(version) in ("system", "developer"),
        tags.has_name(record),
        *_standing(record),
    )
    speaker = hash64(record.speaker or "") >> 32
    filters = tags.of_record(record)
    act = act_of(record.text) if is_message and record.origin != "tool" else Act.TELLS
    when = [date.fromisoformat(each).toordinal() for each in record.details.get("when", ())]
    analyse = _analyse_again if len(spans) > 1 and version.seq != version.position else _analyse
    for number, (start, end) in enumerate(spans):
        held, days, style, foreign = analyse(record.text[start:end], None if when else day)
        row = (
            *(version.seq << PASSAGE_BITS | number, version.position, chain, at, *periods, source, topic),
            *(start, end, speaker),
            *(day.toordinal(), *(when or days), min(held.total(), 0xFFFF), *labels),
            *(*style, act, foreign, bool(when), "closed_by" in record.details, 0),
        )
        yield row, {**held, **filters}


class _Analysis(NamedTuple):
    terms: Counter[int]
    event_days: tuple[int, int]
    style: tuple[int, ...]
    is_foreign: bool


def _analyse(text: str, day: date | None) -> _Analysis:
    """What a passage's own text gives. Its dates are read only if there is a `day` to count from."""
    pieces, words = chunks(text), text.split()
    style = (
        sum([piece.first_person for piece in pieces]),
        text.count("?") + text.count("？"),
        text.rstrip().endswith(("?", "？")),
        sum([word[0].isdigit() or word[-1].isdigit() or word[1:2].isdigit() for word in words]),
        sum([word.istitle() and before[-1] not in ".!?:" for before, word in pairwise(words)]),
    )
    return _Analysis(
        Counter([term.id for piece in pieces for term in piece.terms]),
        _event_days(text, day) if day else (0, 0),
        tuple(min(count, _MAX_COUNT) for count in style),
        is_foreign(text),
    )


# A long record that was edited is likely to be edited again, and most of its passages then stay the same.
_analyse_again = functools.lru_cache(maxsize=1024)(_analyse)
word_caches.append(_analyse_again)


def _role(version: queries.Version) -> object:
    """A message's name takes the place of its role, which then only its payload has."""
    record = version.record
    is_unsure = version.payload and record.origin == "assistant" and tags.has_name(record)
    return json.loads(version.payload).get("role") if is_unsure else record.speaker


def _standing(record: Record) -> tuple[int, ...]:
    details, is_derived = record.details, record.form in ("fact", "reflection")
    is_fact = tags.is_fact(record) and not details.get("repeats") and not details.get("held")
    is_hidden = details.get("repeats") or record.form == "proposal"
    visibility = HIDDEN if is_hidden else SHADOWED if is_derived and not details.get("standalone") else SHOWN
    importance = round(100 * (record.importance or prior_importance(record.text)))
    return (
        visibility,
        is_fact,
        is_fact and tags.is_trusted(record),
        record.pinned,
        form_of(record).evictable,
        importance,
        category_codes(details["category"])[0] if is_fact and "category" in details else 0,
    )


def _event_days(text: str, day: date) -> tuple[int, int]:
    """The most exact period that the text names."""
    spans = [(period.start.toordinal(), period.end.toordinal()) for period in find_periods(text, day)]
    return min(spans, key=lambda span: span[1] - span[0], default=(0, 0))
