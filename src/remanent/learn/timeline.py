"""Put a fact in its place among those that bear on it: it closes older ones, is closed by newer, or repeats one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from remanent.claims.claim import Claim
from remanent.claims.tags import is_trusted
from remanent.learn.judge import Bearing, Judge
from remanent.records import Record
from remanent.store.queries import Version

_MAX_SOURCES = 100
_STILL_NEWS = timedelta(days=92)


@dataclass(slots=True, eq=False)
class Entry:
    """A fact while it is being placed."""

    record: Record
    claims: list[Claim]
    position: int
    stored: Version | None = None
    operation: str = "date"
    """What last changed it."""
    superseded: frozenset[int] = frozenset()
    """Which of its claims were, just now."""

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


def place(new: Entry, related: Sequence[Entry], judge: Judge) -> Entry | None:
    """Returns the fact that `new` only repeats, if there is one."""
    related = [other for other in related if other is not new and not other.record.details.get("repeats")]
    earlier = [old for old in related if _precedes(old, new)]
    later = [other for other in related if other not in earlier]
    bearings = [(old, *_bearing(old, new, judge)) for old in earlier if _stands_at(old, new)]
    closers = [(other, *_bearing(new, other, judge)) for other in later]
    closers = [(other, bearing, which) for other, bearing, which in closers if _outdates(other, new, bearing)]
    closer = min(closers, key=lambda each: each[0].last_known, default=None)
    same = [old for old, bearing, _ in bearings if bearing is Bearing.REPEATS]
    same += [
        other
        for other in later
        if _bearing(other, new, judge)[0] is Bearing.REPEATS
        and not (closer and closer[0].last_known <= other.first_known)
    ]
    if repeated := next((other for other in same if _may_merge(other, new)), None):
        _merge(repeated, new)
        return repeated
    sure = [each for each in bearings if each[1] >= Bearing.REPLACES]
    unsure = [each for each in bearings if each[1] is Bearing.MAY_REPLACE]
    for old, bearing, which in sure or (unsure if len(unsure) == 1 and not same else []):
        close(old, new, bearing, which)
        _inherit_attribute(old, new, bearing)
    if closer:
        close(new, *closer)
    return None


def close(old: Entry, new: Entry, bearing: Bearing, which: frozenset[int]) -> None:
    if is_trusted(old.record) and not is_trusted(new.record):
        return
    # Said again after the other was first said, it is the one that came back.
    until = new.last_known if old.first_known > new.first_known else max(new.start, old.last_known, old.start)
    if old.record.valid_until is None or until < old.record.valid_until:
        old.amend("close", {"closed_by": new.record.id}, valid_until=max(until, old.start))
        old.superseded = which
    if bearing is Bearing.RETRACTS and new.record.form == "fact" and not new.claims[0].has("changes"):
        new.amend("close", {"retracts": True}, valid_until=new.start)


def _inherit_attribute(old: Entry, new: Entry, bearing: Bearing) -> None:
    """Once "I'm at Acme now" has replaced an employer, it gives the employer, and the next one replaces it in turn."""
    if bearing is Bearing.RETRACTS or len(old.claims) != 1 or len(new.claims) != 1:
        return
    (before,), (after,) = old.claims, new.claims
    is_settled = bool(before.attribute) and not before.doubtful
    if is_settled and not after.attribute and (after.who, after.value_type) == (before.who, before.value_type):
        new.claims = [replace(after, attribute=before.attribute)]
        new.amend("read", {"claims": [new.claims[0].to_json()]})


def _precedes(old: Entry, new: Entry) -> bool:
    if _brings_news(new, old) or _brings_news(old, new):
        return _brings_news(new, old)
    if old.last_known != new.first_known:
        return old.last_known < new.first_known
    is_later_note = old.record.form == "note" and old.position > new.position
    return not is_later_note and not _was_closed_by(new, old)


def _brings_news(dated: Entry, undated: Entry) -> bool:
    """A recent change, as in "I moved last week", is the last word, even on "I live in Lisbon" from yesterday."""
    if "by" not in dated.record.details or "by" in undated.record.details or _have_one_source(dated, undated):
        return False
    was_said_later = (dated.record.at, dated.position) > (undated.last_known, undated.position)
    return was_said_later and dated.record.at - dated.first_known < _STILL_NEWS


def _was_closed_by(entry: Entry, other: Entry) -> bool:
    return entry.record.details.get("closed_by") == other.record.id


def _stands_at(old: Entry, new: Entry) -> bool:
    until = old.record.valid_until
    return until is None or until > max(new.first_known, new.start) or _was_closed_by(old, new)


def _outdates(later: Entry, new: Entry, bearing: Bearing) -> bool:
    """A doubtful replacement counts here only for old news that arrives late."""
    if later.last_known < new.last_known and not _brings_news(later, new):  # it has been said again since
        return False
    arrives_late = later.position < new.position and new.stored is None
    return bearing >= Bearing.REPLACES or (bearing is Bearing.MAY_REPLACE and arrives_late)


def _bearing(old: Entry, new: Entry, judge: Judge) -> tuple[Bearing, frozenset[int]]:
    """The strongest that any of the new claims has, and which of the old ones are superseded."""
    each = [max((judge.bearing(before, after) for after in new.claims), default=Bearing.NONE) for before in old.claims]
    strongest = max(each, default=Bearing.NONE)
    if strongest is Bearing.REPEATS or not _have_one_source(old, new):
        return strongest, frozenset(number for number, bearing in enumerate(each) if bearing == strongest)
    if strongest >= Bearing.REPLACES and _tells_a_story(old, new):
        return strongest, frozenset({0})
    return Bearing.NONE, frozenset()


def _have_one_source(old: Entry, new: Entry) -> bool:
    return bool(old.record.sources) and old.record.sources[:1] == new.record.sources[:1]


def _tells_a_story(old: Entry, new: Entry) -> bool:
    """One breath seldom contradicts itself, unless it tells of a change or dates its parts."""
    claim = new.claims[0]
    goes_on_to_a_change = claim.has("changes", "ends", "new") and old.position < new.position
    return goes_on_to_a_change or (bool(claim.attribute) and old.first_known < new.first_known)


def _may_merge(kept: Entry, new: Entry) -> bool:
    first, second = kept.record, new.record
    if is_trusted(first) != is_trusted(second) or first.expires_at or first.details.get("corrected"):
        return False
    if len(new.claims) != 1 or _are_two_occasions(kept, new):
        return False
    return not new.stored if second.form == "fact" else _adds_nothing(second, first)


def _are_two_occasions(kept: Entry, new: Entry) -> bool:
    has_own_end = any(each.record.valid_until and "closed_by" not in each.record.details for each in (kept, new))
    periods = {(each.start.date(), each.record.valid_until) for each in (kept, new)}
    return (has_own_end or new.claims[0].is_event) and len(periods) > 1


def _adds_nothing(note: Record, kept: Record) -> bool:
    """A note is the user's own record, so it is hidden as a repeat only where nothing of it is lost."""
    is_plain = not (note.pinned or note.expires_at or note.sources)
    return is_plain and note.metadata == kept.metadata and len(note.text) < 2 * len(kept.text) + 20


def _merge(kept: Entry, new: Entry) -> None:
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
