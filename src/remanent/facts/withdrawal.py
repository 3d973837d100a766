"""Withdraw a fact that its owner says is wrong. Its sources stay whole, with a mark on the words that gave it."""

from dataclasses import replace

from remanent.core.scope import Scope
from remanent.erasure.apply import apply
from remanent.erasure.forget import stated_at
from remanent.erasure.plan import Plan
from remanent.erasure.policy import Cause
from remanent.erasure.provenance import BY_MODEL
from remanent.errors import InvalidInput
from remanent.forms import WITHDRAWAL
from remanent.records import Record
from remanent.store import queries
from remanent.store.ledger import new_id

_WHOLE = (0, 2**31)


def withdraw(scope: Scope, id: str) -> list[Record]:
    """Returns the facts that it had closed."""
    with scope.change() as ledger:
        fact = scope.latest(ledger.transaction, id).record
        if fact.form != "fact":
            raise InvalidInput(
                f"Only a learned fact can be withdrawn, and this is a {fact.form}. Correct it or forget it instead."
            )
        plan = Plan(ledger.transaction, ledger.space)
        citing = [version.record for version in plan.citing([id])]
        closed = [record.id for record in citing if record.details.get("closed_by") == id]
        marks = [_mark(scope, fact, source, span) for source, span in _places(fact, citing).items()]
        plan.remove([id], Cause.WITHDRAW)
        _link_to_successor(plan, fact, closed)
        apply(ledger, plan)
        ledger.add(marks)
        return [version.record for version in sorted(queries.latest(ledger.transaction, ledger.space, closed).values())]


def _places(fact: Record, citing: list[Record]) -> dict[str, list[int]]:
    """Where each source states it. A note that says the same is the user's own record, and holds in its place."""
    notes = {record.id for record in citing if record.details.get("repeats") == fact.id}
    return {source: list(span or _WHOLE) for source, span in stated_at([fact], citing) if source not in notes}


def _mark(scope: Scope, fact: Record, source: str, span: list[int]) -> Record:
    """A record, so that it is signed and exported. It has no text, and so leaves nothing to forget."""
    return Record(
        id=new_id(),
        text="",
        kind="episodic",
        at=scope.intake.time(None),
        origin=fact.origin,
        form=WITHDRAWAL,
        sources=(source,),
        details={"spans": {source: span}},
    )


def _link_to_successor(plan: Plan, fact: Record, closed: list[str]) -> None:
    """What replaced the wrong fact may replace these too. The fact model judges that again, but not for an LLM."""
    for successor in plan.latest([fact.details["closed_by"]] if "closed_by" in fact.details else []).values():
        for version in plan.latest(closed if BY_MODEL in successor.record.details else []).values():
            linked = replace(version.record, details=version.record.details | {"related": successor.record.id})
            plan.rewrite(version, linked, "link")
