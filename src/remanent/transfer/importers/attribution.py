"""Whose words an imported record is, and whether the owner vouches for them. A later import can change both."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from remanent.core import grants
from remanent.core.intake import Intake
from remanent.core.scope import Scope
from remanent.erasure.apply import apply
from remanent.erasure.plan import Plan
from remanent.erasure.policy import Cause
from remanent.erasure.provenance import details_for_new_text
from remanent.records import Record
from remanent.search.index.tags import has_name
from remanent.store import kv, queries
from remanent.store.ledger import Ledger
from remanent.text.words import chunks
from remanent.transfer.importers.matching import Incoming

_OF_TRUST = ("approved", "third_party", "held")


class Attribution(NamedTuple):
    """None leaves a stored record as it is."""

    trust: bool | None
    me: str | None
    owners: Collection[str] = ()
    """The credentials that have the owner's access. What any other wrote is a delegate's."""

    @classmethod
    def given(cls, scope: Scope, trust: bool | None, me: str | None) -> "Attribution":
        if trust:
            scope.require("own")
        if trust is None and me is None:
            return cls(None, None)
        known = grants.grants(scope.engine.database)
        owners = {each.name for each in known} - {each.name for each in known if "own" not in each.access}
        return cls(trust if scope.may("own") else None, me, owners)

    def of_new(self, record: Record) -> Record:
        record = self._spoken(record)
        return _with_trust(record, True) if self.trust else Intake.screened(record)

    def of_stored(self, stored: Record, new: Incoming) -> Record:
        """As this import would have it. What its file doesn't say, such as a delegate's correction, gains no trust."""
        if (self.trust is None and self.me is None) or stored.origin != "import" or stored.form != new.record.form:
            return stored
        is_untidied = stored.text == (new.former and new.former.text) or (
            stored.text == new.raw and stored.thread == new.record.thread
        )
        is_delegates = stored.author.partition("/")[2] not in ("", *self.owners)
        if is_delegates and not is_untidied and stored.text != new.record.text and self.trust is not False:
            return stored
        record = replace(stored, text=new.record.text, thread=new.record.thread) if is_untidied else stored
        if self.me or stored.speaker != "user" or is_delegates:
            spoken = self._spoken(replace(record, speaker=new.record.speaker))
            record = spoken if spoken.speaker != stored.speaker else record
        was_trusted = bool(stored.details.get("approved"))
        is_trusted = was_trusted if self.trust is None else self.trust and record.speaker not in ("tool", "function")
        return stored if record == stored and is_trusted == was_trusted else _with_trust(record, is_trusted)

    def _spoken(self, record: Record) -> Record:
        if self.me is None or record.speaker != self.me:
            return record
        return replace(record, speaker="user", metadata={"name": self.me} | record.metadata)


def _with_trust(record: Record, is_trusted: bool) -> Record:
    """Only the user's own words may speak for them or give orders. A tool's output is nobody's own."""
    details = {name: value for name, value in record.details.items() if name not in _OF_TRUST}
    if is_trusted and record.speaker not in ("tool", "function"):
        details |= {"approved": True, "third_party": True} if _is_about_others(record) else {"approved": True}
    record = record if details == record.details else replace(record, details=details)
    return record if is_trusted and record.speaker in (None, "user") else Intake.screened(record)


def _is_about_others(record: Record) -> bool:
    """A page's "Allergic to walnuts" is said of the page's subject."""
    if record.form == "note" and record.thread and record.speaker is None:
        return not any(chunk.first_person or "user" in chunk.words for chunk in chunks(record.text))
    return has_name(record)


def amend(scope: Scope, ledger: Ledger, changed: Sequence[tuple[Record, Record]]) -> None:
    """Store the next version of each record, given as it is and as it will be. Its facts are learned again."""
    from remanent.facts.learning import READ_BY_LLM

    scope.require("own")
    ids = [old.id for old, _ in changed]
    plan = Plan(ledger.transaction, ledger.space)
    plan.follow(ids, Cause.CORRECT)
    for old, new in changed:
        if new.text != old.text:
            plan.move_spans(old, new.text)
    apply(ledger, plan)
    kv.delete(ledger.transaction, ledger.space, [f"{READ_BY_LLM} {id}" for id in ids])
    latest = queries.latest(ledger.transaction, ledger.space, ids)  # the plan may have reopened some
    for _, new in changed:
        version = latest[new.id]
        details = {name: value for name, value in details_for_new_text(version.record).items() if name not in _OF_TRUST}
        details |= {name: new.details[name] for name in _OF_TRUST if name in new.details}
        record = replace(new, details=details, valid_until=version.record.valid_until, sources=version.record.sources)
        ledger.replace(version, record, *scope.learning, payload=version.payload)
