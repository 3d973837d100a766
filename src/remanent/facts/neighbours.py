"""Find the facts that a new one may bear on: those of its speaker whose topic hashes are nearest to its own."""

from collections.abc import Iterable, Sequence

import numpy as np

from remanent import clock
from remanent.core.scope import Scope
from remanent.facts.timeline import Fact
from remanent.hashing import hash64
from remanent.records import Record
from remanent.search.index import bits
from remanent.search.index.passage_table import category_codes
from remanent.search.index.tags import TOPIC_BITS, has_name
from remanent.store import queries
from remanent.store.queries import Version
from remanent.store.vectors import PASSAGE_BITS
from remanent.text.words import chunks

FARTHEST = 88
"""The most bits in which the topic hashes of neighbours differ."""
_FETCHED = 8
_ANYONES = ("thing", "people")
"""The categories in which one speaker can update what another said."""


def distance(first: Record, second: Record) -> int:
    return (int(first.details["topic"], 16) ^ int(second.details["topic"], 16)).bit_count()


def nearest(new: Fact, entries: Iterable[Fact]) -> list[Fact]:
    """Nearest first and, among equals, newest first."""
    others = (each for each in entries if each is not new and "topic" in each.record.details)
    near = {each: apart for each in others if (apart := distance(new.record, each.record)) <= FARTHEST}
    comparable = (each for each in near if _is_comparable(new.record, each.record))
    return sorted(comparable, key=lambda each: (near[each], -each.position))


def is_same_speaker(first: Record, second: Record) -> bool:
    """Speakers without a name of their own count as one."""
    return first.speaker == second.speaker or not (has_name(first) or has_name(second))


def _is_comparable(new: Record, other: Record) -> bool:
    if other.details.get("repeats") or other.details.get("held"):
        return False
    if is_same_speaker(new, other):
        return True
    is_personal = any(chunk.first_person for chunk in chunks(f"{new.text} {other.text}"))
    return not is_personal and all(each.details["category"] in _ANYONES for each in (new, other))


def stored(scope: Scope, facts: Sequence[Record]) -> list[Version]:
    """For each of these, its nearest stored facts that had not ended before it began."""
    with scope.engine.indexes.get().current(scope.space) as (index, transaction, _):
        rows = index.rows.compress(index.alive & (index.rows["category"] > 0))[::-1]
        topics = np.ascontiguousarray(rows["topic"]).view("<u8").reshape(-1, TOPIC_BITS // 64).T
        is_anyones = np.isin(rows["category"], category_codes(*_ANYONES))
        keys: set[int] = set()
        for fact in facts:
            apart = bits.distances(topics, np.frombuffer(bytes.fromhex(fact.details["topic"]), "<u8"))
            is_own = rows["speaker"] == hash64(fact.speaker or "") >> 32 if has_name(fact) else rows["has_name"] == 0
            holds = rows["valid_until"] > clock.micros(fact.valid_from or fact.at)
            near = ((apart <= FARTHEST) & holds & (is_own | is_anyones)).nonzero()[0]
            keys.update(rows["key"][near[apart[near].argsort(kind="stable")[:_FETCHED]]].tolist())
        return list(queries.at_seqs(transaction, scope.space, list({key >> PASSAGE_BITS for key in keys})).values())
