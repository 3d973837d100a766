"""Do to a space what a bundle's log did to its own, without undoing what has happened here since."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from remanent import clock
from remanent.erasure.apply import apply
from remanent.erasure.forget import StoredState, Trace, traces_of
from remanent.erasure.plan import Plan
from remanent.erasure.policy import Cause
from remanent.records import Change, Record
from remanent.store import queries
from remanent.store.ledger import Ledger
from remanent.store.queries import Version
from remanent.store.settings import FORM as SETTINGS
from remanent.transfer.lineage import BY_LEARNING, Lineage

_FORGETTING = ("forget", "redacted")


class Step(NamedTuple):
    """One entry of a bundle's log. Without a record, it erases."""

    operation: str
    author: str
    at: int
    id: str
    record: Record | None
    payload: bytes


class Rights(NamedTuple):
    changes_any: bool
    """Otherwise it changes only what its signer brought."""
    sets_eviction: bool


class Replay:
    """Applies one batch of a bundle's log entries in a single transaction."""

    def __init__(self, ledger: Ledger, lineage: Lineage, rights: Rights, state: StoredState) -> None:
        self._ledger, self._lineage, self._rights, self._state = ledger, lineage, rights, state
        self._traces: list[Trace] = []
        self._first = ledger.head + 1
        self._stored: dict[str, Version | None] = {}
        self._forgotten: set[str] = set()
        self._cut: dict[str, datetime] = {}
        self.added = self.erased = 0
        self.facts: list[int] = []
        """Where in the log it wrote what may bear on the space's own facts."""

    def run(self, steps: Sequence[Step]) -> None:
        ledger, ids = self._ledger, [step.id for step in steps]
        stored = queries.latest(ledger.transaction, ledger.space, ids)
        self._stored = dict.fromkeys(ids) | stored
        records = [step.record for step in steps if step.record]
        self._forgotten, self._cut = self._erased_here(records), self._cut_here(records)
        signer = ledger.author, ledger.at
        for step in steps:
            if self._lineage.trusted:
                ledger.author, ledger.at = step.author, step.at
            if step.record:
                self._write(step, step.record)
            else:
                self._erase(step)
        ledger.author, ledger.at = signer
        self._erase_copies()

    def _note_copies(self, id: str, rest: str | None = None) -> None:
        """A stranger could otherwise erase any state, by bringing its words and forgetting them."""
        if self._lineage.trusted:
            plan = self._plan()
            traces = traces_of(plan, [id]) or self._state.recovered(plan, id)
            self._traces += [trace._replace(rest=rest, is_part=rest is not None) for trace in traces]

    def _erase_copies(self) -> None:
        """Those that were made here. The bundle's log speaks for its own."""
        plan = self._plan()
        self._state.cut_copies(plan, self._traces, lambda copy: not self._lineage.wrote(copy.position))
        self._apply(plan)

    def _plan(self) -> Plan:
        return Plan(self._ledger.transaction, self._ledger.space)

    def _apply(self, plan: Plan) -> None:
        self.erased += apply(self._ledger, plan)
        if plan.steps:
            self._stored.clear()

    def _cut_here(self, records: Sequence[Record]) -> dict[str, datetime]:
        """When words were last forgotten from each record that has since gone, other than by the bundle's own log."""
        named = [id for record in records for id in (record.id, *record.sources)]
        return {
            id: change.at
            for id in queries.logged(self._ledger.transaction, self._ledger.space, named, "redact")
            if not self._latest(id)
            for change in self._history(id)
            if change.operation == "redact" and not self._lineage.wrote(change.sequence)
        }

    def _erased_here(self, records: Sequence[Record]) -> set[str]:
        """What was forgotten, or withdrawn along with its sources, other than by the bundle's own log."""
        transaction, space = self._ledger.transaction, self._ledger.space
        named = [id for record in records for id in (record.id, *record.sources)]
        derived = [record.id for record in records if record.sources and not self._stored[record.id]]
        return {
            id
            for id in queries.forgotten(transaction, space, named)
            if any(each.operation == "forget" and not self._lineage.wrote(each.sequence) for each in self._history(id))
        } | {
            id
            for id in queries.logged(transaction, space, derived)
            if not self._lineage.wrote(self._history(id)[-1].sequence)
        }

    def _write(self, step: Step, record: Record) -> None:
        ledger, old, trusted = self._ledger, self._latest(step.id), self._lineage.trusted
        if record.id in self._cut:
            if step.operation != "redacted" or clock.moment(step.at) != self._cut[record.id]:
                return  # only from that very cut on is it known to lack the words
            del self._cut[record.id]
        if not old and not self._cut.keys().isdisjoint(record.sources):
            return
        is_forgotten = not self._forgotten.isdisjoint((record.id, *record.sources)) and not (old and trusted)
        if is_forgotten or (record.form == SETTINGS and not trusted):
            self._forgotten.add(record.id)
            return
        if record.form == SETTINGS:
            record = self._settings(step, record, old)
        if old is None:
            ledger.add([self._placed(record)], payloads={record.id: step.payload}, operation=_first_operation(step))
            self._stored[record.id] = Version(ledger.head, ledger.head, record, step.payload)
        elif old.record == record and step.operation != "redacted":
            return
        elif record.form == SETTINGS or (record.form != "summary" and self._may_change(step, old)):
            self._replace(step, record, old)
        else:
            return
        self.added += 1
        if record.form != "message" and record.kind == "semantic":
            self.facts.append(ledger.head)
        if record.form == SETTINGS:
            ledger.set_evicts(bool(record.details.get("eviction")))

    def _replace(self, step: Step, record: Record, old: Version) -> None:
        is_redaction, is_reworded = step.operation == "redacted", record.text != old.record.text
        if is_redaction and is_reworded:
            if record.form != "fact":  # a fact is only told anew, by its other sources
                self._note_copies(record.id, record.text)
            (plan := self._plan()).cut(record, step.payload, relearn=False)
            self._apply(plan)
            return
        if is_reworded and step.operation not in BY_LEARNING:
            (plan := self._plan()).correct(old.record, record.text)
            self._apply(plan)
            old = self._latest(record.id) or old
        if is_redaction:
            self._ledger.redact(old, record, payload=step.payload)
        else:
            self._ledger.replace(old, record, operation=step.operation, payload=step.payload)
        self._stored[record.id] = Version(self._ledger.head, old.position, record, step.payload)

    def _erase(self, step: Step) -> None:
        ledger, old, plan = self._ledger, self._latest(step.id), self._plan()
        if old is None:
            is_forget = step.operation == "forget" and self._lineage.trusted
            if is_forget and not queries.logged(ledger.transaction, ledger.space, [step.id], "forget"):
                ledger.note_erased(step.id, "forget")
                if self._rights.changes_any:  # it may have been evicted here
                    self._note_copies(step.id)
                    plan.follow([step.id], Cause.FORGET)
        elif self._may_change(step, old):
            if step.operation == "forget":
                self._note_copies(step.id)
            plan.remove([step.id], self._cause_of(step), step.operation)
        self._apply(plan)

    def _cause_of(self, step: Step) -> Cause:
        """For what was derived only here, which the bundle's log can't name. A stranger spares the owner's own."""
        if step.operation in ("forget", "cascade"):
            return Cause.FORGET if self._rights.changes_any else Cause.CUT
        return Cause(step.operation) if step.operation in ("evict", "relearn") else Cause.CORRECT

    def _may_change(self, step: Step, old: Version) -> bool:
        if old.position >= self._first:
            return True
        history = [change for change in self._history(step.id) if change.sequence >= old.position]
        if self._lineage.wrote(old.position) and all(self._lineage.wrote(change.sequence) for change in history):
            return True
        if not self._rights.changes_any:
            sources = queries.latest(self._ledger.transaction, self._ledger.space, old.record.sources)
            if not self._lineage.owns(old, list(sources.values()), history):
                return False
        return not self._lineage.trusted or _is_later(step, history)

    def _settings(self, step: Step, record: Record, old: Version | None) -> Record:
        """They are one record, but each setting is a choice of its own."""
        ours = old.record.details if old else {}
        theirs = {
            name: value for name, value in record.details.items() if name != "eviction" or self._rights.sets_eviction
        }
        if old and not self._may_change(step, old):
            return replace(old.record, details=theirs | ours)
        return replace(record, details=ours | theirs)

    def _placed(self, record: Record) -> Record:
        """A summary's `before` is a position in the log that it came from."""
        if record.form != "summary" or "before" not in record.details:
            return record
        return replace(record, details=record.details | {"before": self._last_covered(record) + 1})

    def _last_covered(self, summary: Record) -> int:
        """The position of its newest message. A long summary cites its messages through others."""
        cited, seen = list(summary.sources), set()
        while cited:
            if (id := cited.pop()) not in seen and (version := self._latest(id)):
                if version.record.form != "summary":
                    return version.position
                cited += version.record.sources
                seen.add(id)
        return 0

    def _latest(self, id: str) -> Version | None:
        if id not in self._stored:
            self._stored[id] = queries.latest(self._ledger.transaction, self._ledger.space, [id]).get(id)
        return self._stored[id]

    def _history(self, id: str) -> list[Change]:
        return queries.history(self._ledger.transaction, self._ledger.space, id)


def _first_operation(step: Step) -> str:
    return "add" if step.operation == "redacted" else step.operation


def _is_later(step: Step, history: Sequence[Change]) -> bool:
    """Forgetting outranks any change, and what was asked for outranks what was learned."""
    at = clock.moment(step.at)
    if step.operation in _FORGETTING:
        return any(change.at < at for change in history if change.record)
    if step.record and history[-1].at <= at:
        return True
    if step.operation in BY_LEARNING or (not step.record and history[0].at >= at):  # erased, and since made again
        return False
    return all(change.at < at for change in history if change.operation not in BY_LEARNING)
