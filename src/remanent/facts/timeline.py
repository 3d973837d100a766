"""Put a fact in its place among those that bear on it: it closes older ones, is closed by newer, or repeats one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import product
from typing import Any

from remanent.erasure.provenance import BY_MODEL
from remanent.facts.relation import CHANGES, Pair, Relation, is_verbatim, relate
from remanent.records import Record
from remanent.search.index.tags import is_trusted
from remanent.store.ledger import ANNOTATE
from remanent.store.queries import Version

_STRONGEST_FIRST: tuple[Relation, ...] = ("replaces", "ends", "same", "related", "unrelated")
_JUDGED = 4
_MAX_SOURCES = 100
_STILL_NEWS = timedelta(days=92)


@dataclass(slots=True, eq=False)
class Fact:
    """A fact while it is being placed."""

    record: Record
    position: int
    stored: Version | None = None
    operation: str = ANNOTATE
    """What last changed it."""
    superseded: frozenset[int] = frozenset()
    """Which of its statements were, just now."""

    @property
    def statements(self) -> list[str]:
        """A note may hold several, or none that the model can read."""
        parts = self.record.details.get("parts")
        return [self.record.text] if parts is None else [self.record.text[start:end] for start, end in parts]

    @property
    def start(self) -> datetime:
        return self.record.valid_from or self.record.at

    @property
    def first_known(self) -> datetime:
        """The time by which it is known to have held. "I moved in 2015" is old news, however lately it was said."""
        by = self.record.details.get("by")
        return datetime.fromisoformat(by) if by else self.record.at

    @property
    def last_known(self) -> datetime:
        confirmed = self.record.details.get("confirmed")
        return datetime.fromisoformat(confirmed) if confirmed else self.first_known

    def amend(self, operation: str, details: dict[str, Any], **fields: Any) -> None:
        amended = replace(self.record, details=self.record.details | details, **fields)
        if amended != self.record:
            self.record, self.operation = amended, operation


def place(new: Fact, nearest: Sequence[Fact]) -> Fact | None:
    """Returns the fact that `new` only repeats, if there is one."""
    pairs = [in_order(other, new) for other in nearest]
    pairs = [(old, later) for old, later in pairs if _stands_at(old, later) and not _is_settled(old, later)][:_JUDGED]
    relations = relate([each for pair in pairs for each in _statement_pairs(*pair)])  # at once, to use every core
    judged = [(old, later, *_relation(old, later, relations)) for old, later in pairs]
    closers = [each for each in judged if each[0] is new and each[2] in CHANGES and _outdates(each[1], new)]
    closer = min(closers, key=lambda each: each[1].last_known, default=None)
    for old, later, relation, _ in judged:
        kept = later if old is new else old
        comes_back = old is new and closer is not None and closer[1].last_known <= later.first_known
        if relation == "same" and not comes_back and merge(kept, new):
            return kept
    for each in judged:
        if each[0] is not new or each is closer or each[2] == "related":
            supersede(*each)
    return None


def in_order(placed: Fact, new: Fact) -> tuple[Fact, Fact]:
    """The one that held first, and the other."""
    return (placed, new) if _precedes(placed, new) else (new, placed)


def supersede(old: Fact, new: Fact, relation: Relation, which: frozenset[int] = frozenset()) -> None:
    """Close the old fact or, where the change is unsure, link it to the new one. `which` of its statements changed."""
    if relation in ("same", "unrelated") or (is_trusted(old.record) and not is_trusted(new.record)):
        return
    if new.record.expires_at:  # it must leave the old fact as it was, even if no process ever writes again
        return
    if relation == "related":
        if "closed_by" not in old.record.details:
            old.amend("link", {"related": new.record.id})
        return
    # Said again after the other was first said, it is the one that came back.
    until = new.last_known if old.first_known > new.first_known else max(new.start, old.last_known, old.start)
    if old.record.valid_until is None or until < old.record.valid_until:
        old.amend("close", {"closed_by": new.record.id}, valid_until=max(until, old.start))
        old.superseded = which


def _statement_pairs(old: Fact, new: Fact) -> list[Pair]:
    pairs, category = list(product(old.statements, new.statements)), new.record.details.get("category")
    is_shared = len(pairs) == 1 and category == old.record.details.get("category")
    return [Pair(*pair, category if is_shared else None) for pair in pairs]


def _relation(old: Fact, new: Fact, relations: Mapping[Pair, Relation]) -> tuple[Relation, frozenset[int]]:
    """The strongest between any of their statements, and which of the old ones it holds for."""
    if is_verbatim(old.record.text, new.record.text):
        return "same", frozenset()
    pairs = _statement_pairs(old, new)
    strongest = min((relations[pair] for pair in pairs), key=_STRONGEST_FIRST.index, default=_STRONGEST_FIRST[-1])
    if strongest == "same" and len(new.statements) > 1:
        return "unrelated", frozenset()
    changed = {pair.earlier for pair in pairs if relations[pair] in CHANGES}
    return strongest, frozenset(number for number, text in enumerate(old.statements) if text in changed)


def _is_settled(first: Fact, second: Fact) -> bool:
    """An LLM that read the newer of the two has had its say on the other, and is not overruled."""
    newer = max(first, second, key=lambda entry: entry.position).record
    return BY_MODEL in newer.details and "corrected" not in newer.details


def _precedes(old: Fact, new: Fact) -> bool:
    if _brings_news(new, old) or _brings_news(old, new):
        return _brings_news(new, old)
    if old.last_known != new.first_known:
        return old.last_known < new.first_known
    is_later = old.position > new.position and (old.record.form == "note" or bool(new.stored))
    return not is_later and not _was_closed_by(new, old)


def _brings_news(dated: Fact, undated: Fact) -> bool:
    """A recent change, as in "I moved last week", is the last word, even on "I live in Lisbon" from yesterday."""
    if "by" not in dated.record.details or "by" in undated.record.details or _have_one_source(dated, undated):
        return False
    was_said_later = (dated.record.at, dated.position) > (undated.last_known, undated.position)
    return was_said_later and dated.record.at - dated.first_known < _STILL_NEWS


def _was_closed_by(entry: Fact, other: Fact) -> bool:
    return entry.record.details.get("closed_by") == other.record.id


def _stands_at(old: Fact, new: Fact) -> bool:
    until = old.record.valid_until
    return until is None or until > max(new.first_known, new.start) or _was_closed_by(old, new)


def _outdates(later: Fact, new: Fact) -> bool:
    """Not if the older fact has been said again since."""
    return later.last_known >= new.last_known or _brings_news(later, new)


def _have_one_source(old: Fact, new: Fact) -> bool:
    return bool(old.record.sources) and old.record.sources[:1] == new.record.sources[:1]


def _may_merge(kept: Fact, new: Fact) -> bool:
    first, second = kept.record, new.record
    if is_trusted(first) != is_trusted(second) or first.expires_at or first.details.get("corrected"):
        return False
    if any(name.casefold() not in first.text.casefold() for name in second.details.get("names", ())):
        return False
    if second.details.get("when") not in (None, first.details.get("when")):  # two occasions
        return False
    return not new.stored if second.form == "fact" else _adds_nothing(second, first)


def _adds_nothing(note: Record, kept: Record) -> bool:
    """A note is the user's own record, so it is hidden as a repeat only where nothing of it is lost."""
    is_plain = not (note.pinned or note.expires_at or note.sources)
    return is_plain and note.metadata == kept.metadata and len(note.text) < 2 * len(kept.text) + 20


def merge(kept: Fact, new: Fact) -> bool:
    """Make the new one a further source of the fact that it repeats, unless something would be lost by that."""
    if not _may_merge(kept, new):
        return False
    record, repeat = kept.record, new.record
    source = repeat.sources[0] if repeat.form == "fact" else repeat.id
    if source not in record.sources:
        details = {"confirmed": max(kept.last_known, new.first_known).isoformat()}
        spans = {"spans": record.details.get("spans", {}) | repeat.details.get("spans", {})}
        # Past a point only the day is worth noting: each version of a record is kept.
        if len(record.sources) < _MAX_SOURCES:
            kept.amend(
                "repeat", details | spans, sources=(*record.sources, source), valid_from=min(kept.start, new.start)
            )
        elif kept.last_known.date() < new.first_known.date():
            kept.amend("repeat", details)
    if repeat.form == "note":
        new.amend("repeat", {"repeats": record.id})
    return True
